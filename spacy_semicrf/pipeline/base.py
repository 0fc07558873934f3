"""What every semi-CRF component does. They differ in where their spans are kept."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from torch import Tensor

from ..lattice import END, INSIDE, SINGLE, UNKNOWN, Segmentation
from ..models.semicrf import Scores
from ..models.shim import shim_of
from ..models.tokens import Tokens
from ..nn.encoder import TOKENS_AT_ONCE
from .gold import OUTSIDE, Annotation, align, to_segmentation, with_gold_sentences

# The share of training Docs given the reference's sentences. Users' Docs come both ways.
_SHOWN_SENTENCES = 0.5


class SemiCRFPipe(TrainablePipe):
    """In the lattice, label 0 is outside, and label i is `labels[i - 1]`."""

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, scorer: Callable | None = None
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.cfg: dict[str, Any] = {"labels": [], "learned": [], "cross_sentences": []}

    def _gold_spans(self, reference: Doc) -> Iterable[Span]:
        raise NotImplementedError

    def _read_gold(self, reference: Doc) -> Annotation:
        raise NotImplementedError

    def _taken(self, tokens: Tokens) -> np.ndarray:
        """Over all tokens, whitespace included: those that predicted spans must leave alone."""
        return np.zeros(tokens.doc_offsets[-1], dtype=bool)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """A new label is not predicted until the model has been trained on it."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"{self.name}: a label must be a non-empty string, not {label!r}.")
        if label in self.cfg["labels"]:
            return 0
        self.cfg["labels"].append(label)
        self.vocab.strings.add(label)
        self.set_output(len(self.labels) + 1)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Start from new weights. Labels are `labels` if given, else those in the examples."""
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        for label in self._labels_in(get_examples()) if labels is None else labels:
            self.add_label(label)
        self.cfg.update(learned=[], cross_sentences=[])
        self.set_output(len(self.labels) + 1)
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])

    def _labels_in(self, examples: Iterable[Example]) -> list[str]:
        return sorted({span.label_ for eg in examples for span in self._gold_spans(eg.reference)})

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        self._require_weights()
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        for label in self._labels_in(examples):
            self.add_label(label)
        docs = [example.predicted for example in examples]
        if self.model.get_ref("tok2vec").attrs.get("reads_sentences"):
            docs = [
                with_gold_sentences(eg) if random.random() < _SHOWN_SENTENCES else eg.x
                for eg in examples
            ]
        set_dropout_rate(self.model, drop)
        scores, backprop = self.model.begin_update(docs)
        loss, graph = self.get_loss(examples, scores)
        backprop(graph)
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: Scores
    ) -> tuple[float, Tensor | None]:
        """Minus the log-probability of all segmentations that agree with what is known:
        as a number, and as what the model's backprop callback takes."""
        tokens, lattice = scores
        if lattice is None:
            return 0.0, None
        examples = list(examples)
        annotations = [self._read_gold(example.reference) for example in examples]
        gold = to_segmentation(map(align, examples, annotations), tokens)
        if (gold.labels == UNKNOWN).all():
            return 0.0, None
        self._note_labels("learned", gold.labels)
        references = Tokens(example.reference for example in examples)
        labels, starts = to_segmentation(annotations, references)
        self._note_labels("cross_sentences", labels[references.sentence_starts & ~starts])
        possible = lattice.restrict(self._possible(tokens.size))
        loss = -possible.log_probability(gold.mask(len(self.labels) + 1)).sum()
        return loss.item(), loss

    def _note_labels(self, key: str, indices: np.ndarray) -> None:
        found = {self.cfg["labels"][i - 1] for i in np.unique(indices[indices > OUTSIDE])}
        self.cfg[key] = sorted(found.union(self.cfg[key]))

    def _possible(self, n_tokens: int) -> np.ndarray:
        allowed = np.ones((n_tokens, 4, len(self.labels) + 1), dtype=bool)
        allowed[:, :SINGLE, OUTSIDE] = False
        return allowed

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        """For each Doc, [spans, 3]: start token, end token, and index into `labels`."""
        self._require_weights()
        if not self.cfg["learned"]:
            warnings.warn(
                f"{self.name} has not been trained on any span, so it predicts none. "
                "Train it with `spacy train` or nlp.update(), on Docs that have spans.",
                stacklevel=2,
            )
        return [spans for batch in _batch_by_tokens(docs) for spans in self._decode(batch)]

    def _decode(self, docs: list[Doc]) -> list[np.ndarray]:
        tokens, lattice = self.model.predict(docs)
        if lattice is None:
            return [np.empty((0, 3), dtype=np.int64) for _ in docs]
        return _spans_by_doc(lattice.restrict(self._constraints(tokens)).argmax(), tokens)

    def _constraints(self, tokens: Tokens) -> np.ndarray:
        """Only ever forbids spans, so some segmentation is always left."""
        allowed = self._possible(tokens.size)
        labels, crossing = self.cfg["labels"], self.cfg["cross_sentences"]
        if len(self.cfg["learned"]) < len(labels):
            allowed[:, :, 1:] &= np.isin(labels, self.cfg["learned"])
        sentence_starts = tokens.given_starts == 1
        if np.count_nonzero(sentence_starts[1:]):
            crosses = np.array([False] + [label in crossing for label in labels])
            allowed[sentence_starts, INSIDE : END + 1] &= crosses
        taken = self._taken(tokens)
        if np.count_nonzero(taken):
            allowed[taken[tokens.positions], :, 1:] = False
            allowed[tokens.since_previous(taken), INSIDE : END + 1] = False
        return allowed

    def _require_weights(self) -> None:
        if not shim_of(self.model).is_built:
            raise ValueError(
                f"The component {self.name!r} is untrained: it has no weights. Train it with "
                "`spacy train`, or with nlp.initialize() and nlp.update(); or take a trained one "
                f"with nlp.add_pipe({self.name!r}, source=spacy.load(...))."
            )


def _batch_by_tokens(docs: Iterable[Doc]) -> Iterator[list[Doc]]:
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and size + len(doc) > TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
    if batch:
        yield batch


def _spans_by_doc(segmentation: Segmentation, tokens: Tokens) -> list[np.ndarray]:
    spans = segmentation.segments()
    spans = spans[spans[:, 2] != OUTSIDE] - (0, 1, 1)
    bounds = spans[:, 0].searchsorted(tokens.offsets).tolist()
    spans[:, :2] = tokens.positions[spans[:, :2]] + (0, 1)
    return [
        spans[start:stop] - (offset, offset, 0)
        for start, stop, offset in zip(
            bounds, bounds[1:], tokens.doc_offsets.tolist(), strict=False
        )
    ]
