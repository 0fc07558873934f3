"""The tokens that an encoder reads."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from torch import Tensor

from .string_index import window_keys


@dataclass
class TokenBatch:
    """N tokens of several texts, end to end. Every array has one entry a token.

    A passage is a text, or a stretch of a long one; nothing is shared across passages.
    The first token starts a text, every text a passage, and every passage a sentence.
    """

    words: np.ndarray  # uint64 keys, the same for the same spelling in every batch
    forms: np.ndarray  # uint64 keys, the same for words that differ only in case
    sentence_starts: np.ndarray
    passage_starts: np.ndarray
    text_starts: np.ndarray
    spell: Callable[[int], str]  # from a word's key to its text
    vectors: Callable[[Sequence[str]], Tensor] | None = None  # zeros for words that have none
    tags: np.ndarray | None = None  # uint64 keys of parts of speech, 0 for none
    line_starts: np.ndarray | None = None  # True after a line break
    # In training, the length of the gold span that starts at each token, or 0.
    gold_lengths: np.ndarray | None = None
    # In training, [N, 4, Y]: the roles and labels that agree with what is known.
    gold_mask: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.words)

    @property
    def lengths(self) -> np.ndarray:
        """Tokens in each text."""
        bounds = np.concatenate([self.text_starts.nonzero()[0], [len(self)]])
        return bounds[1:] - bounds[:-1]

    def segment_keys(self, reach: int) -> np.ndarray:
        """[N, reach]: a key for each segment's forms, or 0 where it overruns its text."""
        return window_keys(np.ascontiguousarray(self.forms), self.text_starts, reach)

    def is_gold(self, reach: int) -> np.ndarray:
        """[N, reach]: the segments that are known to be spans."""
        lengths = np.zeros(len(self)) if self.gold_lengths is None else self.gold_lengths
        return lengths[:, None] == np.arange(1, reach + 1)

    def between(self, start: int, stop: int) -> "TokenBatch":
        if stop - start == len(self):
            return self
        arrays: dict[str, Any] = {
            name: x[start:stop].copy()
            for name, x in vars(self).items()
            if isinstance(x, np.ndarray)
        }
        for name in ("sentence_starts", "passage_starts", "text_starts"):
            arrays[name][0] = True
        return replace(self, **arrays)

    def split(self, size: int) -> Iterator["TokenBatch"]:
        """Runs of whole passages, each of about `size` tokens."""
        if len(self) <= size:
            yield self
            return
        starts = np.flatnonzero(self.passage_starts)
        _, firsts = np.unique(starts // size, return_index=True)
        for start, stop in pairwise([*starts[firsts], len(self)]):
            yield self.between(start, stop)
