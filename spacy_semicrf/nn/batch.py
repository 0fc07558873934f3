"""The tokens that an encoder reads."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np


@dataclass
class TokenBatch:
    """N tokens of several texts, end to end. Every array has one entry a token.

    A passage is a document, or a stretch of a long one; nothing is shared across passages.
    The first token starts a passage, and every passage starts a sentence.
    """

    words: np.ndarray  # uint64 keys, the same for the same spelling in every batch
    forms: np.ndarray  # uint64 keys, the same for words that differ only in case
    sentence_starts: np.ndarray
    passage_starts: np.ndarray
    spell: Callable[[int], str]  # from a word's key to its text

    def __len__(self) -> int:
        return len(self.words)

    def split(self, size: int) -> Iterator["TokenBatch"]:
        """Runs of whole passages, each of about `size` tokens."""
        if len(self) <= size:
            yield self
            return
        starts = np.flatnonzero(self.passage_starts)
        _, firsts = np.unique(starts // size, return_index=True)
        arrays: dict[str, Any] = {
            name: x for name, x in vars(self).items() if isinstance(x, np.ndarray)
        }
        for start, stop in pairwise([*starts[firsts], len(self)]):
            yield replace(self, **{name: x[start:stop] for name, x in arrays.items()})
