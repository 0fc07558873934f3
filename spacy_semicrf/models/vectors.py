"""Reads a Vocab's static vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.strings import get_string_id
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch import Tensor


def vector_width(vocab: Vocab) -> int:
    rows, width = vocab.vectors.shape
    return width if rows else 0


def look_up_vectors(vocab: Vocab, words: Sequence[str]) -> Tensor:
    """A word that has no vector gets that of its lower case, or else zeros."""
    vectors = vocab.vectors
    if not vector_width(vocab):
        return torch.empty(len(words), 0)
    if not (isinstance(vectors, Vectors) and vectors.mode == "default"):
        return xp2torch(vectors.get_batch(list(words)))
    find = vectors.key2row.get
    rows = np.array([find(get_string_id(w), find(get_string_id(w.lower()), -1)) for w in words])
    found = xp2torch(vectors.data[rows])
    return found * found.new_tensor(rows >= 0)[:, None]
