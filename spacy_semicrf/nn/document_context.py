"""Document context."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from .batch import TokenBatch
from .dropout import Dropout
from .linear import Linear

# spaCy gives words such as "mark" and "meta" consecutive keys, which plain sums would mix up.
_SCATTER = np.uint64(0x9E3779B97F4A7C15)
# Training leaves the layer out unless it would reach this share of the tokens. What it learned
# from a few short texts would be noise on long ones. The head start outweighs the first batches.
_LEAST_SHARE, _HEAD_START = 0.1, 1000
_FREQUENT = 50  # In a small corpus, the most frequent forms can still be rare names.


class _FrequentForms(nn.Module):
    def __init__(self, most: int) -> None:
        super().__init__()
        self.most, self.keys = most, np.empty(0, dtype=np.uint64)

    def read_corpus(self, batches: Sequence[TokenBatch]) -> None:
        forms, counts = np.unique(np.concatenate([b.forms for b in batches]), return_counts=True)
        order = np.argsort(-counts, kind="stable")[: self.most]
        self.keys = forms[order[counts[order] >= _FREQUENT]]

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(self.keys.view(np.int64))

    def set_extra_state(self, state: Tensor) -> None:
        self.keys = state.numpy(force=True).view(np.uint64)


class DocumentContext(nn.Module):
    """h + sigmoid(G [h; m; 1 / n]) * W m, where m is the mean state of the n other
    occurrences of the token's form in its passage, if that has several sentences.

    A surname that is plain from its sentence once is then known in a headline too. The corpus's
    `skipped_forms` most frequent forms need no such help, and would be most of the work.
    """

    def __init__(self, input_width: int, *, passage_dropout: float, skipped_forms: int = 0) -> None:
        super().__init__()
        self.skipped = _FrequentForms(skipped_forms) if skipped_forms else None
        self.width, self.passage_dropout = input_width, passage_dropout
        self.dropout = Dropout()
        self.gate = Linear(2 * input_width + 1, input_width)
        self.project = Linear(input_width, input_width, bias=False)
        nn.init.zeros_(self.project.weight)  # Untrained, it must add nothing.
        self._n_tokens, self._n_reached = _HEAD_START, 0

    def forward(self, states: Tensor, batch: TokenBatch) -> Tensor:
        if self.training:
            self._n_tokens += len(batch)
        if np.count_nonzero(batch.sentence_starts) == np.count_nonzero(batch.passage_starts):
            return states
        passages = batch.passage_starts.cumsum()
        keys = batch.forms + passages.view(np.uint64) * _SCATTER
        _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        in_use = np.bincount(passages, batch.sentence_starts) > 1
        if self.training:  # So that the model holds up on single sentences too.
            in_use &= torch.rand(len(in_use)).numpy() >= self.passage_dropout
        repeated = ((sizes[groups] > 1) & in_use[passages]).nonzero()[0]
        if self.training:
            self._n_reached += len(repeated)
            if self._n_reached < _LEAST_SHARE * self._n_tokens:
                return states
        if self.skipped is not None:
            repeated = repeated[(batch.forms[repeated, None] != self.skipped.keys).all(1)]
        used, groups = np.unique(groups[repeated], return_inverse=True)
        rows, index = (torch.as_tensor(x, device=states.device) for x in (repeated, groups))
        others = torch.as_tensor(sizes[used[groups], None] - 1).to(states)

        # Sums in half precision would lose their later terms.
        states = states.to(self.gate.weight.dtype)
        own = states.index_select(0, rows)
        sums = own.new_zeros(len(used), self.width).index_add_(0, index, own)
        mean = self.dropout(sums.index_select(0, index).sub_(own).div_(others))
        gate = self.gate(torch.cat([self.dropout(own), mean, 1 / others], dim=1)).sigmoid()
        return states.index_add(0, rows, (gate * self.project(mean)).to(states))
