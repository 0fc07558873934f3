"""Inputs that depend only on a token's spelling."""

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from .cache import WordCache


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
