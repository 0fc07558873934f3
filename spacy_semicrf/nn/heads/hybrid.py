"""The default head."""

from collections.abc import Callable

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor, nn

from ...lattice import BEGIN, END, INSIDE, SINGLE, Lattice
from ...lattice.compiler import kernel
from ..batch import TokenBatch
from ..dropout import Dropout
from ..shortcuts import runs_in_kernels
from .base import Head, LabelScores, roles_by_length, sum_by_role
from .margins import Margins


class HybridHead(Head):
    """A segment scores the sum of its words' B, I, E or S scores, at any length, and
    within the segment encoder's reach also w_y . ReLU(s + length vector)."""

    roles: Tensor

    def __init__(
        self,
        input_width: int,
        n_labels: int,
        *,
        segments: Callable[[int], nn.Module],
        margin: float = 0.0,
    ) -> None:
        super().__init__()
        self.margins = Margins(margin)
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
        states = self.dropout(states) if self.training else states
        words, layer = self.word_scores(states), self.segment_scores
        if self.margins.scale and batch.gold_mask is not None:
            words = words + words.new_tensor(self.margins(batch.gold_mask))
        hidden = self.with_table(self.segments(states, batch), batch)
        if runs_in_kernels(states):
            arrays = (x.numpy() for x in (words, hidden, self.lengths, layer.weight, layer.bias))
            segment = torch.from_numpy(_score_segments(*arrays))
        else:
            segment = layer((hidden + self.lengths).relu_()).squeeze(2)
            segment = segment + sum_by_role(words, self.roles)
        return Lattice(segment, batch.lengths, long=words[:, :SINGLE], transition=self.transition)


@kernel
def _score_segments(
    words: ndarray, hidden: ndarray, lengths: ndarray, weight: ndarray, bias: ndarray
) -> ndarray:
    n_tokens, reach, width = hidden.shape
    n_labels = words.shape[2]
    scores = np.zeros((n_tokens, reach, n_labels), words.dtype)
    by_label, active = np.empty((n_labels, width), words.dtype), np.empty(width, words.dtype)
    for y in range(n_labels):
        for i in range(width):
            by_label[y, i] = weight[i, 0, y]
    for t in range(n_tokens):
        for k in range(min(reach, n_tokens - t)):
            for i in range(width):
                active[i] = max(hidden[t, k, i] + lengths[k, i], np.float32(0))
            for y in range(n_labels):
                total = words[t, BEGIN, y] + words[t + k, END, y] if k else words[t, SINGLE, y]
                for inner in range(t + 1, t + k):
                    total += words[inner, INSIDE, y]
                for i in range(width):
                    total += active[i] * by_label[y, i]
                scores[t, k, y] = total + bias[0, y]
    return scores
