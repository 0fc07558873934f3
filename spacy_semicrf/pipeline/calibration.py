"""Fits the temperature at which the predicted spans' probabilities are true."""

from collections.abc import Iterable

import numpy as np

from ..lattice import UNKNOWN, Lattice, Segmentation
from .decoder import spans_of

_TEMPERATURES = (0.5, 8.0)


def fit_temperature(cases: Iterable[tuple[Lattice, Segmentation, np.ndarray]]) -> float | None:
    """From lattices, their gold and its mask. None if no predicted span can be judged."""
    from scipy.optimize import minimize_scalar  # It takes longer than loading a pipeline.

    judged, outcomes = [], []
    for lattice, gold, allowed in cases:
        spans = spans_of(lattice.argmax())
        wanted = set(map(tuple, gold.segments().tolist()))
        is_right = np.array([tuple(span) in wanted for span in spans.tolist()], dtype=bool)
        # A span that is not in the gold is wrong only if the gold rules it out.
        is_open = (allowed.all(1) | (gold.labels == UNKNOWN)[:, None])[spans[:, 0], spans[:, 2]]
        judged.append((lattice, spans[is_right | ~is_open]))
        outcomes.extend(is_right[is_right | ~is_open])
    if not outcomes:
        return None
    # Platt's targets, so that a small sample with no mistake does not give certainty.
    n_right = sum(outcomes)
    targets = np.where(outcomes, (n_right + 1) / (n_right + 2), 1 / (len(outcomes) - n_right + 2))

    def log_loss(log_temperature: float) -> float:
        temperature = float(np.exp(log_temperature))
        parts = [lattice.posterior(temperature).probabilities(x) for lattice, x in judged]
        found = np.concatenate(parts).clip(1e-6, 1 - 1e-6)
        return -float(targets @ np.log(found) + (1 - targets) @ np.log1p(-found))

    best = minimize_scalar(log_loss, bounds=np.log(_TEMPERATURES), options={"xatol": 0.02})
    return round(float(np.exp(best.x)), 3)
