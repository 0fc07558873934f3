"""Reads texts into flat arrays, a character at a time."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .folding import FOLDED, IS_CLOSING, IS_SPACE, describe
from .tokens import FINAL_MARKS, Tokens


class Characters(Tokens):
    """Tokens that are the characters of texts, however their Docs were tokenized, if they have
    any. So the words of a corpus cannot reach the model. A line break is put after each text."""

    _final_marks = np.unique(describe("".join(FINAL_MARKS))[:, FOLDED]).astype(np.uint64)

    def __init__(self, texts: Sequence[str], vocab: Vocab, docs: Iterable[Doc] = ()) -> None:
        list.__init__(self, docs)
        self.texts, self._vocab = texts, vocab
        self.described = describe("\n".join([*texts, ""]))
        folded, sizes = self.described[:, FOLDED], [len(text) + 1 for text in texts]
        values = np.zeros((len(folded), 8), dtype=np.uint64)
        values[:, 0] = self.described[:, IS_SPACE]
        values[:, 2] = values[:, 3] = folded
        values[:, 4] = self.described[:, IS_CLOSING]
        values[:, 5], values[:, 6] = folded == ord("a"), folded == ord("0")
        # The first token of every Doc is marked as starting a sentence.
        if self and np.count_nonzero(starts := self.read([SENT_START]) == 1) > sum(
            map(bool, texts)
        ):
            firsts = np.repeat(np.cumsum(sizes) - sizes, list(map(len, self)))
            values[(self.read([IDX]).astype(np.int64) + firsts)[starts], 1] = 1
        self._arrange(sizes, values)

    @classmethod
    def of_docs(cls, docs: Sequence[Doc], vocab: Vocab) -> "Characters":
        return cls([doc.text for doc in docs], vocab, docs)

    @staticmethod
    def forms_of(strings: Sequence[Sequence[str]]) -> tuple[np.ndarray, np.ndarray]:
        texts = ["".join("".join(tokens).split()) for tokens in strings]
        flat = describe("".join(texts))[:, FOLDED].astype(np.uint64)
        return flat, np.fromiter(map(len, texts), np.int64)

    @property
    def vocab(self) -> Vocab:
        return self._vocab

    def as_doc_tokens(self) -> Tokens:
        tokens = Tokens(self)
        if not np.array_equal(tokens.offsets, self.offsets):
            raise ValueError(
                "A segmenter with another tok2vec than semicrf.Encoder.v1, or with retokenize = "
                "false, needs Docs whose tokens are characters, and these have longer tokens. Use "
                "the tokenizer semicrf.CharacterTokenizer.v1, and set gold_preproc = false."
            )
        return tokens

    def character_offsets(self) -> np.ndarray:
        starts = self.positions - self.doc_offsets[:-1].repeat(self.lengths)
        return np.stack([starts, starts + 1], axis=1)

    def _line_starts(self) -> None:
        """Whitespace could give the words away."""

    def _speller(self) -> Callable[[int], str]:
        return chr
