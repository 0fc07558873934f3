"""Chunks, in a span group."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..lattice import UNKNOWN
from .base import SemiCRFPipe
from .confidence import set_group
from .decoder import Found
from .gold import OUTSIDE, Annotation


class SemiCRFChunker(SemiCRFPipe):
    """Writes `doc.spans[spans_key]`. A reference without that key is unknown throughout."""

    def __init__(self, *args: Any, spans_key: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.spans_key = spans_key

    def gold_spans(self, reference: Doc) -> Sequence[Span]:
        return [span for span in reference.spans.get(self.spans_key, ()) if len(span)]

    def _read_gold(self, reference: Doc) -> Annotation:
        labels = np.full(len(reference), OUTSIDE if self.spans_key in reference.spans else UNKNOWN)
        span_ids = np.arange(len(reference))
        for start, end, label in {(s.start, s.end, s.label_) for s in self.gold_spans(reference)}:
            if labels[start:end].any():
                raise ValueError(
                    f"{self.name}: the chunk {reference[start:end].text!r} overlaps another in "
                    f"doc.spans[{self.spans_key!r}] of {reference.text[:60]!r}. Chunks cannot "
                    "overlap: keep one, for instance with spacy.util.filter_spans."
                )
            labels[start:end], span_ids[start:end] = self.cfg["labels"].index(label) + 1, start
        return Annotation(labels, span_ids)

    def set_annotations(self, docs: Iterable[Doc], scores: list[Found]) -> None:
        labels = ("", *self.labels)
        for doc, (spans, probabilities) in zip(docs, scores, strict=True):
            chunks = [Span(doc, start, end, labels[y]) for start, end, y in spans.tolist()]
            set_group(doc, self.spans_key, chunks, probabilities, self.name)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, spans_key=self.spans_key, **kwargs)
