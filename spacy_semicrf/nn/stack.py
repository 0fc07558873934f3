"""Several layers of context in the place of one."""

from collections.abc import Callable

from torch import Tensor, nn

from .batch import TokenBatch


class Stack(nn.Module):
    """`depth` layers of one kind. Each after the first is added to its input."""

    def __init__(self, input_width: int, *, layer: Callable[[int], nn.Module], depth: int) -> None:
        super().__init__()
        if depth < 1:
            raise ValueError(f"A stack's depth must be 1 or more, not {depth}.")
        self.first = layer(input_width)
        self.width: int = self.first.width  # type: ignore[assignment]
        self.later = nn.ModuleList(layer(self.width) for _ in range(depth - 1))

    def forward(self, vectors: Tensor, batch: TokenBatch) -> Tensor:
        states = self.first(vectors, batch)
        for layer in self.later:
            states = states + layer(states, batch)
        return states
