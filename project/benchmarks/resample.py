"""Variants of an NER corpus: with little training data, or with many labels."""

import random
import shutil
from pathlib import Path
from zlib import crc32

import spacy
import typer
from spacy.tokens import Doc, DocBin, Span

from ..scripts.fetch import SPLITS
from .inputs import as_doc


def resample(corpus: Path, output: Path, sentences: int = 0, labels: int = 0) -> None:
    """Keep random training documents up to SENTENCES. With LABELS, each entity's text picks its
    label from that many, which is good for timing only."""
    vocab = spacy.blank("xx").vocab
    shutil.copytree(corpus, output, dirs_exist_ok=True)
    for split in SPLITS if labels else ["train"]:
        docs = list(DocBin().from_disk(corpus / f"{split}.spacy").get_docs(vocab))
        if sentences and split == "train":
            docs = _first_sentences(random.Random(0).sample(docs, len(docs)), sentences)
        for doc in docs if labels else ():
            doc.ents = [
                Span(doc, span.start, span.end, f"L{crc32(span.text.encode()) % labels}")
                for span in doc.ents
            ]
        DocBin(docs=docs).to_disk(output / f"{split}.spacy")


def _first_sentences(docs: list[Doc], count: int) -> list[Doc]:
    kept = []
    for doc in docs:
        sentences = list(doc.sents)[:count]
        kept.append(as_doc(doc[: sentences[-1].end]))
        if not (count := count - len(sentences)):
            break
    return kept


if __name__ == "__main__":
    typer.run(resample)
