"""The default head."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from ...lattice import BEGIN, END, INSIDE, SINGLE, Lattice
from ..dropout import Dropout
from ..encoders.windows import following
from .base import Head, LabelScores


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
        self.reach: int = self.segments.reach  # type: ignore[assignment]
        width: int = self.segments.width  # type: ignore[assignment]
        self.lengths = nn.Parameter(torch.zeros(self.reach, width))
        self.word_scores = LabelScores(input_width, 4, n_labels)
        self.segment_scores = LabelScores(width, 1, n_labels)
        self.transition = nn.Parameter(torch.zeros(n_labels, n_labels))
        self.register_buffer("roles", _roles_by_length(self.reach), persistent=False)

    def forward(self, states: Tensor, lengths: np.ndarray) -> Lattice:
        states = self.dropout(states)
        words = self.word_scores(states)
        windows = following(words.flatten(1), self.reach).reshape(len(words), 4 * self.reach, -1)
        hidden = (self.segments(states) + self.lengths).relu_()
        segment = self.roles @ windows + self.segment_scores(hidden).squeeze(2)
        return Lattice(segment, lengths, long=words[:, :SINGLE], transition=self.transition)


def _roles_by_length(reach: int) -> Tensor:
    """[length - 1, offset and role]: 1 where the word at that offset has that role."""
    roles = torch.zeros(reach, reach, 4)
    roles[0, 0, SINGLE] = 1
    for last in range(1, reach):
        roles[last, 0, BEGIN] = roles[last, 1:last, INSIDE] = roles[last, last, END] = 1
    return roles.flatten(1)
