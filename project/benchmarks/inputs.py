"""The forms in which a test set is given to a pipeline."""

from pathlib import Path

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_semicrf.languages import UNSPACED_LANGUAGES


def read_gold(nlp: Language, path: Path) -> list[Doc]:
    docs = list(DocBin().from_disk(path).get_docs(nlp.vocab))
    return [_by_character(nlp, doc) for doc in docs] if nlp.lang in UNSPACED_LANGUAGES else docs


def _by_character(nlp: Language, gold: Doc) -> Doc:
    """Both pipelines read such languages by character, so the corpus's words are no input."""
    doc = nlp.make_doc(gold.text)
    doc.ents = [doc.char_span(span.start_char, span.end_char, span.label) for span in gold.ents]
    starts = {sentence.start_char for sentence in gold.sents}
    flags = np.array([1 if token.idx in starts else -1 for token in doc], dtype=np.int64)
    return doc.from_array(["SENT_START"], flags.view(np.uint64))


def sentences_of(docs: list[Doc]) -> list[Doc]:
    return [sentence.as_doc() for doc in docs for sentence in doc.sents]


def tokenized(gold: Doc) -> Doc:
    """The corpus's own tokens and sentences, and nothing else."""
    doc = Doc(gold.vocab, [token.text for token in gold], [bool(t.whitespace_) for t in gold])
    return doc.from_array(["SENT_START"], gold.to_array("SENT_START"))
