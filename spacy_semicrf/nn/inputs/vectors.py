"""Static vectors, which training never changes."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..batch import TokenBatch

_ROOT_MEAN_SQUARE = 0.5


def static_vectors(words: Sequence[str], batch: TokenBatch, width: int) -> Tensor:
    """[words, width], each at one length, so that vectors of any make suit the same settings."""
    if not width:
        return torch.empty(len(words), 0)
    vectors = batch.vectors(words) if batch.vectors else torch.empty(0, 0)
    if vectors.shape[1] != width:
        raise ValueError(
            f"The model was trained with static vectors of width {width}, and the Doc's vocab has "
            f"{f'width {vectors.shape[1]}' if vectors.shape[1] else 'none'}. Run it in a pipeline "
            "that has the vectors that it was trained with."
        )
    return nn.functional.normalize(vectors) * (_ROOT_MEAN_SQUARE * width**0.5)
