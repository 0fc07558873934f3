"""A word's vector from its letters."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from .word_types import WordTypeInput

CHARACTER_ROWS = 509  # a prime, and enough for any one alphabet
_LONGEST = 16
_WINDOW = np.arange(3)


def spelled_out(words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Rows for the characters, end to end with a mark at every edge; and each word's number.

    A long word is read by its two ends, so that no word costs much.
    """
    half = _LONGEST // 2
    words = [w if len(w) <= _LONGEST else w[:half] + w[-half:] for w in words]
    codes = np.frombuffer("\n".join(["", *words, ""]).encode("utf-32-le"), dtype=np.int32)
    return codes % CHARACTER_ROWS, np.fromiter(map(len, words), np.int64, len(words))


class CharacterCNN(nn.Module):
    """Filters of three characters, max-pooled (Ma and Hovy 2016)."""

    def __init__(self, *, character_width: int, filters: int) -> None:
        super().__init__()
        self.embed = nn.Parameter(torch.randn(CHARACTER_ROWS, character_width))
        self.convolve = nn.Linear(3 * character_width, filters)

    def forward(self, words: Sequence[str]) -> Tensor:
        """[words, filters], for words that are not empty."""
        device = self.embed.device
        rows, lengths = spelled_out(words)
        # A window is centred on each character.
        owners = np.arange(len(words)).repeat(lengths)
        lefts = np.arange(len(owners)) + owners
        windows = torch.from_numpy(rows[lefts[:, None] + _WINDOW].ravel()).to(device)
        features = self.convolve(self.embed.index_select(0, windows).view(len(owners), -1))
        sizes = torch.from_numpy(lengths).to(device)
        return torch.segment_reduce(features, "max", lengths=sizes, unsafe=True)


class SpellingInput(WordTypeInput):
    """The CNN alone, as an input."""

    def __init__(self, vector_width: int, *, character_width: int, filters: int) -> None:
        super().__init__()
        self.width = filters
        self.characters = CharacterCNN(character_width=character_width, filters=filters)

    def embed(self, keys: list[int], batch: TokenBatch) -> Tensor:
        return self.characters([batch.spell(key) for key in keys])
