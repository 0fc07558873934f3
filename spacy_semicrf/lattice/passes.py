"""Runs the kernels on NumPy arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import kernels
from .segmentation import Segmentation

_NO_DETOUR = np.empty(0, dtype=np.int64)


class Inputs(NamedTuple):
    """A lattice, as the kernels take it. An empty `long` or `transition` stands for none."""

    segment: np.ndarray
    long: np.ndarray
    transition: np.ndarray
    allowed: np.ndarray
    offsets: np.ndarray

    def tempered(self, temperature: float) -> "Inputs":
        segment, long, transition = (scores / temperature for scores in self[:3])
        return Inputs(segment, long, transition, self.allowed, self.offsets)

    def sequence(self, index: int) -> "Inputs":
        first, stop = self.offsets[index : index + 2]
        segment, long, allowed = (x[first:stop] for x in (self.segment, self.long, self.allowed))
        return Inputs(segment, long, self.transition, allowed, np.array([0, stop - first]))


class Forward(NamedTuple):
    tables: np.ndarray
    shares: np.ndarray
    totals: np.ndarray


def forward(inputs: Inputs, *, maximise: bool = False) -> Forward:
    n_tokens, reach, n_labels = inputs.segment.shape
    result = Forward(
        tables=np.empty((3, n_tokens, n_labels)),
        shares=np.empty((0 if maximise else n_tokens, n_labels, reach + 3)),
        totals=np.empty(len(inputs.offsets) - 1),
    )
    kernels.forward(*inputs, maximise, *result)
    return result


def backward(inputs: Inputs, sums: Sequence[Forward], weights: np.ndarray) -> list[np.ndarray]:
    """The posteriors of the three scores, over forward passes weighted by pass and sequence."""
    posteriors = [np.zeros(scores.shape, scores.dtype) for scores in inputs[:3]]
    for result, sequence_weights in zip(sums, weights, strict=True):
        kernels.backward(inputs.transition, inputs.offsets, *result, sequence_weights, *posteriors)
    return posteriors


def backtrace(
    inputs: Inputs,
    best: Forward,
    path: Segmentation,
    *,
    detour: np.ndarray = _NO_DETOUR,
    record: bool = False,
) -> tuple[np.ndarray, np.ndarray]:
    """Overwrite `path`. With `record`, return the states passed and their regrets."""
    n_tokens, reach, n_labels = inputs.segment.shape
    states = np.empty((2 * n_tokens if record else 0, 3), dtype=np.int64)
    regrets = np.empty((len(states), max(reach + 1, n_labels)))
    n_rows = kernels.backtrace(*inputs, best.tables, detour, *path, states, regrets)
    return states[:n_rows], regrets[:n_rows]
