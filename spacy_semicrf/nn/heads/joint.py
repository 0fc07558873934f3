from collections.abc import Callable, Sequence
from typing import cast

from torch import Tensor, nn

from ...lattice import JointLattice, Lattice
from ..batch import TokenBatch
from .base import Head


class JointHead(Head):
    """Two heads on the same states, trained together (Ye and Ling 2018). `decode` names those
    that take part in prediction."""

    def __init__(
        self,
        input_width: int,
        n_labels: int,
        *,
        words: Callable[[int, int], nn.Module],
        segments: Callable[[int, int], nn.Module],
        decode: Sequence[str],
    ) -> None:
        super().__init__()
        heads = {"words": words(input_width, n_labels), "segments": segments(input_width, n_labels)}
        if not decode or not set(decode) <= set(heads):
            raise ValueError(f'decode must list "words", "segments" or both, not {decode}.')
        self.heads, self.decode = nn.ModuleDict(heads), decode
        self.reach = self.segment_head().reach

    def segment_head(self) -> Head:
        return cast(Head, self.heads["segments"])

    def lattice(self, states: Tensor, batch: TokenBatch) -> Lattice:
        lattices = {name: head(states, batch) for name, head in self.heads.items()}
        decoded = [lattices[name] for name in self.decode]
        return JointLattice(list(lattices.values()), decoded, batch.sentence_starts)
