"""A pretrained transformer, to fine-tune or to read as it is."""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..threads import chosen_threads
from .int8 import int8_copy
from .precision import has_bfloat16, mixed_precision

_PIECES_AT_ONCE = 2048
# Windows are read together while the shortest has this share of the longest's pieces.
_LEAST_FILLED = 0.7
_LENGTH_STEP = 8  # oneDNN compiles code for every shape, so there must be few.
_INT8_PIECES_AT_ONCE = 256  # Their states stay in the processor's cache.
_INT8_LENGTH_STEP = 4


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

    def train(self, mode: bool = True) -> PretrainedNetwork:
        super().train(mode)
        if self.mix:
            self.pretrained.eval()
        return self

    def forward(self, ids: np.ndarray, lengths: np.ndarray, int8_encoder: Any = None) -> Tensor:
        """From wordpieces [windows, longest], padded on the right, to [windows, longest, width].

        With an encoder from `in_int8`, a window's states do not depend on the other windows.
        """
        device, longest = self.pretrained.device, ids.shape[1]
        with chosen_threads():
            states = torch.zeros(*ids.shape, self.width, device=device)
        if int8_encoder is None:
            encoder, groups = self.pretrained, of_like_length(lengths, longest)
        else:
            encoder, groups = int8_encoder, _of_one_size(lengths, most_pieces(self.pretrained))
            padding = self.pretrained.config.pad_token_id or 0
            ids = np.pad(ids, [(0, 0), (0, _INT8_LENGTH_STEP)], constant_values=padding)
        for rows, size in groups:
            arrays = rows, ids[rows, :size], np.arange(size) < lengths[rows, None]
            index, pieces, mask = (torch.as_tensor(x, device=device) for x in arrays)
            with chosen_threads():
                with mixed_precision(device, enabled=self.mixed_precision):
                    output = encoder(
                        input_ids=pieces, attention_mask=mask, output_hidden_states=bool(self.mix)
                    )
                read = self.mix(output.hidden_states) if self.mix else output.last_hidden_state
                states[index, :size] = read[:, :longest].float()
        return states


def in_int8(pretrained: Any, sample: np.ndarray, *, mixed_precision: bool) -> Any:
    """A Hugging Face encoder as it is now, with linear layers in int8. `sample` is a window of
    pieces, and `mixed_precision` says whether the rest will run in bfloat16 where it can."""
    with chosen_threads(1):  # So that every process rounds the weights alike.
        ids = torch.as_tensor(sample[None])
        encoder = int8_copy(pretrained, lambda copy: copy(input_ids=ids))
    # Torch's fused attention is quick in bfloat16 only with Intel's AMX.
    has_amx = torch.cpu._is_amx_tile_supported()
    if mixed_precision and has_bfloat16(ids.device) and not has_amx:
        encoder.set_attn_implementation("eager")
    return encoder


def most_pieces(pretrained: Any) -> int:
    """The longest window that a Hugging Face encoder can read."""
    positions = getattr(pretrained.config, "max_position_embeddings", sys.maxsize)
    table = getattr(getattr(pretrained, "embeddings", None), "position_embeddings", None)
    # RoBERTa and its kin count positions from after their row for padding.
    padding_row = getattr(table, "padding_idx", None)
    return int(positions if padding_row is None else positions - padding_row - 1)


def of_like_length(lengths: np.ndarray, widest: int) -> Iterator[tuple[np.ndarray, int]]:
    """Groups of rows, each with the size to pad them to."""
    order, start = np.argsort(-lengths, kind="stable"), 0
    while start < len(order):
        longest = lengths[order[start]]
        rows = order[start : start + max(_PIECES_AT_ONCE // longest, 1)]
        rows = rows[lengths[rows] >= _LEAST_FILLED * longest]
        yield rows, min(-(-longest // _LENGTH_STEP) * _LENGTH_STEP, widest)
        start += len(rows)


def _of_one_size(lengths: np.ndarray, widest: int) -> Iterator[tuple[np.ndarray, int]]:
    """The same, but a row's padding depends on that row alone. Padding changes the last bits of
    attention's sums, and rounding to int8 would magnify that."""
    sizes = np.minimum(-(-lengths // _INT8_LENGTH_STEP) * _INT8_LENGTH_STEP, widest)
    for size in np.unique(sizes[sizes > 0]).tolist():
        rows = np.flatnonzero(sizes == size)
        for group in np.array_split(rows, -(-len(rows) // max(_INT8_PIECES_AT_ONCE // size, 1))):
            yield group, size
