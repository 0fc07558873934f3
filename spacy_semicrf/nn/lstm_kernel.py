"""A BiLSTM's forward pass for a few tokens.

Torch rearranges all the weights on every call, which takes longer than reading a sentence.
"""

import numpy as np
import torch
from numpy import float32, ndarray
from torch import Tensor, nn

from ..lattice.compiler import inlined, kernel


class ArrangedLSTM:
    """A copy of the weights, without those of the last input, which marks gaps."""

    def __init__(self, lstm: nn.LSTM) -> None:
        weights = [[x.numpy(force=True) for x in direction] for direction in lstm.all_weights]
        inputs, states, *biases = map(np.stack, zip(*weights, strict=True))
        self._inputs = np.concatenate(inputs)[:, :-1].T.copy()
        self._states = states.transpose(0, 2, 1).copy()
        self._bias = np.add(*biases)

    def __call__(self, vectors: Tensor, starts: ndarray) -> Tensor:
        gates = (vectors @ torch.from_numpy(self._inputs)).numpy()
        return torch.from_numpy(_recur(gates, starts, self._states, self._bias))


@inlined
def _sigmoid(x: float32) -> float32:
    """To float32 precision, with exp(x) as a series for exp(x / 16) ** 16, which vectorises."""
    z, power = min(max(x * float32(-1 / 16), float32(-1.1)), float32(1.1)), float32(1)
    for term in (1 / 7, 1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1.0):
        power = float32(1) + power * z * float32(term)
    for _ in range(4):
        power *= power
    return float32(1) / (float32(1) + power)


@inlined
def _tanh(x: float32) -> float32:
    return float32(2) * _sigmoid(x + x) - float32(1)


@inlined
def _add_product(gates: ndarray, state: ndarray, weights: ndarray) -> None:
    """Four rows at a time, so that the gates are read and written less often."""
    whole = len(state) // 4 * 4
    for k in range(0, whole, 4):
        a, b, c, d = state[k], state[k + 1], state[k + 2], state[k + 3]
        first, second, third, fourth = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for j in range(len(gates)):
            gates[j] += a * first[j] + b * second[j] + c * third[j] + d * fourth[j]
    for k in range(whole, len(state)):
        for j in range(len(gates)):
            gates[j] += state[k] * weights[k, j]


@kernel
def _recur(inputs: ndarray, starts: ndarray, weights: ndarray, bias: ndarray) -> ndarray:
    """From the inputs' share of both directions' gates, [N, 8 * width], to [N, 2 * width]."""
    n_tokens, width = len(inputs), weights.shape[1]
    states, gates = np.empty((n_tokens, 2 * width), float32), np.empty(4 * width, float32)
    state, cell = np.empty(width, float32), np.empty(width, float32)
    admit, keep, update, show = gates, gates[width:], gates[2 * width :], gates[3 * width :]
    for backwards in range(2):
        for step in range(n_tokens):
            t = n_tokens - 1 - step if backwards else step
            if step == 0 or starts[t + backwards]:
                for unit in range(width):
                    state[unit] = cell[unit] = 0
            given, output = inputs[t, 4 * width * backwards :], states[t, width * backwards :]
            for j in range(len(gates)):
                gates[j] = given[j] + bias[backwards, j]
            _add_product(gates, state, weights[backwards])
            for unit in range(width):
                admitted = _sigmoid(admit[unit]) * _tanh(update[unit])
                cell[unit] = _sigmoid(keep[unit]) * cell[unit] + admitted
                state[unit] = _sigmoid(show[unit]) * _tanh(cell[unit])
            for unit in range(width):
                output[unit] = state[unit]
    return states
