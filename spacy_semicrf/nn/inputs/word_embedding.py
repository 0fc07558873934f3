from zlib import crc32

import numpy as np
import torch
from torch import Tensor

from ..batch import TokenBatch
from .hashed import HashedEmbedding
from .shapes import shape_of
from .vectors import static_vectors
from .word_types import Rarity, WordTypeInput


class WordEmbedding(WordTypeInput):
    """v = fixed(x) joined with tuned(x) (Liu et al. 2020, Eq. 9).

    The paper's fixed vectors tell upper from lower case, and spaCy's often do not. So tuned(x)
    is the sum of the word's embedding and its shape's. With probability `word_dropout`,
    training hides a rare word's own, as it is missing for a word never seen.
    """

    def __init__(
        self, vector_width: int, *, tuned_width: int, rows: int, word_dropout: float
    ) -> None:
        super().__init__()
        self.vector_width, self.width = vector_width, vector_width + tuned_width
        self.word_dropout = word_dropout
        self.tuned = HashedEmbedding(rows=rows, width=tuned_width)
        self._rarity = Rarity()

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        words = [batch.spell(key) for key in keys]
        features = [(crc32(word.encode()), crc32(shape_of(word).encode(), 1)) for word in words]
        kept = np.ones((len(words), 2), dtype=bool)
        if self.training:
            chances = self.word_dropout * self._rarity.update(keys, batch)
            kept[:, 0] = torch.rand(len(words)).numpy() >= chances
        tuned = self.tuned(np.array(features, dtype=np.uint64).ravel(), kept.ravel())
        fixed = static_vectors(words, batch, self.vector_width).to(tuned)
        return torch.cat([fixed, tuned[::2] + tuned[1::2]], dim=1)
