"""The segmenter's default input."""

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from ..linear import Linear
from .hashed import HashedEmbedding
from .lexicon import Lexicon
from .vectors import static_vectors
from .word_types import WordTypeInput


class CharacterFeatures(nn.Module):
    """A character, the bigram that it starts, and the lexicon of training words, side by side.
    With static vectors, the character's own is projected and added to its embedding."""

    def __init__(
        self,
        vector_width: int,
        *,
        character_width: int,
        bigram_width: int,
        bigram_rows: int,
        bigram_dropout: float,
        lexicon_reach: int,
        lexicon_dropout: float,
    ) -> None:
        super().__init__()
        self.bigram_dropout = bigram_dropout
        self.characters = _Characters(vector_width, character_width)
        self.bigrams = HashedEmbedding(rows=bigram_rows, width=bigram_width, sparse=True)
        self.lexicon = Lexicon(reach=lexicon_reach, dropout=lexicon_dropout)
        self.width = character_width + bigram_width + self.lexicon.width

    def forward(self, batch: TokenBatch) -> Tensor:
        characters = self.characters(batch)
        keys = batch.segment_keys(2)[:, 1]
        kept = torch.rand(len(keys)).numpy() >= self.bigram_dropout if self.training else None
        parts = [characters, self.bigrams(keys, kept), self.lexicon(batch).to(characters)]
        return torch.cat(parts, dim=1)


class _Characters(WordTypeInput):
    _ROWS = 8192

    def __init__(self, vector_width: int, width: int) -> None:
        super().__init__()
        self.vector_width = vector_width
        self.tuned = HashedEmbedding(rows=self._ROWS, width=width)
        self.project = Linear(vector_width, width, bias=False) if vector_width else None

    def forward(self, batch: TokenBatch) -> Tensor:
        return super().forward(batch) if self.vector_width else self.tuned(batch.words)

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        tuned = self.tuned(np.array(keys, dtype=np.uint64))
        assert self.project is not None
        fixed = static_vectors([batch.spell(key) for key in keys], batch, self.vector_width)
        return tuned + self.project(fixed.to(tuned))
