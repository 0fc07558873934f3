"""What a batch of Examples is known to hold, as a mask on the lattice."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.training import Example

from ..lattice import UNKNOWN, Segmentation
from ..models.semicrf import Scores
from ..models.tokens import Tokens
from ..tasks import COMPLETE_LABELS_KEY
from .constraints import Constraints
from .decoder import spans_of
from .gold import OUTSIDE, place_spans


class Supervision(NamedTuple):
    gold: Segmentation
    # [N, Y]: the labels that the token's Doc was not annotated for.
    unannotated: np.ndarray
    rejected: np.ndarray  # rows of start, end and label

    @property
    def is_empty(self) -> bool:
        return bool((self.gold.labels == UNKNOWN).all()) and not len(self.rejected)

    def mask(self) -> np.ndarray:
        allowed = self.gold.mask(self.unannotated.shape[1])
        if self.unannotated.any():
            allowed |= (self.unannotated & (self.gold.labels == OUTSIDE)[:, None])[:, None]
        return allowed

    def gold_lengths(self) -> np.ndarray:
        spans, lengths = spans_of(self.gold), np.zeros(len(self.gold.labels), dtype=np.int64)
        spans = spans[spans[:, 2] != UNKNOWN]
        lengths[spans[:, 0]] = spans[:, 1] - spans[:, 0]
        return lengths

    def completed_by(self, teacher: Scores, learned: np.ndarray) -> "Supervision":
        """An earlier model annotates the labels that it has `learned` and the Docs lack."""
        taught = np.zeros_like(self.unannotated)
        taught[:, : len(learned)] = self.unannotated[:, : len(learned)] & learned
        allowed = np.ones((len(taught), 4, len(learned)), dtype=bool)
        is_free = self.gold.labels == OUTSIDE
        allowed[:, :, 1:] = (taught[:, 1 : len(learned)] & is_free[:, None])[:, None]
        lattice = Constraints(np.ones_like(learned)).apply(teacher.lattice, 0, len(taught))
        lattice = lattice.shifted(self.rejected[self.rejected[:, 2] < len(learned)], -np.inf)
        labels, starts = lattice.restrict(allowed).argmax()
        gold = Segmentation(
            np.where(is_free, labels, self.gold.labels), np.where(is_free, starts, self.gold.starts)
        )
        return self._replace(gold=gold, unannotated=self.unannotated & ~taught)


def supervise(
    examples: Sequence[Example],
    tokens: Tokens,
    gold: Segmentation,
    labels: Sequence[str],
    *,
    complete_labels: Sequence[str] | None,
    incorrect_spans_key: str | None,
) -> Supervision:
    unannotated = np.zeros((len(examples), len(labels) + 1), dtype=bool)
    rejected: set[tuple[int, ...]] = set()
    for i, example in enumerate(examples):
        complete = example.reference.user_data.get(COMPLETE_LABELS_KEY, complete_labels)
        if complete is not None:
            has_spans = (gold.labels[slice(*tokens.offsets[i : i + 2])] > OUTSIDE).any()
            is_foreign = has_spans and not set(complete) & set(labels)
            if isinstance(complete, str) or (is_foreign and complete is complete_labels):
                raise ValueError(
                    f"The Doc {example.reference.text[:60]!r} is said to be complete for "
                    f"{complete!r}. Give a list with at least one of the labels {list(labels)}."
                )
            if not is_foreign:  # Or the Doc's list is about another component's spans.
                unannotated[i, 1:] = [label not in complete for label in labels]
        spans = [
            s for s in example.reference.spans.get(incorrect_spans_key, ()) if s.label_ in labels
        ]
        if spans:
            offset = int(tokens.offsets[i])
            rejected.update(
                (offset + start, offset + end, labels.index(span.label_) + 1)
                for span, (start, end) in zip(
                    spans, place_spans(example, spans).tolist(), strict=True
                )
                if start >= 0
            )
    if rejected:  # A span that was both accepted and rejected counts as accepted.
        rejected -= set(map(tuple, gold.segments().tolist()))
    rows = np.array(sorted(rejected), dtype=np.int64).reshape(-1, 3)
    return Supervision(gold, unannotated.repeat(tokens.lengths, axis=0), rows)
