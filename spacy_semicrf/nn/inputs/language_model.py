"""Character LSTMs that also learn to be language models (Liu et al. 2018)."""

from collections import Counter
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ..batch import TokenBatch
from ..bilstm import BiLSTM
from ..dropout import Dropout
from ..linear import Linear
from .characters import CHARACTER_ROWS, spelled_out

_CHARACTERS_A_WORD = 6
_RARE_WORD, _NO_WORD = 0, 1
_COUNT_FOR_A_CLASS = 5


class Highway(nn.Module):
    """t * ReLU(H x) + (1 - t) * x, with t = sigmoid(T x)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = Linear(width, 2 * width)

    def forward(self, values: Tensor) -> Tensor:
        gate, changed = self.project(values).to(values).chunk(2, dim=1)
        return torch.lerp(values, changed.relu(), gate.sigmoid())


class CharacterLM(nn.Module):
    """LSTMs read a sentence's characters forwards and backwards. A word's input is their states
    at its two edges, through a highway layer. In training, through two more, the forward state
    predicts the next word and the backward state the previous one.

    The first `classes` words that training meets five times are told apart; others are "rare".
    """

    def __init__(
        self, vector_width: int, *, character_width: int, hidden_width: int, classes: int
    ) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.embed = nn.Embedding(CHARACTER_ROWS, character_width)
        self.lstm = BiLSTM(character_width, hidden_width=hidden_width)
        self.dropout = Dropout()
        self.to_input = Highway(self.width)
        self.to_next, self.to_previous = Highway(hidden_width), Highway(hidden_width)
        self.predict = Linear(hidden_width, classes + 2)
        self._classes: dict[int, int] = {}
        self._counts: Counter[int] = Counter()

    def forward(self, batch: TokenBatch) -> Tensor:
        forwards, backwards = map(self.dropout, self.read(batch))
        inputs = self.to_input(torch.cat([forwards, backwards], dim=1))
        if not self.training:
            return inputs
        return _AlsoMinimise.apply(inputs, self.loss(forwards, backwards, batch))

    def read(self, batch: TokenBatch) -> tuple[Tensor, Tensor]:
        """Each word's forward state at the mark after it, and backward state at the one before."""
        rows, lengths = spelled_out([batch.spell(key) for key in batch.words.tolist()])
        # Two sentences cannot share the mark between them.
        marks_before = (lengths + 1).cumsum() - lengths - 1
        rows = np.insert(rows, marks_before[batch.sentence_starts][1:], rows[0])
        marks_before += batch.sentence_starts.cumsum() - 1
        starts = np.zeros(len(rows), dtype=bool)
        starts[marks_before[batch.sentence_starts]] = True
        characters = self.embed(torch.as_tensor(rows, device=self.embed.weight.device))
        states = self.lstm.read(characters, starts, window_scale=_CHARACTERS_A_WORD)
        forwards, backwards = states.chunk(2, dim=1)
        return forwards[marks_before + lengths + 1], backwards[marks_before]

    def loss(self, forwards: Tensor, backwards: Tensor, batch: TokenBatch) -> Tensor:
        classes, starts = self._classify(batch.forms.tolist()), batch.sentence_starts
        following = np.roll(np.where(starts, _NO_WORD, classes), -1)
        previous = np.where(starts, _NO_WORD, np.roll(classes, 1))
        scores = self.predict(torch.cat([self.to_next(forwards), self.to_previous(backwards)]))
        targets = torch.as_tensor(np.concatenate([following, previous]), device=scores.device)
        return nn.functional.cross_entropy(scores, targets, reduction="sum")

    def _classify(self, forms: list[int]) -> np.ndarray:
        for form in forms:
            if form not in self._classes and len(self._classes) + 2 < self.predict.out_features:
                self._counts[form] += 1
                if self._counts[form] == _COUNT_FOR_A_CLASS:
                    self._classes[form] = len(self._classes) + 2
        return np.array([self._classes.get(form, _RARE_WORD) for form in forms])

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.array(list(self._classes), dtype=np.uint64).view(np.int64))

    def set_extra_state(self, state: Tensor) -> None:
        forms = state.numpy(force=True).view(np.uint64).tolist()
        self._classes = {form: i for i, form in enumerate(forms, start=2)}


class _AlsoMinimise(torch.autograd.Function):
    """Passes `values` on. Whatever loss is later computed from them, `loss` is added to it."""

    @staticmethod
    def forward(ctx: Any, values: Tensor, loss: Tensor) -> Tensor:
        return values.view_as(values)

    @staticmethod
    def backward(ctx: Any, d_values: Tensor) -> tuple[Tensor, Tensor]:
        return d_values, d_values.new_ones(())
