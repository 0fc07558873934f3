"""Updates for a large table, which touch only the rows that a batch used."""

import torch
from torch import nn

# So that a row does not take a full step on a tiny first gradient.
_INITIAL_SUM = 1e-3


class RowAdagrad:
    """Adagrad, with one sum of squared gradients a row."""

    def __init__(self) -> None:
        self._sums = torch.empty(0)

    def step(self, table: nn.Parameter, learn_rate: float) -> None:
        assert table.grad is not None
        if len(self._sums) != len(table):
            self._sums = table.new_full((len(table),), _INITIAL_SUM)
        rows, owners = table.grad._indices()[0].unique(return_inverse=True)
        gradient = table.new_zeros(len(rows), table.shape[1])
        gradient.index_add_(0, owners, table.grad._values())
        self._sums[rows] += gradient.square().mean(1)
        steps = gradient * self._sums[rows].rsqrt()[:, None]
        table.data.index_add_(0, rows, steps, alpha=-learn_rate)
