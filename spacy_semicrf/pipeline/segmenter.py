"""Words, in a script that does not mark them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..corpus.word_lists import read_word_list
from ..lattice import UNKNOWN, Segmentation
from ..models.characters import Characters
from ..models.semicrf import has_listener, has_transformer_listener
from .base import SemiCRFPipe
from .confidence import set_group
from .constraints import Constraints
from .decoder import Found
from .dictionary import Dictionary, with_entries, without_entries
from .gold import refuse_other_text
from .lookups import Gazetteers, Updates
from .predictor import in_batches
from .word_docs import annotated_edges, carry_over, doc_of_words, mark_sentences
from .word_rules import boundaries
from .word_scores import word_offsets

WORD = "WORD"
_WORD_INDEX = 1
Words = Iterable[str] | Path


class SemiCRFSegmenter(SemiCRFPipe):
    """Reads a Doc's text, never its tokens. Its spans are offsets of characters."""

    _units = Characters

    def __init__(
        self,
        *args: Any,
        spans_key: str,
        retokenize: bool,
        sentences: bool,
        preference: float,
        **settings: Any,
    ) -> None:
        super().__init__(*args, **settings)
        self.spans_key, self.retokenize = spans_key, retokenize
        self.sentences, self.preference = sentences, preference
        # Each a string with a word a line, which takes a fraction of a list's memory.
        self.cfg.update(training_words="", forced_words="", preferred_words="")
        self._dictionaries: dict[str, tuple[str, Dictionary]] = {}
        super().add_label(WORD)

    @SemiCRFPipe.threshold.setter  # type: ignore[attr-defined,untyped-decorator]
    def threshold(self, threshold: float | None) -> None:
        if threshold is not None:
            raise ValueError(f"{self.name} has no threshold, as every character is in some word.")

    def add_label(self, label: str) -> int:
        if label != WORD:
            raise ValueError(f"{self.name} has the one label {WORD}, and cannot add {label!r}.")
        return 0

    def add_words(self, words: Words, *, forced: bool) -> None:
        """Add a list of words, or the Path of a file of them, to a user dictionary."""
        key = "forced_words" if forced else "preferred_words"
        entries = read_word_list(words) if isinstance(words, Path) else words
        self.cfg[key] = with_entries(self.cfg[key], entries)

    def initialize(  # type: ignore[override]
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        segments: str | Path | None = None,
        segment_updates: Updates = "fixed",
        wrong_segments: int | None = None,
        gazetteers: Gazetteers | None = None,
        forced_words: list[str] | str | Path | None = None,
        preferred_words: list[str] | str | Path | None = None,
    ) -> None:
        """A dictionary is a list of words, or the name of a file."""
        for words, forced in ((forced_words, True), (preferred_words, False)):
            if words is not None:
                self.add_words(Path(words) if isinstance(words, str) else words, forced=forced)
        super().initialize(
            get_examples,
            nlp=nlp,
            segments=segments,
            segment_updates=segment_updates,
            wrong_segments=wrong_segments,
            gazetteers=gazetteers,
        )

    def gold_spans(self, reference: Doc) -> Sequence[Span]:
        offsets = word_offsets(reference, self.spans_key).tolist()
        return [reference.char_span(start, end, WORD) for start, end in offsets]

    def misaligned_spans(self, example: Example) -> list[Span]:
        return []

    def _labels_in(self, examples: Iterable[Example]) -> list[str]:
        return [WORD]

    def _read_corpus(self, examples: list[Example]) -> None:
        words = set()
        for example in examples:
            text, offsets = example.reference.text, word_offsets(example.reference, self.spans_key)
            words.update([text[start:end] for start, end in offsets.tolist()])
        self.cfg["training_words"] = "\n".join(sorted(words))
        self._dictionaries.clear()
        super()._read_corpus(examples)

    def _tokens(self, docs: Sequence[Doc]) -> Characters:
        return Characters.of_docs(docs, self.vocab)

    def _training_input(self, example: Example) -> Doc:
        return example.predicted

    def _gold(self, examples: Sequence[Example], tokens: Any) -> Segmentation:
        references = Characters([example.reference.text for example in examples], self.vocab)
        labels = np.zeros(len(references.described) + 1, dtype=np.int64)
        starts = np.zeros(len(labels), dtype=bool)
        for i, example in enumerate(examples):
            if references.texts[i] != tokens.texts[i] and (
                _visible(references.texts[i]) != _visible(tokens.texts[i])
            ):
                refuse_other_text(example)
            words = word_offsets(example.reference, self.spans_key) + references.doc_offsets[i]
            starts[words] = True
            np.add.at(labels, words, np.tile([1, -1], (len(words), 1)))
        is_known = labels.cumsum()[references.positions] == 1
        starts = references.since_previous(starts) | references.doc_starts | ~is_known
        return Segmentation(np.where(is_known, _WORD_INDEX, UNKNOWN), starts)

    def _note_labels(self, examples: Sequence[Example], gold: Segmentation) -> None:
        self._note("learned", gold.labels)

    def _possible(self) -> Constraints:
        return Constraints(np.array([False, True]))

    def _constraints(self, tokens: Any, *, is_repeat: bool) -> Constraints:
        """Training has none, so whitespace shows it nothing."""
        edges = annotated_edges(tokens, skipped_key=self.spans_key)
        forced, preferred = map(self._dictionary, ("forced_words", "preferred_words"))
        constraints = self._possible()
        constraints.breaks, constraints.joins = boundaries(tokens, edges, forced, self.sentences)
        if preferred:
            found = tokens.positions.searchsorted(preferred.matches(tokens))
            found = found[found[:, 1] - found[:, 0] > 1]
            constraints.favoured = np.column_stack([found, np.full(len(found), _WORD_INDEX)])
            constraints.bonus = self.preference
        return constraints

    def _dictionary(self, key: str) -> Dictionary | None:
        entries, built = self.cfg[key], self._dictionaries.get(key)
        if entries and (built is None or built[0] is not entries):
            # Of the words that it was trained on, the model knows better than any list.
            known = self.cfg["training_words"] if key == "preferred_words" else ""
            built = self._dictionaries[key] = entries, Dictionary(without_entries(entries, known))
        return built[1] if entries and built else None

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """With `retokenize`, these are new Docs: spaCy's merging takes far longer."""
        for docs in minibatch(stream, size=batch_size):
            try:
                self._require_training()
                done = [new for batch in in_batches(docs) for new in self._annotate(batch)]
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from done

    def tokenize(self, texts: Iterable[str], vocab: Vocab) -> Iterator[Doc]:
        """Straight from texts to Docs of words, with no span group."""
        for batch in in_batches(texts):
            characters = Characters(batch, self.vocab)
            spans, by_text = characters.place(
                self._decoder(characters, is_repeat=False).best_spans()
            )
            for i, rows in enumerate(by_text):
                doc, _ = doc_of_words(vocab, batch[i], spans[rows])
                self._mark_sentences(doc, characters, i)
                yield doc

    def _annotate(self, docs: list[Doc]) -> Iterator[Doc]:
        characters = self._tokens(docs)
        if (
            self.retokenize
            and any(doc.tensor.size for doc in docs)
            and not has_listener(self.model)
        ):
            raise ValueError(
                f"{self.name} makes new tokens, which would lose the vectors of the tok2vec that "
                "ran before it. Put the segmenter first."
            )
        predicted = self._best(characters)
        if not self.retokenize:
            self.set_annotations(docs, predicted)
        for i, (doc, (spans, probabilities)) in enumerate(zip(docs, predicted, strict=True)):
            if self.retokenize:
                old, (doc, indices) = doc, doc_of_words(doc.vocab, characters.texts[i], spans)
                carry_over(old, doc, skipped_key=self.spans_key)
                label = doc.vocab.strings.add(WORD)
                words = (Span(doc, index, index + 1, label) for index in indices)
                set_group(doc, self.spans_key, words, probabilities, self.name)
            self._mark_sentences(doc, characters, i)
            yield doc

    def set_annotations(self, docs: Iterable[Doc], scores: list[Found]) -> None:
        """Writes the span group on the Docs' present tokens."""
        docs = list(docs)
        self._tokens(docs).as_doc_tokens()
        for doc, (spans, probabilities) in zip(docs, scores, strict=True):
            words = [doc.char_span(start, end, WORD) for start, end, _ in spans.tolist()]
            set_group(doc, self.spans_key, words, probabilities, self.name)

    def _mark_sentences(self, doc: Doc, characters: Characters, index: int) -> None:
        if self.sentences and len(doc):
            own = slice(*characters.offsets[index : index + 2])
            starts = characters.positions[own][characters.sentence_starts[own]][1:]
            mark_sentences(doc, starts - characters.doc_offsets[index], are_all=True)

    def calibrate(self, examples: Sequence[Example]) -> None:
        # A tok2vec's rows went with the Docs of characters that evaluation has replaced.
        is_lost = self.retokenize and has_listener(self.model)
        if not is_lost or has_transformer_listener(self.model):
            super().calibrate(examples)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        vocabulary = set(self.cfg["training_words"].split("\n"))
        return super().score(examples, spans_key=self.spans_key, vocabulary=vocabulary, **kwargs)


def _visible(text: str) -> str:
    return "".join(text.lower().split())
