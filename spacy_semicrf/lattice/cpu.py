"""Runs the Numba kernels on tensors, which are copied to the CPU if they are elsewhere."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from .passes import Forward, Inputs, backward, forward
from .posterior import Posterior
from .search import best_path
from .segmentation import Segmentation


class NumbaBackend:
    def __init__(
        self,
        segment: Tensor,
        long: Tensor | None,
        transition: Tensor | None,
        allowed: np.ndarray | None,
        offsets: np.ndarray,
    ) -> None:
        self.inputs = to_inputs(segment, long, transition, allowed, offsets)

    def log_partitions(self, masks: Sequence[np.ndarray | None]) -> tuple[Tensor, list[Forward]]:
        inputs = self.inputs
        sums = [forward(inputs._replace(allowed=_mask(x, inputs.segment))) for x in masks]
        return torch.from_numpy(np.array([result.totals for result in sums])), sums

    def marginals(self, sums: list[Forward], weights: Tensor) -> Sequence[Tensor]:
        array = np.array(weights.numpy(force=True), dtype=np.float64, order="C")
        return [torch.from_numpy(x) for x in backward(self.inputs, sums, array)]

    def posterior(self, temperature: float) -> Posterior:
        inputs = self.inputs.tempered(temperature)
        sums = forward(inputs)
        short, long, _ = backward(inputs, [sums], np.ones((1, len(sums.totals))))
        return Posterior(short, long, sums.shares)

    def best_path(self) -> Segmentation:
        return best_path(self.inputs)


def to_inputs(
    segment: Tensor,
    long: Tensor | None,
    transition: Tensor | None,
    allowed: np.ndarray | None,
    offsets: np.ndarray,
) -> Inputs:
    dtype = np.float64 if segment.dtype == torch.float64 else np.float32
    short = _to_array(segment, dtype, 3)
    return Inputs(
        short,
        _to_array(long, dtype, 3),
        _to_array(transition, np.float64, 2).copy(),  # The backward pass reads it again.
        _mask(allowed, short),
        offsets,
    )


def check_top_score(top: float) -> None:
    if not top < np.inf:
        raise ValueError(
            "The lattice's scores hold NaN or plus infinity. If a model computed them, it has "
            "diverged: train it again with a lower learning rate."
        )


def _to_array(scores: Tensor | None, dtype: type, ndim: int) -> np.ndarray:
    if scores is None:
        return np.empty((0,) * ndim, dtype=dtype)
    if scores.dtype == torch.bfloat16:  # NumPy has no such type
        scores = scores.float()
    array: np.ndarray = np.ascontiguousarray(scores.numpy(force=True), dtype=dtype)
    check_top_score(array.max(initial=-np.inf))
    return array


def _mask(allowed: np.ndarray | None, segment: np.ndarray) -> np.ndarray:
    if allowed is None:
        return np.ones((len(segment), 4, segment.shape[2]), dtype=bool)
    return np.ascontiguousarray(allowed, dtype=bool)
