"""Softmax-margin training (Gimpel and Smith 2010), for corpora in which spans are rare."""

import math

import numpy as np

from ...lattice import BEGIN, SINGLE

_MISS_WEIGHT = 2.0


class Margins:
    """Handicaps the gold in training, so that it must win by a margin. Label 0 is outside.

    A word in a wrong span gains `scale` * log(words outside / words in spans) / mean span length,
    and one that is wrongly outside gains twice that. Where spans are rare, a model would otherwise
    leave out every one that it is unsure of. Where they are dense or long, a margin only makes
    them too long, and this one vanishes.
    """

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self._n_outside = self._n_inside = self._n_spans = 1

    def __call__(self, is_right: np.ndarray) -> np.ndarray:
        """From the mask of what is known, [N, 4, Y], to scores of that shape."""
        in_span = ~is_right[:, SINGLE, 0]
        self._n_outside += int((~in_span & ~is_right[:, SINGLE, 1:].all(1)).sum())
        self._n_inside += int(in_span.sum())
        self._n_spans += int(is_right[in_span][:, [BEGIN, SINGLE]].sum())
        rarity = max(math.log(self._n_outside / self._n_inside), 0.0)
        margins = ~is_right * np.float32(self.scale * rarity * self._n_spans / self._n_inside)
        margins[:, :, 0] *= _MISS_WEIGHT
        return margins
