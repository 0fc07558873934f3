"""How every component learns. They differ in where their spans are kept."""

import random
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate
from torch import Tensor

from ..lattice import Lattice, Segmentation
from ..models.semicrf import Scores, corpus_readers, has_listener, has_own_encoder
from ..models.tokens import PASSAGE_LENGTH, Tokens
from ..nn.batch import TokenBatch
from ..nn.encoder import TOKENS_AT_ONCE
from .calibration import fit_temperature
from .constraints import Constraints
from .cutting import cut_example
from .gold import OUTSIDE, Annotation, align, place_spans, to_segmentation, with_gold_sentences
from .lookups import Gazetteers, Updates, add_gazetteers, add_names, add_table
from .predictor import SemiCRFPredictor, in_batches
from .supervision import Supervision, supervise

# The share of training Docs given the reference's sentences. Users' Docs come both ways.
_SHOWN_SENTENCES = 0.5
_TOKENS_TO_CALIBRATE_ON = 60_000


class SemiCRFPipe(SemiCRFPredictor):
    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        scorer: Callable | None,
        threshold: float | None = None,
        complete_labels: Sequence[str] | None = None,
        incorrect_spans_key: str | None = None,
    ) -> None:
        self.vocab, self.model, self.name, self.scorer = vocab, model, name, scorer
        self.threshold = threshold
        self.complete_labels, self.incorrect_spans_key = complete_labels, incorrect_spans_key
        self.cfg = {"labels": [], "learned": [], "cross_sentences": [], "gazetteers": []}
        self.cfg["temperature"] = 1.0
        self._needs_calibration = False
        self._teacher: tuple[Model, np.ndarray] | None = None

    def gold_spans(self, reference: Doc) -> Sequence[Span]:
        raise NotImplementedError

    def _read_gold(self, reference: Doc) -> Annotation:
        raise NotImplementedError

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
        segments: str | Path | None = None,
        segment_updates: Updates = "fixed",
        wrong_segments: int | None = None,
        gazetteers: Gazetteers | None = None,
    ) -> None:
        """Start from new weights. Labels are `labels` if given, else those in the examples."""
        examples = list(get_examples())  # Each call would read the corpus again.
        validate_get_examples(lambda: examples, f"{type(self).__name__}.initialize")
        if segments is not None and wrong_segments is not None:
            raise ValueError(f"{self.name} has one table. Give `segments` or `wrong_segments`.")
        for label in self._labels_in(examples) if labels is None else labels:
            self.add_label(label)
        self.cfg.update(learned=[], cross_sentences=[], temperature=1.0, gazetteers=[])
        self._teacher = None
        self.set_output(len(self.labels) + 1)
        self.model.initialize(X=[example.predicted for example in examples[:10]])
        self._read_corpus(examples)
        if (source := Path(segments) if segments else wrong_segments) is not None:
            corpus = partial(self._gold_batches, examples)
            add_table(self.model, self._units, source, segment_updates, corpus)
        if gazetteers:
            add_gazetteers(self.model, self._units, gazetteers, nlp)
            self.cfg["gazetteers"] = sorted(gazetteers)

    def add_names(self, gazetteer: str, names: Iterable[Doc]) -> None:
        """Add to a list that the model was trained with. No more training is needed."""
        if gazetteer not in self.cfg["gazetteers"]:
            raise ValueError(
                f"{self.name} was trained with the gazetteers {self.cfg['gazetteers']}, and cannot "
                f"weigh {gazetteer!r}. Add the names to one of those, or train with this one."
            )
        add_names(self.model, self._units, names, self.cfg["gazetteers"].index(gazetteer))

    def misaligned_spans(self, example: Example) -> list[Span]:
        """Gold spans with an edge inside one of the predicted Doc's tokens."""
        spans = self.gold_spans(example.reference)
        starts = place_spans(example, spans)[:, 0] if spans else ()
        return [span for span, start in zip(spans, starts, strict=True) if start < 0]

    def _read_corpus(self, examples: list[Example]) -> None:
        misaligned = [span for example in examples for span in self.misaligned_spans(example)]
        if misaligned:
            warnings.warn(
                f"{self.name}: {len(misaligned):,} training spans, such as {misaligned[0].text!r}, "
                "do not fit the pipeline's tokens, and are taken as unknown. "
                "`spacy semicrf check` lists them.",
                stacklevel=2,
            )
        if (readers := corpus_readers(self.model)) and (batches := self._gold_batches(examples)):
            for module in readers:
                module.read_corpus(batches)

    def _gold_batches(self, examples: list[Example]) -> list[TokenBatch]:
        parts = (self._with_gold(part)[0] for part in self._in_parts(self._usable(examples)))
        return [tokens.batch for tokens in parts if tokens.size]

    def _usable(self, examples: Iterable[Example]) -> list[Example]:
        return [eg for eg in examples if set(self._labels_in([eg])) <= set(self.labels)]

    def _labels_in(self, examples: Iterable[Example]) -> list[str]:
        return sorted({span.label_ for eg in examples for span in self.gold_spans(eg.reference)})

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
        set_dropout_rate(self.model, drop)
        # A shared tok2vec has read the whole batch already, and wants one gradient for it.
        for part in (
            [examples] if examples and has_listener(self.model) else self._in_parts(examples)
        ):
            tokens, known = self._with_gold(part, [self._training_input(eg) for eg in part])
            self._note_labels(part, known.gold)
            if self._teacher and tokens.size and known.unannotated.any():
                known = known.completed_by(self._teacher[0].predict(tokens), self._teacher[1])
            if not known.is_empty:
                tokens.batch.gold_mask = known.mask()
            scores, backprop = self.model.begin_update(tokens)
            loss, graph = self._loss(known, scores)
            backprop(graph)
            losses[self.name] += loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        self._needs_calibration = True
        return losses

    def get_loss(  # type: ignore[override]
        self, examples: Iterable[Example], scores: Scores
    ) -> tuple[float, Tensor | None]:
        """Minus the log-probability of all segmentations that agree with what is known:
        as a number, and as what the model's backprop callback takes."""
        return self._loss(self._with_gold(list(examples))[1], scores)

    def _loss(self, known: Supervision, scores: Scores) -> tuple[float, Tensor | None]:
        if known.is_empty:
            return 0.0, None
        possible = self._possible().apply(scores.lattice, 0, scores.tokens.size)
        loss = -possible.log_probability(known.mask(), known.rejected).sum()
        return loss.item(), loss

    def _possible(self) -> Constraints:
        return Constraints(np.ones(len(self.labels) + 1, dtype=bool))

    def _in_parts(self, examples: Iterable[Example]) -> Iterator[list[Example]]:
        """Batches of a bounded size, whatever the Docs' lengths."""
        return in_batches(
            part
            for eg in examples
            for part in (cut_example(eg, PASSAGE_LENGTH) if len(eg) > TOKENS_AT_ONCE else [eg])
        )

    def _training_input(self, example: Example) -> Doc:
        is_shown = has_own_encoder(self.model) and random.random() < _SHOWN_SENTENCES
        return with_gold_sentences(example) if is_shown else example.predicted

    def _gold(self, examples: Sequence[Example], tokens: Tokens) -> Segmentation:
        return to_segmentation(
            (align(eg, self._read_gold(eg.reference)) for eg in examples), tokens
        )

    def _with_gold(
        self, examples: Sequence[Example], docs: Sequence[Doc] | None = None
    ) -> tuple[Tokens, Supervision]:
        tokens = self._tokens(docs or [example.predicted for example in examples])
        known = supervise(
            examples,
            tokens,
            self._gold(examples, tokens),
            self.labels,
            complete_labels=self.complete_labels,
            incorrect_spans_key=self.incorrect_spans_key,
        )
        if tokens.size:
            tokens.batch.gold_lengths = known.gold_lengths()
        return tokens, known

    def _note_labels(self, examples: Sequence[Example], gold: Segmentation) -> None:
        self._note("learned", gold.labels)
        references = Tokens(example.reference for example in examples)
        labels, starts = to_segmentation(map(self._read_gold, references), references)
        self._note("cross_sentences", labels[references.sentence_starts & ~starts])

    def _note(self, key: str, indices: np.ndarray) -> None:
        found = {self.cfg["labels"][i - 1] for i in np.unique(indices[indices > OUTSIDE])}
        self.cfg[key] = sorted(found.union(self.cfg[key]))

    @property
    def _rehearsal_model(self) -> Model | None:
        """`nlp.resume_training()` sets this to a copy of the model."""
        return self._teacher[0] if self._teacher else None

    @_rehearsal_model.setter
    def _rehearsal_model(self, model: Model) -> None:
        # A copied listener would read a tok2vec that goes on changing.
        if self.cfg["learned"] and not has_listener(model):
            self._teacher = model, self._label_flags("learned", outside=False)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """The first evaluation after an update also calibrates, as spaCy has no other call
        that shows a component the dev set."""
        examples = list(examples)
        scores = super().score(examples, complete_labels=self.complete_labels, **kwargs)
        if self._needs_calibration:
            self.calibrate(examples)
        return scores

    def calibrate(self, examples: Sequence[Example]) -> None:
        """Fit the confidences to Examples that were not trained on. No best path changes."""
        self._require_weights()
        usable = self._usable(examples)
        step = sum(map(len, usable)) // _TOKENS_TO_CALIBRATE_ON + 1
        temperature = fit_temperature(self._calibration_cases(usable[::step]))
        self.cfg["temperature"] = temperature or self.cfg["temperature"]
        self._needs_calibration = False

    def _calibration_cases(
        self, examples: Iterable[Example]
    ) -> Iterator[tuple[Lattice, Segmentation, np.ndarray]]:
        n_tokens = 0
        for batch in in_batches(examples):
            tokens, known = self._with_gold(batch)
            allowed = known.mask()
            for start, lattice in self._decoder(tokens, is_repeat=True).pieces():
                piece = slice(start, start + len(lattice.segment))
                yield lattice, Segmentation(*(x[piece] for x in known.gold)), allowed[piece]
                if (n_tokens := n_tokens + len(lattice.segment)) > _TOKENS_TO_CALIBRATE_ON:
                    return
