"""Inputs that depend only on a token's spelling."""

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from .cache import WordCache

_RARE = 1 / 2000
_COUNTERS = 1 << 16


class WordTypeInput(nn.Module):
    """Embeds each distinct word once: for a batch in training, and for good in prediction."""

    width: int

    def __init__(self) -> None:
        super().__init__()
        self._cache = WordCache()

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        raise NotImplementedError

    def forward(self, batch: TokenBatch) -> Tensor:
        if not (self.training or torch.is_grad_enabled()):
            return self._cache.lookup(batch.words, lambda keys: self.embed(keys, batch))
        keys, rows = np.unique(batch.words, return_inverse=True)
        vectors = self.embed(keys.tolist(), batch)
        return vectors.index_select(0, torch.as_tensor(rows, device=vectors.device))

    def train(self, mode: bool = True) -> "WordTypeInput":
        """Also empties the cache: call `eval()` again after changing weights in any other way."""
        self._cache = WordCache()
        return super().train(mode)


class Rarity:
    """Counts the forms that training meets."""

    def __init__(self) -> None:
        self._counts = np.zeros(_COUNTERS)

    def update(self, keys: list[int], batch: TokenBatch) -> np.ndarray:
        """For each key, 1 if its form is new, a half at a share of _RARE, and then toward 0."""
        counters = batch.forms % _COUNTERS
        np.add.at(self._counts, counters, 1)
        counter_of = dict(zip(batch.words.tolist(), counters.tolist(), strict=True))
        shares = self._counts[[counter_of[key] for key in keys]] / self._counts.sum()
        return 1 / (1 + shares / _RARE)
