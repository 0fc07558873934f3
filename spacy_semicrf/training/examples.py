"""Prepares a corpus's Examples for training."""

import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from ..languages import UNSPACED_LANGUAGES
from ..models.tokens import Tokens, cut_evenly

_ANNOTATIONS = [
    IDS[name]
    for name in (
        "NORM",
        "LEMMA",
        "TAG",
        "POS",
        "MORPH",
        "HEAD",
        "DEP",
        "SENT_START",
        "ENT_IOB",
        "ENT_TYPE",
        "ENT_ID",
        "ENT_KB_ID",
    )
]


@registry.augmenters("semicrf.prepare_examples.v1")
def prepare_examples(
    max_length: int, retokenize: float
) -> Callable[[Language, Example], Iterator[Example]]:
    """max_length: longer Docs are cut between spans, into parts of about this many tokens or
        fewer, so that a step takes bounded time and memory. 0 cuts none.
    retokenize: spaCy trains on a corpus's own tokens if it has no spacing, and `nlp(text)`
        gives others. This share of such Docs gets the pipeline's tokens instead.
    """
    return partial(_prepare, max_length=max_length, retokenize=retokenize)


def _prepare(
    nlp: Language, example: Example, *, max_length: int, retokenize: float
) -> Iterator[Example]:
    is_tokenized = example.reference.has_unknown_spaces
    is_long = 0 < max_length < len(example.reference)
    for reference in _cut(example.reference, max_length) if is_long else [example.reference]:
        # Drawn from the words, so that every reading of the corpus gives the same Examples.
        if is_tokenized and zlib.crc32(reference.to_array("ORTH").data) < retokenize * 2**32:
            joint = "" if nlp.lang in UNSPACED_LANGUAGES else " "
            predicted = nlp.make_doc(joint.join(token.text for token in reference))
        elif not is_long:
            predicted = example.predicted
        elif is_tokenized:
            predicted = Doc(nlp.vocab, [token.text for token in reference])
        else:
            predicted = nlp.make_doc(reference.text)
        yield Example(predicted, reference)


def _cut(doc: Doc, max_length: int) -> Iterator[Doc]:
    is_free = np.ones(len(doc) + 1, dtype=bool)
    for group in (doc.ents, *doc.spans.values()):
        for span in group:
            is_free[span.start + 1 : span.end] = False
    tokens = Tokens([doc])
    is_sentence_start = np.zeros(len(doc), dtype=bool)
    is_sentence_start[tokens.positions] = tokens.sentence_starts
    free = is_free.nonzero()[0]
    cuts = free[free.searchsorted(cut_evenly(is_sentence_start & is_free[:-1], max_length))]
    bounds = sorted({0, *cuts.tolist(), len(doc)})

    array = doc.to_array(_ANNOTATIONS)
    parts = [doc[a:b].as_doc(array_head=_ANNOTATIONS, array=array) for a, b in pairwise(bounds)]
    for part in parts:
        part.cats = dict(doc.cats)
        for key in doc.spans:
            part.spans[key] = []
    for key, group in doc.spans.items():
        for span in group:
            i = int(np.searchsorted(bounds[:-1], span.start, side="right")) - 1
            start, end = span.start - bounds[i], span.end - bounds[i]
            parts[i].spans[key].append(Span(parts[i], start, end, span.label, kb_id=span.kb_id))
    return iter(parts)
