import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Takes eight decisions from each random number, since drawing them is what costs on a CPU.

    The rate starts at zero, is set by the trainer, and is rounded to a 256th.
    """

    def __init__(self) -> None:
        super().__init__(0.0)

    def forward(self, values: Tensor) -> Tensor:
        dropped = min(round(self.p * 256), 255)
        if not (self.training and dropped):
            return values
        draws = values.new_empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: values.numel()].view(values.shape) >= dropped
        return values * kept.to(values.dtype).mul_(256 / (256 - dropped))
