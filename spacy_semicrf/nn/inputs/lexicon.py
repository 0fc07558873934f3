"""What the training corpus says of each string."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from ...lattice.compiler import kernel
from ..batch import TokenBatch
from ..string_index import ABSENT, StringIndex

_KINDS = 3


class Lexicon(nn.Module):
    """For the strings that start at a token, that end at it, and that have it inside: whether
    each was a span in the training corpus, how often, and in what share of its occurrences.

    Training leaves the batch's own spans out of the counts, and with probability `dropout`
    hides a span that is left with one. Otherwise the model would trust the lexicon blindly.
    """

    def __init__(self, *, reach: int, dropout: float) -> None:
        super().__init__()
        self.reach, self.dropout = reach, dropout
        self.width = (2 * reach + 1) * _KINDS
        self._set(np.empty(0, dtype=np.uint64), np.empty((0, 2), dtype=np.int64))

    def _set(self, keys: ndarray, counts: ndarray) -> None:
        self._index, self._counts, self._features = StringIndex(keys), counts, _features(counts)

    def read_corpus(self, batches: Sequence[TokenBatch]) -> None:
        keys = np.unique(
            np.concatenate([b.segment_keys(self.reach)[b.is_gold(self.reach)] for b in batches])
        )
        self._index, counts = StringIndex(keys), np.zeros((len(keys), 2), dtype=np.int64)
        for batch in batches:
            rows = self._index.find(batch.segment_keys(self.reach))
            np.add.at(counts[:, 0], rows[batch.is_gold(self.reach)], 1)
            np.add.at(counts[:, 1], rows[rows != ABSENT], 1)
        self._set(keys, counts)

    def forward(self, batch: TokenBatch) -> Tensor:
        rows, features = self._index.find(batch.segment_keys(self.reach)), self._features
        if self.training:
            found = rows != ABSENT
            used, rows[found] = np.unique(rows[found], return_inverse=True)
            own = [rows[found & batch.is_gold(self.reach)], rows[found]]
            counts = self._counts[used] - np.stack(
                [np.bincount(x, None, len(used)) for x in own], 1
            )
            counts[torch.rand(len(used)).numpy() * counts[:, 0] < self.dropout] = 0
            features = _features(counts)
        return torch.from_numpy(_spread(rows, features)).flatten(1)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.column_stack([self._index.keys.view(np.int64), self._counts]))

    def set_extra_state(self, state: Tensor) -> None:
        table = state.numpy(force=True)
        self._set(table[:, 0].astype(np.uint64), table[:, 1:].copy())


def _features(counts: ndarray) -> ndarray:
    spans = counts[:, 0].clip(min=0)
    shares = spans / (np.maximum(counts[:, 1], spans) + 0.5)
    return np.stack([spans > 0, np.log1p(spans) / 4, 2 * shares], axis=1).astype(np.float32)


@kernel
def _spread(rows: ndarray, features: ndarray) -> ndarray:
    """From strings [N, reach] to tokens [N, 2 * reach + 1, kinds]."""
    n_tokens, reach = rows.shape
    spread = np.zeros((n_tokens, 2 * reach + 1, _KINDS), dtype=np.float32)
    for start in range(n_tokens):
        for k in range(reach):
            if rows[start, k] != ABSENT:
                for kind in range(_KINDS):
                    value = features[rows[start, k], kind]
                    spread[start, k, kind] = spread[start + k, reach + k, kind] = value
                    for t in range(start + 1, start + k):
                        spread[t, 2 * reach, kind] = max(spread[t, 2 * reach, kind], value)
    return spread
