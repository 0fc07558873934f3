"""Exact inference over segmentations. Needs torch and Numba, but not spaCy."""

from .lattice import Lattice, Marginals
from .posterior import Posterior
from .segmentation import BEGIN, END, INSIDE, SINGLE, UNKNOWN, Segmentation
from .variants import JointLattice, LocalLattice

__all__ = [
    "BEGIN",
    "END",
    "INSIDE",
    "SINGLE",
    "UNKNOWN",
    "JointLattice",
    "Lattice",
    "LocalLattice",
    "Marginals",
    "Posterior",
    "Segmentation",
]
