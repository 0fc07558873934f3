"""From tokens to states."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from .batch import TokenBatch
from .precision import mixed_precision

# Enough to keep the matrix products efficient. More would only take memory.
TOKENS_AT_ONCE = 8192


class Encoder(nn.Module):
    """An input, then layers of context, each built from the width before it.

    The input is built from the width of the static vectors, which is 0 if there are none.
    """

    _place: Tensor  # Has the module's device and type, and is quicker to find than a parameter.

    def __init__(
        self,
        vector_width: int,
        *,
        embed: Callable[[int], nn.Module],
        context: Sequence[Callable[[int], nn.Module]],
        line_breaks: bool = False,
    ) -> None:
        super().__init__()
        self.embed, self.context = embed(vector_width), nn.ModuleList()
        self.width: int = self.embed.width  # type: ignore[assignment]
        self.line_start = nn.Parameter(torch.randn(self.width)) if line_breaks else None
        self.register_buffer("_place", torch.empty(0), persistent=False)
        for build in context:
            self.context.append(build(self.width))
            self.width = self.context[-1].width  # type: ignore[assignment]

    def forward(self, batch: TokenBatch) -> Tensor:
        """[N, width], for one token or more."""
        # Not on a CPU, where these layers are too narrow to gain, and some run in Numba.
        place = self._place
        with mixed_precision(place.device, enabled=not place.is_cpu):
            parts = [self._encode(part).to(place) for part in batch.split(TOKENS_AT_ONCE)]
        return parts[0] if len(parts) == 1 else torch.cat(parts)

    def _encode(self, batch: TokenBatch) -> Tensor:
        states = self.embed(batch)
        if self.line_start is not None and batch.line_starts is not None:
            states = states + states.new_tensor(batch.line_starts)[:, None] * self.line_start
        for layer in self.context:
            states = layer(states, batch)
        return states
