"""Answers questions about a batch, in memory that does not grow with a Doc's length."""

import heapq
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from ..lattice import Lattice, Segmentation
from ..models.semicrf import Scores
from .constraints import Constraints
from .gold import OUTSIDE
from .overlaps import without_overlaps

PIECE_LENGTH = 16_384
_PROBE_LENGTH = 512


class Found(NamedTuple):
    spans: np.ndarray  # sorted rows of start, end and label
    probabilities: np.ndarray


class Decoder:
    """Spans are offsets among the tokens that are not whitespace.

    A Doc of over PIECE_LENGTH tokens is alone in its batch. It is decoded in pieces, cut between
    two segments of the best path through the tokens around the cut.
    """

    def __init__(self, scores: Scores, constraints: Constraints, temperature: float) -> None:
        self._scores, self._constraints, self._temperature = scores, constraints, temperature

    def pieces(self) -> Iterator[tuple[int, Lattice]]:
        start, size = 0, self._scores.tokens.size
        while start < size:
            stop = self._next_cut(start + PIECE_LENGTH, size)
            yield start, self._lattice(start, stop)
            start = stop

    def best(self, threshold: float | None) -> Found:
        """The best path; or the candidates at the threshold, less those under a likelier one."""
        if threshold is not None:
            spans, probabilities = self.candidates(threshold)
            kept = without_overlaps(spans, probabilities)  # So a lower one only ever adds spans.
            return Found(spans[kept], probabilities[kept])
        return _joined([(start, self._best(lattice)) for start, lattice in self.pieces()])

    def best_spans(self) -> np.ndarray:
        """The best path's, at no cost for their probabilities."""
        paths = ((start, spans_of(lattice.argmax())) for start, lattice in self.pieces())
        return _joined([(start, Found(spans, np.empty(0))) for start, spans in paths]).spans

    def candidates(self, least: float) -> Found:
        return _joined(
            [(start, self._candidates(lattice, least)) for start, lattice in self.pieces()]
        )

    def entropy(self) -> float:
        return sum(
            (float(lattice.entropy(self._temperature).sum()) for _, lattice in self.pieces()), 0.0
        )

    def top_k(self, k: int) -> list[tuple[float, Found]]:
        """For one Doc: the best paths, each after its log-probability."""
        best: list[tuple[float, list[tuple[int, Found]]]] = [(0.0, [])]
        for start, lattice in self.pieces():
            posterior, endings = lattice.posterior(self._temperature), []
            for score, path in lattice.top_k(k, self._temperature)[0]:
                spans = spans_of(path)
                endings.append((score, (start, Found(spans, posterior.probabilities(spans)))))
            joined = ((a + b, [*parts, part]) for (a, parts), (b, part) in product(best, endings))
            best = heapq.nlargest(k, joined, key=lambda path: path[0])
        return [(score, _joined(parts)) for score, parts in best]

    def _best(self, lattice: Lattice) -> Found:
        spans = spans_of(lattice.argmax())
        return Found(
            spans,
            lattice.posterior(self._temperature).probabilities(spans)
            if len(spans)
            else np.empty(0),
        )

    def _candidates(self, lattice: Lattice, least: float) -> Found:
        posterior = lattice.posterior(self._temperature)
        spans = posterior.candidates(least)
        spans = spans[spans[:, 2] != OUTSIDE]
        return Found(spans, posterior.probabilities(spans))

    def _lattice(self, start: int, stop: int) -> Lattice:
        return self._constraints.apply(self._scores.between(start, stop), start, stop)

    def _next_cut(self, start: int, size: int) -> int:
        quarter = _PROBE_LENGTH // 4
        while start + _PROBE_LENGTH < size:
            lattice = self._lattice(start, start + _PROBE_LENGTH)
            segments = lattice.argmax().segments()
            segments = segments[(segments[:, 0] >= quarter) & (segments[:, 0] < 3 * quarter)]
            if len(segments):  # The surest segment's start is the safest cut.
                return start + int(
                    segments[lattice.posterior().probabilities(segments).argmax(), 0]
                )
            start += 2 * quarter
        return size


def spans_of(path: Segmentation) -> np.ndarray:
    segments = path.segments()
    return segments[segments[:, 2] != OUTSIDE]


def _joined(parts: list[tuple[int, Found]]) -> Found:
    if len(parts) == 1:
        return parts[0][1]
    spans = [found.spans + np.array([start, start, 0]) for start, found in parts]
    return Found(
        np.concatenate([np.empty((0, 3), dtype=np.int64), *spans]),
        np.concatenate([np.empty(0), *(found.probabilities for _, found in parts)]),
    )
