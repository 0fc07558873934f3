"""The forms in which a test set is given to a pipeline."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin


def read_gold(nlp: Language, path: Path) -> list[Doc]:
    return list(DocBin().from_disk(path).get_docs(nlp.vocab))


def sentences_of(docs: list[Doc]) -> list[Doc]:
    return [sentence.as_doc() for doc in docs for sentence in doc.sents]


def tokenized(gold: Doc) -> Doc:
    """The corpus's own tokens and sentences, and nothing else."""
    doc = Doc(gold.vocab, [token.text for token in gold], [bool(t.whitespace_) for t in gold])
    return doc.from_array(["SENT_START"], gold.to_array("SENT_START"))
