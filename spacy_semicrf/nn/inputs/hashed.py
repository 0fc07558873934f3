"""Embeddings for an open vocabulary, in a table of fixed size."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from ...lattice.compiler import kernel
from ..shortcuts import runs_in_kernels

_FILTER_BITS_A_ROW = 64
# A row is updated only when its key occurs, so it must move further each time than
# other weights do. Scaling the table does that under the pipeline's one learning rate.
_SCALE = 4.0


class HashedEmbedding(nn.Module):
    """Each key is the sum of two rows, so two keys rarely share both.

    A key that training never met would get the rows of unrelated keys. A Bloom filter
    remembers the keys met, and the others get zeros, as dropped keys do in training.
    A large table should be `sparse`: its gradient then has only the rows that were used.
    """

    def __init__(self, *, rows: int, width: int, sparse: bool = False) -> None:
        super().__init__()
        self.sparse = sparse
        self.table = nn.Parameter(torch.randn(rows, width) * 0.05)
        self._seen = np.zeros(1 << (_FILTER_BITS_A_ROW * rows - 1).bit_length(), dtype=bool)

    def forward(self, keys: ndarray, kept: ndarray | None = None) -> Tensor:
        """From K uint64 keys to [K, width]. Keys that are not `kept` get zeros."""
        table = self.table
        rows, weights = _hash(np.ascontiguousarray(keys), table.shape[0], self._seen, self.training)
        if kept is not None:
            weights *= kept[:, None]
        if runs_in_kernels(table):
            return torch.from_numpy(_sum_pairs(table.numpy(), rows, weights))
        places, scales = (torch.from_numpy(x).to(table.device) for x in (rows, weights))
        return nn.functional.embedding(places, table, sparse=self.sparse).sum(1) * scales

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.packbits(self._seen))

    def set_extra_state(self, state: Tensor) -> None:
        self._seen = np.unpackbits(state.numpy(force=True)).astype(bool)


@kernel
def _hash(keys: ndarray, n_rows: int, seen: ndarray, remember: bool) -> tuple[ndarray, ndarray]:
    """Each key's two rows, and its weight."""
    rows, weights = np.empty((len(keys), 2), np.int64), np.empty((len(keys), 1), np.float32)
    for i in range(len(keys)):
        weights[i, 0] = _SCALE
        for j, mixer in enumerate((np.uint64(0x9E3779B97F4A7C15), np.uint64(0xD6E8FEB86659FD93))):
            hashed = np.int64(keys[i] * mixer >> np.uint64(32))
            rows[i, j], bit = hashed % n_rows, hashed * len(seen) >> 32
            if remember:
                seen[bit] = True
            elif not seen[bit]:
                weights[i, 0] = 0.0
    return rows, weights


@kernel
def _sum_pairs(table: ndarray, rows: ndarray, weights: ndarray) -> ndarray:
    vectors = np.empty((len(rows), table.shape[1]), table.dtype)
    for i in range(len(rows)):
        first, second, weight = table[rows[i, 0]], table[rows[i, 1]], weights[i, 0]
        for k in range(len(first)):
            vectors[i, k] = (first[k] + second[k]) * weight
    return vectors
