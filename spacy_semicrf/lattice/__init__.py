"""Exact inference over segmentations. Needs torch and Numba, but not spaCy."""

from .lattice import Lattice, Marginals
from .segmentation import BEGIN, END, INSIDE, SINGLE, UNKNOWN, Segmentation

__all__ = ["BEGIN", "END", "INSIDE", "SINGLE", "UNKNOWN", "Lattice", "Marginals", "Segmentation"]
