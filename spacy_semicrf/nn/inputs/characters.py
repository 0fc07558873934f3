"""A word's vector from its letters."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

_ROWS = 509  # a prime, and enough for any one alphabet
_LONGEST = 16
_WINDOW = np.arange(3)


class CharacterCNN(nn.Module):
    """Filters of three characters, max-pooled (Ma and Hovy 2016).

    A long word is read by its two ends, so that no word costs much.
    """

    def __init__(self, *, character_width: int, filters: int) -> None:
        super().__init__()
        self.embed = nn.Parameter(torch.randn(_ROWS, character_width))
        self.convolve = nn.Linear(3 * character_width, filters)

    def forward(self, words: Sequence[str]) -> Tensor:
        """[words, filters], for words that are not empty."""
        half, device = _LONGEST // 2, self.embed.device
        words = [w if len(w) <= _LONGEST else w[:half] + w[-half:] for w in words]
        # End to end, with a mark at every edge: a window is centred on each character.
        codes = np.frombuffer("\n".join(["", *words, ""]).encode("utf-32-le"), dtype=np.int32)
        owners = np.arange(len(words)).repeat([len(word) for word in words])
        lefts = np.arange(len(owners)) + owners
        windows = torch.from_numpy(codes[lefts[:, None] + _WINDOW].ravel() % _ROWS).to(device)
        features = self.convolve(self.embed.index_select(0, windows).view(len(owners), -1))
        lengths = torch.from_numpy(np.bincount(owners)).to(device)
        return torch.segment_reduce(features, "max", lengths=lengths, unsafe=True)
