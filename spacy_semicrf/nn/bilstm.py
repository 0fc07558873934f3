"""Sentence context."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from .batch import TokenBatch
from .dropout import Dropout
from .lstm_kernel import run_lstm
from .packing import MARGIN, WINDOW, pack

_SHUT = -1e4
_FEW_TOKENS = WINDOW + 2 * MARGIN  # No more than this, since the kernel cuts no windows.


class BiLSTM(nn.Module):
    """A BiLSTM over each sentence (Liu et al. 2020, Eq. 3).

    Torch's fast kernels need a dense batch, so sentences share rows. A gap between two
    is marked in one extra input, which shuts the input and forget gates. The state is
    then exactly zero, and each sentence is read as if it were alone.
    """

    def __init__(self, input_width: int, *, hidden_width: int) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.dropout = Dropout()
        self.lstm = nn.LSTM(input_width + 1, hidden_width, bidirectional=True)
        self._shut_gates_at_gaps()

    def _shut_gates_at_gaps(self) -> None:
        for name in ("weight_ih_l0", "weight_ih_l0_reverse"):
            self.lstm.get_parameter(name).data[: self.width, -1] = _SHUT

    def forward(self, vectors: Tensor, batch: TokenBatch) -> Tensor:
        if self.training:
            self._shut_gates_at_gaps()  # Weight decay would wear them open.
            vectors = self.dropout(vectors)
        elif len(batch) <= _FEW_TOKENS and vectors.is_cpu and not torch.is_grad_enabled():
            return self._read_few(vectors.numpy(), batch)
        packing = pack(batch.sentence_starts)
        sources, cells = (torch.as_tensor(x.ravel(), device=vectors.device) for x in packing)
        with_gap = nn.functional.pad(vectors, (0, 1, 0, 1))
        with_gap[-1, -1] = 1.0
        states, _ = self.lstm(with_gap.index_select(0, sources).view(*packing.sources.shape, -1))
        return states.flatten(0, 1).index_select(0, cells)

    def _read_few(self, vectors: np.ndarray, batch: TokenBatch) -> Tensor:
        states = np.empty((len(vectors), self.width), dtype=np.float32)
        bounds = [*batch.sentence_starts.nonzero()[0].tolist(), len(vectors)]
        weights = [
            weight.numpy() for weight in self.lstm._parameters.values() if weight is not None
        ]
        for start, stop in pairwise(bounds):
            run_lstm(vectors[start:stop], *weights[:4], False, states[start:stop])
            run_lstm(vectors[start:stop], *weights[4:], True, states[start:stop])
        return torch.from_numpy(states)
