"""The distribution over segmentations that a set of scores defines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from . import kernels
from .segmentation import Segmentation

Arrays = tuple[np.ndarray, ...]


class Marginals(NamedTuple):
    """The expected use of each score, in that score's shape. `transition` sums over the batch."""

    segment: Tensor
    long: Tensor | None
    transition: Tensor | None


class Lattice:
    """A batch of semi-Markov CRFs over N tokens in all, with Y labels.

    segment: [N, L, Y], the score of the segment that starts at a token, by its length
        less one and its label. Segments that overrun their sequence are ignored.
    lengths: the number of tokens in each sequence. They lie end to end, unpadded.
    long: [N, 3, Y], BEGIN, INSIDE and END scores. A segment of more than L tokens scores
        their sum over its tokens. Without them, L is the longest length.
    transition: [Y, Y], the score of one label (row) before the next (column).
    allowed: [N, 4, Y] booleans, the roles (BEGIN, INSIDE, END, SINGLE) and labels that
        each token may have. A score of minus infinity also forbids its part.
    """

    def __init__(
        self,
        segment: Tensor,
        lengths: Sequence[int] | np.ndarray | Tensor,
        *,
        long: Tensor | None = None,
        transition: Tensor | None = None,
        allowed: np.ndarray | None = None,
    ) -> None:
        # The kernels check no bounds, so nothing inconsistent may reach them.
        if segment.ndim != 3 or 0 in segment.shape[1:]:
            raise ValueError(f"segment must be [N, L > 0, Y > 0], not {list(segment.shape)}.")
        n_tokens, _, n_labels = segment.shape
        self.lengths = np.asarray(lengths, dtype=np.int64)
        self.offsets = np.zeros(len(self.lengths) + 1, dtype=np.int64)
        self.lengths.cumsum(out=self.offsets[1:])
        if self.offsets[-1] != n_tokens or (self.lengths < 0).any():
            raise ValueError(f"lengths must be 0 or more and add up to segment's {n_tokens} rows.")
        _check_shape("long", long, (n_tokens, 3, n_labels))
        _check_shape("transition", transition, (n_labels, n_labels))
        _check_shape("allowed", allowed, (n_tokens, 4, n_labels))
        self.segment, self.long, self.transition, self.allowed = segment, long, transition, allowed

    def restrict(self, allowed: np.ndarray) -> "Lattice":
        """The lattice of those segmentations that this mask allows too."""
        return Lattice(
            self.segment,
            self.lengths,
            long=self.long,
            transition=self.transition,
            allowed=allowed if self.allowed is None else allowed & self.allowed,
        )

    def log_partition(self) -> Tensor:
        """[sequences] in float64, differentiable: 0 if empty, minus infinity if impossible."""
        return self._log_partitions(self.allowed)[0]

    def log_probability(self, allowed: np.ndarray) -> Tensor:
        """[sequences], differentiable: the log-probability of agreeing with the mask."""
        agreeing, every = self._log_partitions(self.restrict(allowed).allowed, self.allowed)
        return agreeing - every

    def marginals(self) -> Marginals:
        """Posteriors: `segment[t, l, y]` is the probability of that very segment."""
        scores = self._score_arrays()
        sums = _forward(self._kernel_inputs(scores, self.allowed), maximise=False)
        return self._backward(scores, [sums], np.ones((1, len(self.lengths))))

    def argmax(self) -> Segmentation:
        """The best segmentation of every sequence."""
        inputs = self._kernel_inputs(self._score_arrays(), self.allowed)
        tables, _, totals = _forward(inputs, maximise=True)
        if totals.min(initial=0.0) == -np.inf:
            raise ValueError(
                f"Sequence {totals.argmin()} has no best segmentation: every one is forbidden. "
                "Loosen its masks."
            )
        n_tokens = tables.shape[1]
        best = Segmentation(np.empty(n_tokens, dtype=np.int64), np.zeros(n_tokens, dtype=bool))
        kernels.backtrace(*inputs, tables, *best)
        return best

    def _log_partitions(self, *masks: np.ndarray | None) -> Tensor:
        return _LogPartitions.apply(self, masks, self.segment, self.long, self.transition)

    def _score_arrays(self) -> Arrays:
        dtype = np.float64 if self.segment.dtype == torch.float64 else np.float32
        return (
            _to_array(self.segment, dtype, 3),
            _to_array(self.long, dtype, 3),
            _to_array(self.transition, np.float64, 2).copy(),  # The backward pass reads it again.
        )

    def _kernel_inputs(self, scores: Arrays, allowed: np.ndarray | None) -> Arrays:
        if allowed is None:
            allowed = np.ones((len(self.segment), 4, self.segment.shape[2]), dtype=bool)
        return *scores, np.ascontiguousarray(allowed, dtype=bool), self.offsets

    def _backward(self, scores: Arrays, passes: list[Arrays], weights: np.ndarray) -> Marginals:
        """The sum of the posteriors of several forward passes, weighted by pass and sequence."""
        segment, long, transition = sums = [np.zeros(x.shape, x.dtype) for x in scores]
        for results, sequence_weights in zip(passes, weights, strict=True):
            kernels.backward(scores[2], self.offsets, *results, sequence_weights, *sums)
        return Marginals(
            torch.from_numpy(segment).to(self.segment),
            None if self.long is None else torch.from_numpy(long).to(self.long),
            None if self.transition is None else torch.from_numpy(transition).to(self.transition),
        )


class _LogPartitions(torch.autograd.Function):
    """[masks, sequences]. The gradient of a log-partition is the posteriors."""

    @staticmethod
    def forward(
        ctx: Any, lattice: Lattice, masks: tuple[np.ndarray | None, ...], *tensors: Tensor | None
    ) -> Tensor:
        ctx.lattice, ctx.scores = lattice, lattice._score_arrays()
        ctx.passes = [_forward(lattice._kernel_inputs(ctx.scores, mask), False) for mask in masks]
        totals = np.array([totals for _, _, totals in ctx.passes])
        return torch.from_numpy(totals).to(lattice.segment.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_totals: Tensor) -> tuple[Tensor | None, ...]:
        weights = np.array(d_totals.numpy(force=True), dtype=np.float64, order="C")
        return None, None, *ctx.lattice._backward(ctx.scores, ctx.passes, weights)


def _forward(inputs: Arrays, maximise: bool) -> Arrays:
    n_tokens, reach, n_labels = inputs[0].shape
    tables, totals = np.empty((3, n_tokens, n_labels)), np.empty(len(inputs[-1]) - 1)
    shares = np.empty((0 if maximise else n_tokens, n_labels, reach + 3))
    kernels.forward(*inputs, maximise, tables, shares, totals)
    return tables, shares, totals


def _to_array(scores: Tensor | None, dtype: type, ndim: int) -> np.ndarray:
    if scores is None:
        return np.empty((0,) * ndim, dtype=dtype)
    if scores.dtype == torch.bfloat16:  # NumPy has no such type
        scores = scores.float()
    array: np.ndarray = np.ascontiguousarray(scores.numpy(force=True), dtype=dtype)
    if not array.max(initial=-np.inf) < np.inf:
        raise ValueError(
            "The lattice's scores hold NaN or plus infinity. If a model computed them, it has "
            "diverged: train it again with a lower learning rate."
        )
    return array


def _check_shape(name: str, array: Tensor | np.ndarray | None, shape: tuple[int, ...]) -> None:
    if array is not None and array.shape != shape:
        raise ValueError(f"{name} must be {list(shape)} to match segment, not {list(array.shape)}.")
