"""The distribution over segmentations that a set of scores defines."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from . import kernels
from .segmentation import Segmentation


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
        return _LogPartition.apply(self, self.segment, self.long, self.transition)

    def log_probability(self, allowed: np.ndarray) -> Tensor:
        """[sequences], differentiable: the log-probability of agreeing with the mask."""
        return self.restrict(allowed).log_partition() - self.log_partition()

    def marginals(self) -> Marginals:
        """Posteriors: `segment[t, l, y]` is the probability of that very segment."""
        inputs = self._kernel_inputs()
        return self._backward(inputs, *_forward(inputs, False), np.ones(len(self.lengths)))

    def argmax(self) -> Segmentation:
        """The best segmentation of every sequence."""
        inputs = self._kernel_inputs()
        tables, totals = _forward(inputs, True)
        if totals.min(initial=0.0) == -np.inf:
            raise ValueError(
                f"Sequence {totals.argmin()} has no best segmentation: every one is forbidden. "
                "Loosen its masks."
            )
        n_tokens = tables.shape[1]
        best = Segmentation(np.empty(n_tokens, dtype=np.int64), np.zeros(n_tokens, dtype=bool))
        kernels.backtrace(*inputs, tables, *best)
        return best

    def _kernel_inputs(self) -> tuple[np.ndarray, ...]:
        n_tokens, _, n_labels = self.segment.shape
        dtype = np.float64 if self.segment.dtype == torch.float64 else np.float32
        return (
            _to_array(self.segment, dtype, 3),
            _to_array(self.long, dtype, 3),
            _to_array(self.transition, np.float64, 2),
            np.ones((n_tokens, 4, n_labels), dtype=bool)
            if self.allowed is None
            else np.ascontiguousarray(self.allowed, dtype=bool),
            self.offsets,
        )

    def _backward(
        self,
        inputs: tuple[np.ndarray, ...],
        tables: np.ndarray,
        totals: np.ndarray,
        weights: np.ndarray,
    ) -> Marginals:
        segment, long, transition = (np.zeros_like(array) for array in inputs[:3])
        kernels.backward(*inputs, tables, totals, weights, segment, long, transition)
        return Marginals(
            torch.from_numpy(segment).to(self.segment),
            None if self.long is None else torch.from_numpy(long).to(self.long),
            None if self.transition is None else torch.from_numpy(transition).to(self.transition),
        )


class _LogPartition(torch.autograd.Function):
    """The gradient of a log-partition is the posteriors."""

    @staticmethod
    def forward(ctx: Any, lattice: Lattice, *scores: Tensor | None) -> Tensor:
        inputs = lattice._kernel_inputs()
        tables, totals = _forward(inputs, False)
        ctx.lattice, ctx.state = lattice, (inputs, tables, totals)
        ctx.save_for_backward(*(x for x in scores if x is not None and not x.is_inference()))
        return torch.tensor(totals, device=lattice.segment.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, d_totals: Tensor) -> tuple[Tensor | None, ...]:
        _ = ctx.saved_tensors  # Raises if scores were changed in place: the arrays share memory.
        weights = np.array(d_totals.numpy(force=True), dtype=np.float64)
        return None, *ctx.lattice._backward(*ctx.state, weights)


def _forward(inputs: tuple[np.ndarray, ...], maximise: bool) -> tuple[np.ndarray, np.ndarray]:
    n_tokens, _, n_labels = inputs[0].shape
    tables, totals = np.empty((3, n_tokens, n_labels)), np.empty(len(inputs[-1]) - 1)
    kernels.forward(*inputs, maximise, tables, totals)
    return tables, totals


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
