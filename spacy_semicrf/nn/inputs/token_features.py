"""The default input, which needs no vocabulary and no vectors."""

from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from ..dropout import Dropout
from ..linear import Linear
from .characters import CharacterCNN
from .hashed import HashedEmbedding
from .shapes import shape_of
from .vectors import static_vectors
from .word_types import Rarity, WordTypeInput

_FORM, _PREFIX, _SUFFIX, _SHAPE, _CHARACTERS, _VECTOR = range(6)
_FEATURE_DROPOUT = 0.1


class TokenFeatures(WordTypeInput):
    """A word's lower-cased form, prefix, suffix and shape, hashed, a character CNN, and its
    static vector if there are any.

    Training makes rare words look like words never seen, in every occurrence at once.
    With probability `form_dropout` such a word loses its form, and with `word_dropout`
    all but its shape and vector. The model must learn from context what it would memorise.
    """

    def __init__(
        self,
        vector_width: int,
        *,
        width: int,
        rows: int,
        feature_width: int,
        filters: int,
        form_dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        self.width, self.form_dropout, self.word_dropout = width, form_dropout, word_dropout
        self.vector_width = vector_width
        self.features = HashedEmbedding(rows=rows, width=feature_width)
        self.characters = CharacterCNN(character_width=24, filters=filters)
        self.dropout = Dropout()
        self.project = Linear(4 * feature_width + filters + vector_width, width)
        self.normalise = nn.LayerNorm(width)
        self._rarity = Rarity()

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        words = [batch.spell(key) for key in keys]
        features = np.array([key for word in words for key in _features(word)], dtype=np.uint64)
        characters = self.characters(words)
        vectors = static_vectors(words, batch, self.vector_width).to(characters)
        if not self.training:
            hashed = self.features(features).view(len(words), -1)
            return self.normalise(self.project(torch.cat([hashed, characters, vectors], 1)))
        kept = self._draw_kept(keys, batch)
        hashed = self.features(features, kept[:, :_CHARACTERS].ravel()).view(len(words), -1)
        shown = torch.from_numpy(kept[:, _CHARACTERS:]).to(characters)
        joined = torch.cat([hashed, characters * shown[:, :1], vectors * shown[:, 1:]], 1)
        return self.normalise(self.project(self.dropout(joined)))

    def _draw_kept(self, keys: list[int], batch: TokenBatch) -> np.ndarray:
        """[words, 6]: which of each word's features this training step may see."""
        draws = torch.rand(2, len(keys)).numpy() / self._rarity.update(keys, batch)
        kept = torch.rand(len(keys), 6).numpy() >= _FEATURE_DROPOUT
        kept[:, _CHARACTERS] = True
        kept[draws[0] < self.form_dropout, _FORM] = False
        kept[draws[1] < self.word_dropout, :_VECTOR] = np.arange(_VECTOR) == _SHAPE
        return kept


def _features(word: str) -> tuple[int, ...]:
    lower = word.lower()
    return (
        crc32(lower.translate(_DIGITS_AS_ZERO).encode(), _FORM),
        crc32(lower[:3].encode(), _PREFIX),
        crc32(lower[-3:].encode(), _SUFFIX),
        crc32(f"{shape_of(word)} {min(len(word), 5)}".encode(), _SHAPE),
    )


_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
