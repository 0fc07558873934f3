import numpy as np
import torch
from torch import Tensor, nn

from ...lattice.compiler import kernel
from ..batch import TokenBatch
from ..linear import Linear
from ..shortcuts import runs_in_kernels
from .windows import running_sums


class SConcat(nn.Module):
    """s(u, v) = W (c_u + ... + c_v + zeros), with + joining vectors (Liu et al. 2020, Eq. 7).

    W splits into one block for each offset. So a token is projected once for each, and a
    segment's vector is that of the segment one shorter, plus its last token's projection.
    """

    def __init__(self, input_width: int, *, reach: int, width: int) -> None:
        super().__init__()
        self.reach, self.width = reach, width
        self.project = Linear(input_width, reach * width, bias=False)

    def forward(self, states: Tensor, batch: TokenBatch) -> Tensor:
        reach, width = self.reach, self.width
        if runs_in_kernels(states):
            return torch.from_numpy(_sum_diagonals(self.project(states).numpy(), reach))
        projected = self.project(nn.functional.pad(states, (0, 0, 0, reach - 1)))
        # diagonal[t, k] is token t + k, projected for offset k.
        diagonal = projected.as_strided(
            (len(states), reach, width), (reach * width, (reach + 1) * width, 1)
        )
        return running_sums(diagonal)


@kernel
def _sum_diagonals(projected: np.ndarray, reach: int) -> np.ndarray:
    """In place: block k of a row is overwritten only after the rows before have read it."""
    blocks = projected.reshape(len(projected), reach, -1)
    for t in range(len(blocks)):
        for k in range(1, min(reach, len(blocks) - t)):
            longer, shorter, last = blocks[t, k], blocks[t, k - 1], blocks[t + k, k]
            for i in range(len(longer)):
                longer[i] = shorter[i] + last[i]
    return blocks
