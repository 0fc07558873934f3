"""Reads a Vocab's static vectors."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.strings import get_string_id
from spacy.vectors import Vectors
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch import Tensor


def vector_width(vocab: Vocab) -> int:
    rows, width = vocab.vectors.shape
    return width if rows else 0


def find_rows(vectors: Vectors, words: Sequence[str]) -> np.ndarray:
    """A word that has no row gets that of its lower case, or else -1."""
    find = vectors.key2row.get
    return np.array([find(get_string_id(w), find(get_string_id(w.lower()), -1)) for w in words])


def look_up_vectors(vocab: Vocab, words: Sequence[str]) -> Tensor:
    """Zeros for a word that has none."""
    vectors = vocab.vectors
    if not vector_width(vocab):
        return torch.empty(len(words), 0)
    if not (isinstance(vectors, Vectors) and vectors.mode == "default"):
        return xp2torch(vectors.get_batch(list(words)))
    rows = find_rows(vectors, words)
    found = xp2torch(vectors.data[rows])
    return found * found.new_tensor(rows >= 0)[:, None]
