"""What all heads share."""

import torch
from torch import Tensor, nn

from ...lattice import BEGIN, END, INSIDE, SINGLE, Lattice
from ..batch import TokenBatch
from ..encoders.windows import following
from ..gazetteer import Gazetteer
from ..segment_table import SegmentEmbedding


class Head(nn.Module):
    """Every parameter that depends on the labels has them on its last axis, so labels can be
    added by growing that axis."""

    reach = 0  # The longest segment that it scores as a whole.
    segment_width = 0

    def __init__(self) -> None:
        super().__init__()
        self.gazetteer: Gazetteer | None = None
        self.table: SegmentEmbedding | None = None

    def forward(self, states: Tensor, batch: TokenBatch) -> Lattice:
        return self.lattice(self.gazetteer(states, batch) if self.gazetteer else states, batch)

    def lattice(self, states: Tensor, batch: TokenBatch) -> Lattice:
        raise NotImplementedError

    def segment_head(self) -> "Head":
        """The one that holds the table."""
        return self

    def add_table(self, *, rows: int, vector_width: int, tuned: bool) -> None:
        width = self.segment_width
        self.table = SegmentEmbedding(
            rows=rows, vector_width=vector_width, tuned=tuned, width=width
        )

    def with_table(self, hidden: Tensor, batch: TokenBatch) -> Tensor:
        return self.table(hidden, batch) if self.table else hidden


class LabelScores(nn.Module):
    """A linear layer from [..., width] to [..., kinds, labels]."""

    def __init__(self, width: int, kinds: int, n_labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(width, kinds, n_labels) * 0.1 * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(kinds, n_labels))

    def forward(self, vectors: Tensor) -> Tensor:
        weight, bias = self.weight, self.bias
        return (vectors @ weight.flatten(1)).view(*vectors.shape[:-1], *bias.shape) + bias


def roles_by_length(reach: int) -> Tensor:
    """[length - 1, offset, role]: 1 where the word at that offset has that role."""
    roles = torch.zeros(reach, reach, 4)
    roles[0, 0, SINGLE] = 1
    for last in range(1, reach):
        roles[last, 0, BEGIN] = roles[last, 1:last, INSIDE] = roles[last, last, END] = 1
    return roles


def sum_by_role(words: Tensor, roles: Tensor) -> Tensor:
    """From word scores [N, 4, Y] to their sums over segments, [N, reach, Y]."""
    windows = following(words.flatten(1), len(roles)).reshape(len(words), 4 * len(roles), -1)
    return roles.flatten(1) @ windows
