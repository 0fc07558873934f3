from functools import partial

import numpy as np
import torch

from spacy_semicrf.nn.batch import TokenBatch

close = partial(torch.testing.assert_close, atol=1e-4, rtol=1e-4)


def batch_of(forms, sentence_starts=(0,), passage_starts=(0,), **more):
    """Each passage is a text."""
    keys, tokens = np.array(forms, dtype=np.uint64) * 1000, np.arange(len(forms))
    starts = (np.isin(tokens, x) for x in (sentence_starts, passage_starts, passage_starts))
    return TokenBatch(keys, keys, *starts, spell=str, **more)


def randomised(module):
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    return module.eval()


def segments_of(n_tokens, reach):
    return [(a, b) for a in range(n_tokens) for b in range(a + 1, min(a + reach, n_tokens) + 1)]
