"""The baselines, which score words and no segments."""

import torch
from torch import Tensor, nn

from ...lattice import SINGLE, Lattice, LocalLattice
from ..batch import TokenBatch
from ..dropout import Dropout
from .base import Head, LabelScores


class LabelerHead(Head):
    """NN-Labeler: a softmax over the BIOES tags of each word."""

    def __init__(self, input_width: int, n_labels: int) -> None:
        super().__init__()
        self.dropout = Dropout()
        self.word_scores = LabelScores(input_width, 4, n_labels)

    def lattice(self, states: Tensor, batch: TokenBatch) -> Lattice:
        scores = self.word_scores(self.dropout(states))
        words = scores.flatten(1).log_softmax(1).view_as(scores)
        return LocalLattice(words[:, SINGLE:], batch.lengths, long=words[:, :SINGLE])


class CRFHead(LabelerHead):
    """NN-CRF: the same tags, normalised over the sequence, with transitions between labels."""

    def __init__(self, input_width: int, n_labels: int) -> None:
        super().__init__(input_width, n_labels)
        self.transition = nn.Parameter(torch.zeros(n_labels, n_labels))

    def lattice(self, states: Tensor, batch: TokenBatch) -> Lattice:
        words = self.word_scores(self.dropout(states))
        single, long = words[:, SINGLE:], words[:, :SINGLE]
        return Lattice(single, batch.lengths, long=long, transition=self.transition)
