"""From records to spaCy's Docs."""

import re
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..languages import UNSPACED_LANGUAGES
from ..tasks import CHUNKS_KEY, Task
from .records import Document

_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f]{2}")


def to_docbin(documents: Iterable[Document], task: Task, lang: str) -> DocBin:
    vocab = Vocab()
    docbin = DocBin(attrs=["ORTH", "SENT_START", "ENT_IOB", "ENT_TYPE"])
    for document in documents:
        # Left unknown, spaces tell spaCy to train on the corpus's own tokens.
        spaces = _spaces_in_unspaced_text(document.words) if lang in UNSPACED_LANGUAGES else None
        doc = Doc(vocab, words=document.words, spaces=spaces)
        starts = np.full(len(doc), -1, dtype=np.int64)
        starts[document.sentence_starts] = 1
        doc.from_array(["SENT_START"], starts.view(np.uint64))
        spans = [Span(doc, *span) for span in document.spans]
        if task is Task.chunk:
            doc.spans[CHUNKS_KEY] = spans
        else:
            doc.set_ents(spans)
        docbin.add(doc)
    return docbin


def _spaces_in_unspaced_text(words: list[str]) -> list[bool]:
    """Only Latin words are parted by spaces; single letters spell one word."""
    return [
        len(left) + len(right) > 2 and bool(_LATIN.fullmatch(left[-1] + right[0]))
        for left, right in pairwise(words)
    ] + [False]
