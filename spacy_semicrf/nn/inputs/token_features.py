"""The default input, which needs no vocabulary and no vectors."""

from itertools import groupby
from zlib import crc32

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from ..dropout import Dropout
from ..linear import Linear
from .characters import CharacterCNN
from .hashed import HashedEmbedding
from .word_types import WordTypeInput

_FORM, _PREFIX, _SUFFIX, _SHAPE, _CHARACTERS = range(5)
_RARE = 1 / 2000  # A word with this share of all tokens is dropped half as often as a new one.
_FEATURE_DROPOUT = 0.1
_COUNTERS = 1 << 16


class TokenFeatures(WordTypeInput):
    """A word's lower-cased form, prefix, suffix and shape, hashed, and a character CNN.

    Training makes rare words look like words never seen, in every occurrence at once.
    With probability `form_dropout` such a word loses its form, and with `word_dropout`
    all but its shape. The model then has to learn from context what it would memorise.
    """

    def __init__(
        self,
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
        self.features = HashedEmbedding(rows=rows, width=feature_width)
        self.characters = CharacterCNN(character_width=24, filters=filters)
        self.dropout = Dropout()
        self.project = Linear(4 * feature_width + filters, width)
        self.normalise = nn.LayerNorm(width)
        self._counts = np.zeros(_COUNTERS)

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        words = [batch.spell(key) for key in keys]
        features = np.array([key for word in words for key in _features(word)], dtype=np.uint64)
        characters = self.characters(words)
        if not self.training:
            joined = torch.cat([self.features(features).view(len(words), -1), characters], 1)
        else:
            kept = self._draw_kept(keys, batch)
            hashed = self.features(features, kept[:, :_CHARACTERS].ravel()).view(len(words), -1)
            characters = characters * torch.from_numpy(kept[:, _CHARACTERS:]).to(characters)
            joined = self.dropout(torch.cat([hashed, characters], 1))
        return self.normalise(self.project(joined))

    def _draw_kept(self, keys: list[int], batch: TokenBatch) -> np.ndarray:
        """[words, 5]: which of each word's features this training step may see."""
        counters = batch.forms % _COUNTERS
        np.add.at(self._counts, counters, 1)
        counter_of = dict(zip(batch.words.tolist(), counters.tolist(), strict=True))
        shares = self._counts[[counter_of[key] for key in keys]] / self._counts.sum()
        draws = torch.rand(2, len(keys)).numpy() * (1 + shares / _RARE)
        kept = torch.rand(len(keys), 5).numpy() >= _FEATURE_DROPOUT
        kept[:, _CHARACTERS] = True
        kept[draws[0] < self.form_dropout, _FORM] = False
        kept[draws[1] < self.word_dropout] = np.arange(5) == _SHAPE
        return kept


def _features(word: str) -> tuple[int, ...]:
    lower = word.lower()
    shape = "".join([kind for kind, _ in groupby(word.translate(_CHARACTER_KINDS))])
    return (
        crc32(lower.translate(_DIGITS_AS_ZERO).encode(), _FORM),
        crc32(lower[:3].encode(), _PREFIX),
        crc32(lower[-3:].encode(), _SUFFIX),
        crc32(f"{shape} {min(len(word), 5)}".encode(), _SHAPE),
    )


class _CharacterKinds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        if character.isalpha():
            self[code] = "X" if character.isupper() else "x"
        else:
            self[code] = "0" if character.isdigit() else character
        return self[code]


_CHARACTER_KINDS = _CharacterKinds()
_DIGITS_AS_ZERO = str.maketrans("123456789", "0" * 9)
