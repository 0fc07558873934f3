"""Named entities, in `doc.ents`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE
from spacy.tokens import Doc, Span

from ..lattice import UNKNOWN
from ..models.tokens import Tokens
from .base import SemiCRFPipe
from .confidence import entity_source, note_entity
from .constraints import Constraints
from .decoder import Found
from .gold import OUTSIDE, Annotation

# spaCy's values for ENT_IOB. A blocked token is a beginning with no type.
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)
_ATTRS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]


class SemiCRFEntityRecognizer(SemiCRFPipe):
    """Blocked tokens stay as they are; so do a Doc's entities, without `overwrite`."""

    def __init__(self, *args: Any, overwrite: bool, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.overwrite = overwrite

    def gold_spans(self, reference: Doc) -> Sequence[Span]:
        return reference.ents

    def _read_gold(self, reference: Doc) -> Annotation:
        iob = reference.to_array(ENT_IOB)
        labels = np.where(iob == _MISSING, UNKNOWN, OUTSIDE)
        for span in reference.ents:
            labels[span.start : span.end] = self.cfg["labels"].index(span.label_) + 1
        return Annotation(labels, (iob != _INSIDE).cumsum())

    def _constraints(self, tokens: Tokens, *, is_repeat: bool) -> Constraints:
        constraints = super()._constraints(tokens, is_repeat=is_repeat)
        taken = self._kept(tokens.read(_ATTRS[:2]))
        if is_repeat:
            for doc, offset in zip(tokens, tokens.doc_offsets, strict=False):
                for span in doc.ents:
                    if entity_source(span) == self.name:
                        taken[offset + span.start : offset + span.end] = False
        if np.count_nonzero(taken):
            constraints.outside = taken[tokens.positions]
            constraints.breaks = tokens.since_previous(taken)
        return constraints

    def _kept(self, values: np.ndarray) -> np.ndarray:
        """From the tokens' ENT_IOB and ENT_TYPE, to those that prediction leaves alone."""
        taken = (values[:, 0] == _BEGIN) | (values[:, 0] == _INSIDE)
        return taken & (values[:, 1] == 0) if self.overwrite else taken

    def set_annotations(self, docs: Iterable[Doc], scores: list[Found]) -> None:
        labels = ("", *self.labels)
        for doc, (spans, probabilities) in zip(docs, scores, strict=True):
            # Through arrays, since `set_ents` takes longer than the whole network.
            values = doc.to_array(_ATTRS)
            values[~self._kept(values)] = _OUTSIDE, 0, 0, 0
            for (start, end, y), score in zip(spans.tolist(), probabilities.tolist(), strict=True):
                values[start:end, :2] = _INSIDE, doc.vocab.strings.add(labels[y])
                values[start, 0] = _BEGIN
                last = doc[end - 1]
                note_entity(doc, doc[start].idx, last.idx + len(last), labels[y], score, self.name)
            doc.from_array(_ATTRS, values)
