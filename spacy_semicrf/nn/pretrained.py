"""A pretrained transformer, to fine-tune or to read as it is."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .precision import mixed_precision

_PIECES_AT_ONCE = 2048
# Windows are read together while the shortest has this share of the longest's pieces.
_LEAST_FILLED = 0.7
_LENGTH_STEP = 8  # oneDNN compiles code for every shape, so there must be few.


class LayerMix(nn.Module):
    """gamma * sum_j softmax(s)_j * h_j (Liu et al. 2020, Eq. 2). As ELMo allows, each h_j is
    normalised first, since a transformer's layers can differ widely in scale."""

    def __init__(self, n_layers: int) -> None:
        super().__init__()
        self.weights, self.scale = nn.Parameter(torch.zeros(n_layers)), nn.Parameter(torch.ones(1))

    def forward(self, layers: tuple[Tensor, ...]) -> Tensor:
        stacked = torch.stack(layers).float()
        normalised = nn.functional.layer_norm(stacked, stacked.shape[-1:])
        return torch.tensordot(self.scale * self.weights.softmax(0), normalised, dims=1)


class PretrainedNetwork(nn.Module):
    """Gives the last layer of a Hugging Face encoder; or, if that is `frozen`, a mix of all."""

    def __init__(self, pretrained: Any, *, frozen: bool, mixed_precision: bool) -> None:
        super().__init__()
        self.pretrained, self.mixed_precision = pretrained, mixed_precision
        self.width: int = pretrained.config.hidden_size
        self.mix = LayerMix(pretrained.config.num_hidden_layers + 1) if frozen else None
        pretrained.requires_grad_(not frozen)

    def train(self, mode: bool = True) -> "PretrainedNetwork":
        super().train(mode)
        if self.mix:
            self.pretrained.eval()
        return self

    def forward(self, ids: np.ndarray, lengths: np.ndarray) -> Tensor:
        """From wordpieces [windows, longest], padded on the right, to [windows, longest, width]."""
        device = self.pretrained.device
        states = torch.zeros(*ids.shape, self.width, device=device)
        for rows in _of_like_length(lengths):
            size = min(-(-lengths[rows[0]] // _LENGTH_STEP) * _LENGTH_STEP, ids.shape[1])
            arrays = rows, ids[rows, :size], np.arange(size) < lengths[rows, None]
            index, pieces, mask = (torch.as_tensor(x, device=device) for x in arrays)
            with mixed_precision(device, enabled=self.mixed_precision):
                output = self.pretrained(
                    input_ids=pieces, attention_mask=mask, output_hidden_states=bool(self.mix)
                )
            read = self.mix(output.hidden_states) if self.mix else output.last_hidden_state.float()
            states[index, :size] = read
        return states


def _of_like_length(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """Groups of rows, each with its longest first."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    while start < len(order):
        longest = lengths[order[start]]
        rows = order[start : start + max(_PIECES_AT_ONCE // longest, 1)]
        rows = rows[lengths[rows] >= _LEAST_FILLED * longest]
        yield rows
        start += len(rows)
