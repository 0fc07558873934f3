"""Vectors for whole strings of tokens (Liu et al. 2020, section IV-B)."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .batch import TokenBatch
from .dropout import Dropout
from .string_index import ABSENT, StringIndex

_RANDOM_SPREAD = 0.1


class SegmentEmbedding(nn.Module):
    """W e, with e the row of a segment's string. All other strings share one row, which is kept
    as its W e. If the rows are `tuned`, their gradient is sparse."""

    def __init__(self, *, rows: int, vector_width: int, tuned: bool, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.zeros(rows, vector_width), requires_grad=tuned)
        self.unknown = nn.Parameter(torch.zeros(width))
        self.dropout = Dropout()
        self.project = nn.Linear(vector_width, width)
        self._index = StringIndex(np.empty(0, dtype=np.uint64))

    def fill(self, keys: np.ndarray, vectors: np.ndarray | None) -> None:
        self._index = StringIndex(keys)
        if vectors is None:
            self.vectors.data.normal_(std=_RANDOM_SPREAD)
        else:
            self.vectors.data.copy_(torch.from_numpy(vectors))

    def forward(self, hidden: Tensor, batch: TokenBatch) -> Tensor:
        """Add to the segments' vectors, [N, reach, width]."""
        rows = self._index.find(batch.segment_keys(hidden.shape[1])).ravel()
        found = (rows != ABSENT).nonzero()[0]
        places, index = (torch.as_tensor(x, device=hidden.device) for x in (found, rows[found]))
        vectors = self.dropout(nn.functional.embedding(index, self.vectors, sparse=True))
        flat = (hidden + self.unknown).reshape(-1, hidden.shape[2])
        return flat.index_add_(0, places, self.project(vectors) - self.unknown).view(hidden.shape)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self._index.keys.view(np.int64))

    def set_extra_state(self, state: Tensor) -> None:
        self._index = StringIndex(state.numpy(force=True).view(np.uint64))


def keys_from_corpus(batches: Sequence[TokenBatch], reach: int, n_wrong: int) -> np.ndarray:
    """The gold segments' keys, and those of the most frequent strings that never are one."""
    windows = [batch.segment_keys(reach) for batch in batches]
    pairs = zip(windows, batches, strict=True)
    gold = np.unique(np.concatenate([keys[batch.is_gold(reach)] for keys, batch in pairs]))
    keys, counts = np.unique(np.concatenate(windows), return_counts=True)
    is_wrong = (keys != 0) & ~np.isin(keys, gold, assume_unique=True)
    wrong = keys[is_wrong][np.argsort(-counts[is_wrong], kind="stable")[:n_wrong]]
    return np.concatenate([gold, wrong])
