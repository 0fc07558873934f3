"""Sentence context."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from .batch import TokenBatch
from .dropout import Dropout
from .lstm_kernel import ArrangedLSTM
from .packing import MARGIN, WINDOW, pack
from .shortcuts import runs_in_kernels

_SHUT = -1e4
_FEW_TOKENS = WINDOW + 2 * MARGIN  # No more than this, since the kernel cuts no windows.


class BiLSTM(nn.Module):
    """A BiLSTM over each sentence (Liu et al. 2020, Eq. 3).

    Torch's fast kernels need a dense batch, so sentences share rows. A gap between two
    is marked in one extra input, which shuts the input and forget gates. The state is
    then exactly zero, and each sentence is read as if it were alone.

    `variational` dropout (Gal and Ghahramani 2016) drops the same units at every step: of the
    input for each sentence, and of the state for the whole batch.
    """

    def __init__(self, input_width: int, *, hidden_width: int, variational: bool = False) -> None:
        super().__init__()
        self.width, self.variational = 2 * hidden_width, variational
        self.dropout = Dropout()
        self.lstm = nn.LSTM(input_width + 1, hidden_width, bidirectional=True)
        self._shut_gates_at_gaps()

    def _shut_gates_at_gaps(self) -> None:
        for name in ("weight_ih_l0", "weight_ih_l0_reverse"):
            self.lstm.get_parameter(name).data[: self.width, -1] = _SHUT

    def forward(self, vectors: Tensor, batch: TokenBatch) -> Tensor:
        return self.read(vectors, batch.sentence_starts)

    def read(self, vectors: Tensor, starts: np.ndarray, window_scale: int = 1) -> Tensor:
        if self.training:
            self._shut_gates_at_gaps()  # Weight decay would wear them open.
            vectors = self._drop_inputs(vectors, starts)
        elif len(starts) <= _FEW_TOKENS and runs_in_kernels(vectors):
            return self._arranged(vectors, starts)
        packing = pack(starts, WINDOW * window_scale, MARGIN * window_scale)
        sources, cells = (torch.as_tensor(x.ravel(), device=vectors.device) for x in packing)
        with_gap = nn.functional.pad(vectors, (0, 1, 0, 1))
        with_gap[-1, -1] = 1.0
        states = self._run(with_gap.index_select(0, sources).view(*packing.sources.shape, -1))
        return states.flatten(0, 1).index_select(0, cells).to(vectors)

    def _drop_inputs(self, vectors: Tensor, starts: np.ndarray) -> Tensor:
        if not self.variational:
            return self.dropout(vectors)
        sentences = torch.as_tensor(starts.cumsum() - 1, device=vectors.device)
        masks = self.dropout(vectors.new_ones(int(starts.sum()), vectors.shape[1]))
        return vectors * masks.index_select(0, sentences)

    def _run(self, inputs: Tensor) -> Tensor:
        if not (self.training and self.variational):
            return self.lstm(inputs)[0]
        # Dropping a unit of the state at every step is dropping its column of the weights.
        dropped = {
            name: weights * self.dropout(weights.new_ones(weights.shape[1]))
            for name, weights in self.lstm.named_parameters()
            if name.startswith("weight_hh")
        }
        return torch.func.functional_call(self.lstm, dropped, (inputs,))[0]

    @cached_property
    def _arranged(self) -> ArrangedLSTM:
        return ArrangedLSTM(self.lstm)

    def train(self, mode: bool = True) -> "BiLSTM":
        """Call `eval()` again after changing the weights."""
        vars(self).pop("_arranged", None)
        return super().train(mode)
