"""Chunks, in a span group."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.scorer import Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab
from thinc.api import Model

from ..lattice import UNKNOWN
from .base import SemiCRFPipe
from .gold import OUTSIDE, Annotation


class SemiCRFChunker(SemiCRFPipe):
    """Writes `doc.spans[spans_key]`. A reference without that key is unknown throughout."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, spans_key: str, scorer: Callable | None
    ) -> None:
        super().__init__(vocab, model, name, scorer=scorer)
        self.spans_key = spans_key

    def _gold_spans(self, reference: Doc) -> Iterable[Span]:
        return [span for span in reference.spans.get(self.spans_key, ()) if len(span)]

    def _read_gold(self, reference: Doc) -> Annotation:
        labels = np.full(len(reference), OUTSIDE if self.spans_key in reference.spans else UNKNOWN)
        span_ids = np.arange(len(reference))
        for start, end, label in {(s.start, s.end, s.label_) for s in self._gold_spans(reference)}:
            if labels[start:end].any():
                raise ValueError(
                    f"{self.name}: the chunk {reference[start:end].text!r} overlaps another in "
                    f"doc.spans[{self.spans_key!r}] of {reference.text[:60]!r}. Chunks cannot "
                    "overlap: keep one, for instance with spacy.util.filter_spans."
                )
            labels[start:end], span_ids[start:end] = self.cfg["labels"].index(label) + 1, start
        return Annotation(labels, span_ids)

    def set_annotations(self, docs: Iterable[Doc], scores: list[np.ndarray]) -> None:
        labels = self.labels
        for doc, spans in zip(docs, scores, strict=True):
            doc.spans[self.spans_key] = [Span(doc, a, b, labels[y]) for a, b, y in spans.tolist()]

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, spans_key=self.spans_key, **kwargs)


def score_chunks(examples: Iterable[Example], *, spans_key: str, **kwargs: Any) -> dict[str, Any]:
    return Scorer.score_spans(
        examples,
        "chunks",
        getter=lambda doc, _: doc.spans.get(spans_key, ()),
        has_annotation=lambda doc: spans_key in doc.spans,
    )


@registry.scorers("semicrf.chunk_scorer.v1")
def chunk_scorer() -> Callable[..., dict[str, Any]]:
    return score_chunks
