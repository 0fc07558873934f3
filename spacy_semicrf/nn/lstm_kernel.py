"""An LSTM's forward pass for a few tokens.

Torch rearranges all the weights on every call, which takes longer than reading a sentence.
"""

import numpy as np
from numpy import ndarray

from ..lattice.compiler import inlined, kernel


@inlined
def _sigmoid(x: float) -> float:
    """To float32 precision, with exp(x) as exp(x / 256) ** 256, which vectorises."""
    z = min(max(-x / 256.0, -0.25), 0.25)
    power = 1.0 + z * (1.0 + z * (1 / 2 + z * (1 / 6 + z * (1 / 24 + z * (1 / 120)))))
    for _ in range(8):
        power *= power
    return 1.0 / (1.0 + power)


@inlined
def _add_product(gates: ndarray, weights: ndarray, vector: ndarray, unit: int) -> None:
    """For one unit, all four gates in one pass over the vector."""
    width = len(weights) // 4
    first = second = third = fourth = np.float32(0)
    for k in range(len(vector)):
        first += weights[unit, k] * vector[k]
        second += weights[width + unit, k] * vector[k]
        third += weights[2 * width + unit, k] * vector[k]
        fourth += weights[3 * width + unit, k] * vector[k]
    gates[0, unit] += first
    gates[1, unit] += second
    gates[2, unit] += third
    gates[3, unit] += fourth


@kernel
def run_lstm(
    inputs: ndarray,
    input_weights: ndarray,
    state_weights: ndarray,
    input_bias: ndarray,
    state_bias: ndarray,
    backwards: bool,
    states: ndarray,
) -> None:
    """One direction of `torch.nn.LSTM` over one sequence, into its half of `states`."""
    n_tokens, width = len(inputs), state_weights.shape[1]
    gates = np.empty((n_tokens, 4, width), dtype=np.float32)
    state, cell = np.empty(width, dtype=np.float32), np.empty(width, dtype=np.float32)
    for unit in range(width):
        state[unit] = cell[unit] = 0.0
        for t in range(n_tokens):
            for gate in range(4):
                row = gate * width + unit
                gates[t, gate, unit] = input_bias[row] + state_bias[row]
            _add_product(gates[t], input_weights, inputs[t], unit)
    for step in range(n_tokens):
        t = n_tokens - 1 - step if backwards else step
        now, output = gates[t], states[t, width * backwards :]
        for unit in range(width):
            _add_product(now, state_weights, state, unit)
        for unit in range(width):
            update = _sigmoid(now[0, unit]) * (2 * _sigmoid(2 * now[2, unit]) - 1)
            cell[unit] = _sigmoid(now[1, unit]) * cell[unit] + update
            state[unit] = _sigmoid(now[3, unit]) * (2 * _sigmoid(2 * cell[unit]) - 1)
        for unit in range(width):
            output[unit] = state[unit]
