from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..batch import TokenBatch


class JoinedInputs(nn.Module):
    """Several inputs, side by side. Those that are None are left out."""

    def __init__(self, vector_width: int, **inputs: Callable[[int], nn.Module] | None) -> None:
        super().__init__()
        built = {name: build(vector_width) for name, build in sorted(inputs.items()) if build}
        self.inputs = nn.ModuleDict(built)
        self.width = sum(part.width for part in built.values())  # type: ignore[misc]

    def forward(self, batch: TokenBatch) -> Tensor:
        parts = [part(batch) for part in self.inputs.values()]
        return parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)
