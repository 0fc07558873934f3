"""What all heads share."""

import numpy as np
import torch
from torch import Tensor, nn

from ...lattice import Lattice


class Head(nn.Module):
    """Every parameter that depends on the labels has them on its last axis, so labels can be
    added by growing that axis."""

    def forward(self, states: Tensor, lengths: np.ndarray) -> Lattice:
        raise NotImplementedError


class LabelScores(nn.Module):
    """A linear layer from [..., width] to [..., kinds, labels]."""

    def __init__(self, width: int, kinds: int, n_labels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(width, kinds, n_labels) * 0.1 * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(kinds, n_labels))

    def forward(self, vectors: Tensor) -> Tensor:
        return (vectors @ self.weight.flatten(1)).unflatten(-1, self.bias.shape) + self.bias
