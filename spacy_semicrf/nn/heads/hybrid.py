"""The default head."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from ...lattice import SINGLE, Lattice
from ..batch import TokenBatch
from ..dropout import Dropout
from .base import Head, LabelScores, roles_by_length, sum_by_role


class HybridHead(Head):
    """A segment scores the sum of its words' B, I, E or S scores, at any length, and
    within the segment encoder's reach also w_y . ReLU(s + length vector)."""

    roles: Tensor

    def __init__(
        self, input_width: int, n_labels: int, *, segments: Callable[[int], nn.Module]
    ) -> None:
        super().__init__()
        self.dropout = Dropout()
        self.segments = segments(input_width)
        self.reach = self.segments.reach  # type: ignore[assignment]
        width: int = self.segments.width  # type: ignore[assignment]
        self.segment_width = width
        self.lengths = nn.Parameter(torch.zeros(self.reach, width))
        self.word_scores = LabelScores(input_width, 4, n_labels)
        self.segment_scores = LabelScores(width, 1, n_labels)
        self.transition = nn.Parameter(torch.zeros(n_labels, n_labels))
        self.register_buffer("roles", roles_by_length(self.reach), persistent=False)

    def lattice(self, states: Tensor, batch: TokenBatch) -> Lattice:
        states = self.dropout(states)
        words = self.word_scores(states)
        hidden = self.with_table(self.segments(states, batch) + self.lengths, batch).relu()
        segment = sum_by_role(words, self.roles) + self.segment_scores(hidden).squeeze(2)
        return Lattice(segment, batch.lengths, long=words[:, :SINGLE], transition=self.transition)
