"""Vectors that depend only on the word are computed once."""

from collections.abc import Callable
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

    def lookup(self, keys: list[int], compute: Callable[[list[int]], Tensor]) -> Tensor:
        with self._lock:
            new = [key for key in dict.fromkeys(keys) if key not in self._rows]
            if new and len(self._rows) + len(new) > len(self._table):
                self._rows, new = {}, list(dict.fromkeys(keys))
            if new:
                vectors, used = compute(new), len(self._rows)
                if not used:
                    self._table = vectors.new_empty(max(_CAPACITY, len(new)), vectors.shape[1])
                self._table[used : used + len(new)] = vectors
                self._rows.update(zip(new, range(used, used + len(new)), strict=True))
            rows = np.fromiter(map(self._rows.__getitem__, keys), np.int64, len(keys))
            return self._table.index_select(0, torch.as_tensor(rows, device=self._table.device))
