from torch import Tensor, nn

from ..batch import TokenBatch
from ..linear import Linear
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
        projected = self.project(nn.functional.pad(states, (0, 0, 0, reach - 1)))
        # diagonal[t, k] is token t + k, projected for offset k.
        diagonal = projected.as_strided(
            (len(states), reach, width), (reach * width, (reach + 1) * width, 1)
        )
        return running_sums(diagonal)
