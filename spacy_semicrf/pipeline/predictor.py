"""What every component can be asked, once it is trained."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence, Sized
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc

from ..models.shim import shim_of
from ..models.tokens import Tokens
from ..nn.encoder import TOKENS_AT_ONCE
from .constraints import Constraints
from .decoder import Decoder, Found

Item = TypeVar("Item", bound=Sized)


class Candidate(NamedTuple):
    """By character offsets, since a word may not fit the Doc's tokens."""

    start_char: int
    end_char: int
    label: str
    text: str
    probability: float


class Reading(NamedTuple):
    """One whole segmentation. The probability of a long Doc's can round to 0; its log cannot."""

    spans: list[Candidate]
    probability: float
    log_probability: float


class SemiCRFPredictor(TrainablePipe):
    """In the lattice, label 0 is outside, and label i is `labels[i - 1]`."""

    cfg: dict[str, Any]
    _threshold: float | None = None
    _units: type[Tokens] = Tokens

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def threshold(self) -> float | None:
        """None for the best segmentation, or the least probability of a predicted span."""
        return self._threshold

    @threshold.setter
    def threshold(self, threshold: float | None) -> None:
        self._threshold = None if threshold is None else self._probability("threshold", threshold)

    def predict(self, docs: Iterable[Doc]) -> list[Found]:
        """For each Doc, rows of start, end and label, and their probabilities."""
        self._require_training()
        return [found for batch in in_batches(docs) for found in self._best(self._tokens(batch))]

    def candidates(self, doc: Doc, min_probability: float = 0.05) -> list[Candidate]:
        """Every span with this probability or more, likeliest first. They may overlap."""
        least = self._probability("min_probability", min_probability)
        tokens, decoder = self._ask(doc)
        (found,) = self._as_candidates(tokens, [decoder.candidates(least)])
        return sorted(found, key=lambda candidate: -candidate.probability)

    def top_k(self, doc: Doc, k: int) -> list[Reading]:
        """The k most probable segmentations, or as many as there are, best first."""
        if k < 1:
            raise ValueError(f"{self.name}: k must be 1 or more, not {k}.")
        tokens, decoder = self._ask(doc)
        scores, paths = zip(*decoder.top_k(k), strict=True)
        readings = zip(self._as_candidates(tokens, paths), scores, strict=True)
        return [Reading(spans, math.exp(score), score) for spans, score in readings]

    def entropy(self, doc: Doc) -> float:
        """Of the distribution over the Doc's segmentations, in nats."""
        return self._ask(doc)[1].entropy()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Any:
        try:
            if "cfg" not in exclude:  # spaCy would pass over a missing one, and lose the labels.
                Path(path, "cfg").stat()
            return super().from_disk(path, exclude=exclude)  # type: ignore[misc]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ValueError(
                f"Cannot load {self.name} from {path}. Copy or train the pipeline again, unless "
                f"this says otherwise: {error}"
            ) from error

    def _tokens(self, docs: Sequence[Doc]) -> Tokens:
        return Tokens(docs)

    def _constraints(self, tokens: Tokens, *, is_repeat: bool) -> Constraints:
        """With `is_repeat`, this component may have annotated the Docs already."""
        constraints = Constraints(self._label_flags("learned", outside=True))
        sentence_starts = tokens.given_starts == 1
        if np.count_nonzero(sentence_starts[1:]):
            constraints.sentence_starts = sentence_starts
            constraints.crossing = self._label_flags("cross_sentences", outside=False)
        return constraints

    def _label_flags(self, key: str, *, outside: bool) -> np.ndarray:
        chosen = set(self.cfg[key])
        return np.array([outside, *(label in chosen for label in self.cfg["labels"])])

    def _decoder(self, tokens: Tokens, *, is_repeat: bool) -> Decoder:
        constraints = self._constraints(tokens, is_repeat=is_repeat)
        return Decoder(self.model.predict(tokens), constraints, self.cfg["temperature"])

    def _best(self, tokens: Tokens) -> list[Found]:
        decoder = self._decoder(tokens, is_repeat=False)
        spans, probabilities = decoder.best(self._threshold)
        spans, by_doc = tokens.place(spans)
        return [Found(spans[rows], probabilities[rows]) for rows in by_doc]

    def _ask(self, doc: Doc) -> tuple[Tokens, Decoder]:
        if not isinstance(doc, Doc):
            raise TypeError(f"{self.name} needs a Doc, not {type(doc).__name__}. Pass nlp(text).")
        self._require_weights()
        tokens = self._tokens([doc])
        return tokens, self._decoder(tokens, is_repeat=True)

    def _as_candidates(self, tokens: Tokens, paths: Iterable[Found]) -> Iterator[list[Candidate]]:
        text, labels, offsets = tokens[0].text, ("", *self.labels), tokens.character_offsets()
        for spans, probabilities in paths:
            columns = (
                offsets[spans[:, 0], 0],
                offsets[spans[:, 1] - 1, 1],
                spans[:, 2],
                probabilities,
            )
            rows = zip(*(column.tolist() for column in columns), strict=True)
            yield [Candidate(a, b, labels[y], text[a:b], p) for a, b, y, p in rows]

    def _probability(self, name: str, value: float) -> float:
        if not 0 < value <= 1:
            raise ValueError(f"{self.name}: {name} must be above 0 and at most 1, not {value}.")
        return value

    def _require_training(self) -> None:
        self._require_weights()
        if not self.cfg["learned"]:
            warnings.warn(
                f"{self.name} has not been trained on any span, so its output means nothing. "
                "Train it with `spacy train` or nlp.update(), on Docs that have spans.",
                stacklevel=3,
            )

    def _require_weights(self) -> None:
        if not shim_of(self.model).is_built:
            raise ValueError(
                f"The component {self.name!r} is untrained: it has no weights. Train it with "
                "`spacy train`, or with nlp.initialize() and nlp.update(); or take a trained one "
                f"with nlp.add_pipe({self.name!r}, source=spacy.load(...))."
            )


def in_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Of TOKENS_AT_ONCE or fewer, but for one that is longer by itself."""
    batch: list[Item] = []
    size = 0
    for item in items:
        if batch and size + len(item) > TOKENS_AT_ONCE:
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += len(item)
    if batch:
        yield batch
