"""Vectors that depend only on the word are computed once."""

from collections.abc import Callable
from itertools import repeat
from threading import Lock
from typing import Any

import numpy as np
import torch
from torch import Tensor

_CAPACITY = 1 << 16


class WordCache:
    """Holds the vectors of recent words, and starts afresh when it is full."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._rows: dict[int, int] = {}
        self._table = torch.empty(0)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCache, ()

    def lookup(self, keys: np.ndarray, compute: Callable[[list[int]], Tensor]) -> Tensor:
        with self._lock:
            rows = self._find(keys)
            missing = (rows < 0).nonzero()[0]
            if len(missing):
                if len(self._rows) + len(missing) > len(self._table):
                    self._rows, missing = {}, np.arange(len(keys))
                self._add(list(dict.fromkeys(keys[missing].tolist())), compute)
                rows[missing] = self._find(keys[missing])
            return self._table.index_select(0, torch.from_numpy(rows).to(self._table.device))

    def _find(self, keys: np.ndarray) -> np.ndarray:
        return np.fromiter(map(self._rows.get, keys.tolist(), repeat(-1)), np.int64, len(keys))

    def _add(self, keys: list[int], compute: Callable[[list[int]], Tensor]) -> None:
        vectors, used = compute(keys), len(self._rows)
        if not used:
            self._table = vectors.new_empty(max(_CAPACITY, len(keys)), vectors.shape[1])
        self._table[used : used + len(keys)] = vectors
        self._rows.update(zip(keys, range(used, used + len(keys)), strict=True))
