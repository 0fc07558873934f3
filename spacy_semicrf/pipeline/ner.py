"""Named entities, in `doc.ents`."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE
from spacy.tokens import Doc, Span

from ..lattice import UNKNOWN
from ..models.tokens import Tokens
from .base import SemiCRFPipe
from .gold import OUTSIDE, Annotation

# spaCy's values for ENT_IOB. A blocked token is a beginning with no type.
_MISSING, _INSIDE, _OUTSIDE, _BEGIN = range(4)
_ATTRS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]


class SemiCRFEntityRecognizer(SemiCRFPipe):
    """Entities and blocked tokens that a Doc already has stay as they are."""

    def _gold_spans(self, reference: Doc) -> Iterable[Span]:
        return reference.ents

    def _read_gold(self, reference: Doc) -> Annotation:
        iob = reference.to_array(ENT_IOB)
        labels = np.where(iob == _MISSING, UNKNOWN, OUTSIDE)
        for span in reference.ents:
            labels[span.start : span.end] = self.cfg["labels"].index(span.label_) + 1
        return Annotation(labels, (iob != _INSIDE).cumsum())

    def _taken(self, tokens: Tokens) -> np.ndarray:
        iob = tokens.read([ENT_IOB])
        return (iob == _BEGIN) | (iob == _INSIDE)

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        labels = self.labels
        for doc, spans in zip(docs, scores, strict=True):
            # Through arrays, since `set_ents` takes longer than the whole network.
            values = doc.to_array(_ATTRS)
            iob = values[:, 0]
            iob[iob == _MISSING] = _OUTSIDE
            for start, end, label in spans.tolist():
                # The ids of an entity that was removed would otherwise come back.
                values[start:end] = _INSIDE, doc.vocab.strings.add(labels[label]), 0, 0
                iob[start] = _BEGIN
            doc.from_array(_ATTRS, values)
