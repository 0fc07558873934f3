"""Embeddings for an open vocabulary, in a table of fixed size."""

import numpy as np
import torch
from torch import Tensor, nn

_MIXERS = np.array([0x9E3779B97F4A7C15, 0xD6E8FEB86659FD93], dtype=np.uint64)
_FILTER_BITS_A_ROW = 64
# A row is updated only when its key occurs, so it must move further each time than
# other weights do. Scaling the table does that under the pipeline's one learning rate.
_SCALE = np.float32(4.0)


class HashedEmbedding(nn.Module):
    """Each key is the sum of two rows, so two keys rarely share both.

    A key that training never met would get the rows of unrelated keys. A Bloom filter
    remembers the keys met, and the others get zeros, as dropped keys do in training.
    A large table should be `sparse`: its gradient then has only the rows that were used.
    """

    def __init__(self, *, rows: int, width: int, sparse: bool = False) -> None:
        super().__init__()
        self.sparse, self._filter_bits = sparse, (_FILTER_BITS_A_ROW * rows - 1).bit_length()
        self.table = nn.Parameter(torch.randn(rows, width) * 0.05)
        self._seen = np.zeros(1 << self._filter_bits, dtype=bool)

    def forward(self, keys: np.ndarray, kept: np.ndarray | None = None) -> Tensor:
        """From K uint64 keys to [K, width]. Keys that are not `kept` get zeros."""
        table = self.table
        hashes = (keys[:, None] * _MIXERS >> np.uint64(32)).view(np.int64)
        bits = hashes >> (32 - self._filter_bits)
        if self.training:
            self._seen[bits] = True
        seen = self._seen[bits]
        seen &= seen[:, ::-1]
        if kept is not None:
            seen &= kept[:, None]
        rows = torch.from_numpy(hashes.ravel() % len(table)).to(table.device)
        weights = torch.from_numpy(seen.reshape(-1, 1) * _SCALE).to(table.device)
        vectors = nn.functional.embedding(rows, table, sparse=self.sparse) * weights
        return vectors[::2] + vectors[1::2]

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.packbits(self._seen))

    def set_extra_state(self, state: Tensor) -> None:
        self._seen = np.unpackbits(state.numpy(force=True)).astype(bool)
