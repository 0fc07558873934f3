"""Linear layers that multiply in 8-bit integers, for prediction on a CPU.

Each row of the input has a scale of its own, so no row's result depends on the others. A
transformer has a few features that are many times larger than the rest, and would use up the 255
steps. So the features are first centred, evened out and mixed, and the weights make up for that.
"""

from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..lattice.compiler import inlined, kernel

_LARGEST = 127
_LARGEST_WITHOUT_VNNI = 64  # Such CPUs add two products of 255 and a weight in 16 bits.
_ZERO = 128  # oneDNN takes unsigned inputs.
_SHORTEST_MIXED = 64  # The quarters of a shorter block are too short to vectorise.


class Int8Linear(nn.Module):
    """y = W x + b, as (W s H) (H (x - m) / s) + (W m + b) with both factors rounded to int8.

    For each feature, m is its mean in `sample` [rows, features], and s is the square root of how
    many times farther from its mean it gets than the median feature, or 1 if that is more.
    H is the matrix of `_mix`, which is symmetric and its own inverse.
    """

    def __init__(self, linear: nn.Linear, sample: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias  # Some models look at them.
        mean = sample.mean(0)
        reach = (sample - mean).abs().amax(0)
        evening = (reach / reach.median().clamp(min=1e-6)).clamp(min=1).sqrt()
        self._mean, self._shrink = mean.numpy(), (1 / evening).numpy()
        self._offset = linear(mean).numpy()
        weight = linear.weight * evening
        _mix_rows(weight.numpy())
        steps = weight.abs().amax(1).clamp(min=1e-12) / _largest_weight()
        self._multiply = _product_with(weight.div_(steps[:, None]).round_(), steps)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.float().reshape(-1, inputs.shape[-1]).contiguous().numpy()
        rounded, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
        _round_rows(rows, self._mean, self._shrink, rounded, steps)
        outputs = self._multiply(torch.from_numpy(rounded))
        _scale_rows(outputs.numpy(), steps, self._offset)
        return outputs.view(*inputs.shape[:-1], -1)


def int8_copy(module: nn.Module, run_sample: Callable[[Any], object]) -> Any:
    """A copy for inference, with an Int8Linear for each linear layer that `run_sample` reaches
    when it is called with the copy. It shares its other weights with the module."""
    shared = {id(tensor): tensor for tensor in chain(module.parameters(), module.buffers())}
    copy = deepcopy(module, shared).eval()
    samples: dict[nn.Module, list[Tensor]] = defaultdict(list)

    def record(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        samples[layer].append(inputs[0].reshape(-1, inputs[0].shape[-1]).clone())

    linears = {name: layer for name, layer in copy.named_modules() if type(layer) is nn.Linear}
    for layer in linears.values():
        layer.register_forward_pre_hook(record)
    with torch.inference_mode():
        run_sample(copy)
        for name, layer in linears.items():
            if layer in samples:
                copy.set_submodule(name, Int8Linear(layer, torch.cat(samples[layer])))
    return copy


def has_int8() -> bool:
    """Whether oneDNN can multiply integers exactly on this CPU, as it can with AVX2 or later."""
    return torch.backends.cpu.get_cpu_capability().startswith("AVX") and _largest_weight() > 0


@cache
def _largest_weight() -> int:
    """The largest with which oneDNN's sums do not overflow, or 0 if there is none."""
    for largest in (_LARGEST, _LARGEST_WITHOUT_VNNI):
        try:
            multiply = _product_with(torch.full((64, 64), largest), torch.ones(64))
            found = multiply(torch.full((64, 64), _ZERO + _LARGEST, dtype=torch.uint8))
        except AttributeError, RuntimeError:  # This build of torch has no oneDNN.
            break
        if (found == 64 * _LARGEST * largest).all():
            return largest
    return 0


def _product_with(weight: Tensor, steps: Tensor) -> Callable[[Tensor], Tensor]:
    """From unsigned rows, to their float32 products with each row of `weight` times its step."""
    packed = torch.ops.onednn.qlinear_prepack(weight.to(torch.int8), None)
    zeros = torch.zeros(len(weight), dtype=torch.int64)
    return lambda rows: torch.ops.onednn.qlinear_pointwise(
        rows, 1.0, _ZERO, packed, steps, zeros, None, 1.0, 0, torch.float32, "none", [], ""
    )


# As torch's operations, these would be many passes over the data, and a fifth of the time or more.


@inlined
def _mix(row: np.ndarray) -> None:
    """Multiplies by a Hadamard matrix, which spreads any one large value over 16 places or more."""
    block = len(row)
    while block % 4 == 0 and block >= _SHORTEST_MIXED:
        quarter = block // 4
        for start in range(0, len(row), block):
            a, b = row[start:], row[start + quarter :]
            c, d = row[start + 2 * quarter :], row[start + 3 * quarter :]
            for j in range(quarter):
                w, x, y, z = a[j], b[j], c[j], d[j]
                half = (w + x + y + z) * np.float32(0.5)
                a[j], b[j], c[j], d[j] = half - w, half - x, half - y, half - z
        block = quarter


@kernel
def _mix_rows(rows: np.ndarray) -> None:
    for i in range(len(rows)):
        _mix(rows[i])


@kernel
def _round_rows(
    rows: np.ndarray, mean: np.ndarray, shrink: np.ndarray, rounded: np.ndarray, steps: np.ndarray
) -> None:
    evened = np.empty(rows.shape[1], np.float32)
    bits = evened.view(np.int32)
    for i in range(len(rows)):
        for j in range(len(evened)):
            evened[j] = (rows[i, j] - mean[j]) * shrink[j]
        _mix(evened)
        # Without their signs, floats sort as integers do, and only that maximum is vectorised.
        largest = np.float32(1e-12).view(np.int32)
        for j in range(len(evened)):
            largest = max(largest, np.int32(bits[j] & 0x7FFFFFFF))
        step = steps[i] = np.int32(largest).view(np.float32) / np.float32(_LARGEST)
        per_step = np.float32(1) / step
        for j in range(len(evened)):
            rounded[i, j] = np.int32(evened[j] * per_step + np.float32(_ZERO + 0.5))


@kernel
def _scale_rows(rows: np.ndarray, steps: np.ndarray, offset: np.ndarray) -> None:
    for i in range(len(rows)):
        step = steps[i]
        for j in range(len(offset)):
            rows[i, j] = rows[i, j] * step + offset[j]
