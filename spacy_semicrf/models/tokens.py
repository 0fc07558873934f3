"""Reads Docs into flat arrays."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from itertools import chain, pairwise, starmap

import numpy as np
from spacy.attrs import (
    IDX,
    IS_DIGIT,
    IS_LOWER,
    IS_PUNCT,
    IS_SPACE,
    LENGTH,
    LOWER,
    ORTH,
    SENT_START,
    TAG,
)
from spacy.pipeline import Sentencizer
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..nn.batch import TokenBatch
from .vectors import look_up_vectors

# The reach of document context. It also bounds the memory that a long Doc takes.
PASSAGE_LENGTH = 1024

_ATTRS = [IS_SPACE, SENT_START, ORTH, LOWER, IS_PUNCT, IS_LOWER, IS_DIGIT, TAG]
FINAL_MARKS = Sentencizer.default_punct_chars


class Tokens(list[Doc]):
    """A list of Docs, with arrays over their N tokens that are not whitespace.

    Models never see whitespace, so it changes no prediction and no span has it at an edge.
    """

    _final_marks = np.sort(np.array(list(map(get_string_id, FINAL_MARKS)), dtype=np.uint64))

    def __init__(self, docs: Iterable[Doc]) -> None:
        super().__init__(docs)
        self._arrange(list(map(len, self)), self.read(_ATTRS))

    def _arrange(self, sizes: list[int], values: np.ndarray) -> None:
        """`values` has a row for every token, whitespace included, and _ATTRS as its columns."""
        self.doc_offsets = np.array([0, *sizes]).cumsum()
        # Where each of the N tokens is, among all the Docs' tokens.
        self.positions = (values[:, 0] == 0).nonzero()[0]
        self.size, self._keys = len(self.positions), values[:, 2]
        self.has_whitespace = self.size < len(values)
        self.offsets = self.doc_offsets
        # 1 where a Doc says that a sentence starts, -1 where it says that none does, else 0.
        self.given_starts = values[:, 1].view(np.int64)
        if self.has_whitespace:
            self.offsets = self.positions.searchsorted(self.doc_offsets)
            given, values = self.given_starts, values.take(self.positions, axis=0)
            self.given_starts = values[:, 1].view(np.int64)
            if np.count_nonzero(given):  # One that starts on whitespace starts at the next token.
                self.given_starts[self.since_previous(given == 1)] = 1
        self._lexical = values.T[2:]
        self.lengths = self.offsets[1:] - self.offsets[:-1]
        self.doc_starts = np.zeros(self.size + 1, dtype=bool)
        self.doc_starts[self.offsets] = True
        self.doc_starts = self.doc_starts[:-1]

    @property
    def vocab(self) -> Vocab:
        return self[0].vocab

    @staticmethod
    def forms_of(strings: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        """Strings of tokens as a batch's `forms`, end to end, and the number in each."""
        forms = [[get_string_id(t.lower()) for t in tokens if t.strip()] for tokens in strings]
        flat = np.fromiter(chain.from_iterable(forms), np.uint64)
        return flat, np.fromiter(map(len, forms), np.int64)

    def read(self, attrs: list[int]) -> np.ndarray:
        """`Doc.to_array` over all the Docs, whitespace included."""
        if len(self) == 1:
            return self[0].to_array(attrs)
        nothing = np.empty((0, len(attrs)) if len(attrs) > 1 else 0, dtype=np.uint64)
        return np.concatenate([nothing, *(doc.to_array(attrs) for doc in self)])

    def as_doc_tokens(self) -> "Tokens":
        """The same units as the Docs' own tokens, for which a listener has its rows."""
        return self

    def as_transformer_tokens(self) -> "Tokens":
        """The same units as the tokens that a transformer read, in Docs that have its output."""
        return self

    def as_tok2vec_input(self) -> "Tokens":
        """The same units as the tokens of any Docs."""
        return self

    def by_doc(self, values: np.ndarray) -> list[np.ndarray]:
        """Cut an array over all the Docs' tokens, whitespace included."""
        return [values[start:stop] for start, stop in pairwise(self.doc_offsets.tolist())]

    def place(self, spans: np.ndarray) -> tuple[np.ndarray, list[slice]]:
        """From sorted rows of start and end among the N tokens, and anything more, to the same
        among their own Doc's tokens; and each Doc's rows."""
        bounds = spans[:, 0].searchsorted(self.offsets)
        placed = spans.copy()
        if self.has_whitespace:
            placed[:, 0] = self.positions[spans[:, 0]]
            placed[:, 1] = self.positions[spans[:, 1] - 1] + 1
        if len(bounds) > 2:
            placed[:, :2] -= self.doc_offsets[:-1].repeat(bounds[1:] - bounds[:-1])[:, None]
        return placed, list(starmap(slice, pairwise(bounds.tolist())))

    def character_offsets(self) -> np.ndarray:
        """[N, 2]: where each token starts and ends in its Doc's text."""
        return self.read([IDX, LENGTH])[self.positions].cumsum(1).astype(np.int64)

    def since_previous(self, flags: np.ndarray) -> np.ndarray:
        """Whether each of the N tokens, or the whitespace just before it, has the flag."""
        counts = flags.cumsum()[self.positions]
        return counts > np.concatenate([[0], counts[:-1]])

    @cached_property
    def sentence_starts(self) -> np.ndarray:
        """Where a Doc does not say, a sentence starts after a full stop or the like.

        So a model sees much the same sentences in a corpus and in running text.
        """
        starts = (self.given_starts == 1) | self.doc_starts
        words, _, is_punct, is_lower, is_digit, _ = self._lexical
        is_final = (
            self._final_marks.take(self._final_marks.searchsorted(words), mode="clip") == words
        )
        if np.count_nonzero(is_final[:-1]):
            # Quotes and brackets after the full stop stay with it.
            others = (is_final | starts | (is_punct == 0)).nonzero()[0]
            after = others[1:][is_final[others[:-1]] & ~is_final[others[1:]]]
            is_open = (self.given_starts == 0) & ((is_lower | is_digit) == 0)
            starts[after] |= is_open[after]
        return starts

    @cached_property
    def batch(self) -> TokenBatch:
        if np.count_nonzero(self._lexical[1]) < self.size:
            raise ValueError(
                "A Doc has a bare Vocab, which gives its tokens no lower-case form or other "
                "attribute. Make Docs with the pipeline's, as in DocBin.get_docs(nlp.vocab)."
            )
        sentence_starts, passage_starts = self.sentence_starts, self.doc_starts
        if self.size > PASSAGE_LENGTH:
            passage_starts = passage_starts.copy()
            for doc in (self.lengths > PASSAGE_LENGTH).nonzero()[0]:
                span = slice(self.offsets[doc], self.offsets[doc + 1])
                passage_starts[span][cut_evenly(sentence_starts[span], PASSAGE_LENGTH)] = True
            sentence_starts = sentence_starts | passage_starts
        return TokenBatch(
            words=self._lexical[0],
            forms=self._lexical[1],
            sentence_starts=sentence_starts,
            passage_starts=passage_starts,
            text_starts=self.doc_starts,
            spell=self._speller(),
            vectors=partial(look_up_vectors, self.vocab),
            tags=self._lexical[-1],
            line_starts=self._line_starts() if self.has_whitespace else None,
        )

    def _line_starts(self) -> np.ndarray | None:
        keys, spell = self._keys, self._speller()
        breaks = [
            key for key in np.unique(np.delete(keys, self.positions)).tolist() if "\n" in spell(key)
        ]
        return self.since_previous(np.isin(keys, np.array(breaks, np.uint64))) & ~self.doc_starts

    def _speller(self) -> Callable[[int], str]:
        stores = list({id(doc.vocab): doc.vocab.strings for doc in self}.values())
        if len(stores) == 1:
            return stores[0].__getitem__
        return lambda key: next(store[key] for store in stores if key in store)


def cut_evenly(preferred: np.ndarray, size: int) -> np.ndarray:
    """Cuts for parts of about `size` or less, moved on to a preferred place if one is near."""
    n_parts = -(-len(preferred) // size)
    cuts = np.arange(1, n_parts) * len(preferred) // n_parts
    return np.array([cut + preferred[cut : cut + size // 4].argmax() for cut in cuts], dtype=int)
