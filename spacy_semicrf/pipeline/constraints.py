"""What a prediction must respect, as masks on the lattice."""

from dataclasses import dataclass

import numpy as np

from ..lattice import BEGIN, END, INSIDE, SINGLE, Lattice
from .gold import OUTSIDE


@dataclass
class Constraints:
    """`labels` and `crossing` have an entry for each label, and the others for each token.

    Some segmentation is always left, if no token is both in `breaks` and in `joins`.
    """

    labels: np.ndarray  # may be predicted
    sentence_starts: np.ndarray | None = None
    crossing: np.ndarray | None = None  # may cross a sentence start
    outside: np.ndarray | None = None  # is in no span
    breaks: np.ndarray | None = None  # starts a segment
    joins: np.ndarray | None = None  # starts none
    favoured: np.ndarray | None = None  # sorted rows of start, end and label
    bonus: float = 0.0  # is added to the score of each of those

    def apply(self, lattice: Lattice, start: int, stop: int) -> Lattice:
        """To the lattice over these tokens."""
        window = slice(start, stop)
        allowed = np.empty((stop - start, 4, len(self.labels)), dtype=bool)
        allowed[:] = self.labels
        allowed[:, :SINGLE, OUTSIDE] = False
        if self.sentence_starts is not None:
            allowed[self.sentence_starts[window], INSIDE : END + 1] &= self.crossing
        if self.outside is not None:
            allowed[self.outside[window], :, OUTSIDE + 1 :] = False
        if self.breaks is not None:
            allowed[self.breaks[window], INSIDE : END + 1] = False
        if self.joins is not None:
            joined = self.joins[start + 1 : stop].nonzero()[0] + 1
            allowed[joined, BEGIN] = allowed[joined, SINGLE] = False
        if self.favoured is not None:
            spans = self.favoured[slice(*self.favoured[:, 0].searchsorted([start, stop]))]
            lattice = lattice.shifted(spans[spans[:, 1] <= stop] - (start, start, 0), self.bonus)
        return lattice.restrict(allowed)
