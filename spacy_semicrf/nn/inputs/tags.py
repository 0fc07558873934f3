import numpy as np
from torch import Tensor, nn

from ..batch import TokenBatch
from .hashed import HashedEmbedding

_ROWS = 2048


class TagEmbedding(nn.Module):
    """Each token's part of speech (Liu et al. 2020, section IV-C)."""

    def __init__(self, vector_width: int, *, width: int) -> None:
        super().__init__()
        self.width = width
        self.tags = HashedEmbedding(rows=_ROWS, width=width)

    def forward(self, batch: TokenBatch) -> Tensor:
        tags = np.zeros(len(batch), dtype=np.uint64) if batch.tags is None else batch.tags
        if not tags.all():
            raise ValueError(
                "The model reads part-of-speech tags, and the token "
                f"{batch.spell(int(batch.words[tags.argmin()]))!r} has none. Set token.tag_ on "
                "every token, or put a tagger before it in the pipeline. To train on a corpus's "
                "own tags, or without any, see `spacy semicrf init --pos`."
            )
        return self.tags(tags)
