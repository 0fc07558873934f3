"""Accuracy and speed of one trained pipeline."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from .inputs import read_gold, sentences_of, tokenized

LONG = 10


def accuracy(model: Path, test: Path) -> dict[str, float]:
    """Exact-match F1, for each form that the test set can be given in."""
    nlp = spacy.load(model)
    gold = read_gold(nlp, test)
    sentences = sentences_of(gold)
    predicted = list(nlp.pipe(map(tokenized, gold)))
    scores = {"F1, corpus's tokens and sentences": _f1(predicted, gold)}
    if any(len(span) > LONG for doc in gold for span in doc.ents):
        scores[f"F1 of those over {LONG} tokens"] = _f1(predicted, gold, longer_than=LONG)
    return scores | {
        "F1, raw text": _f1(nlp.pipe(doc.text for doc in gold), gold),
        "F1, one sentence a Doc": _f1(nlp.pipe(map(tokenized, sentences)), sentences),
    }


def _f1(predicted: Iterable[Doc], gold: list[Doc], longer_than: int = 0) -> float:
    # By character offsets: spaCy's scorer would excuse what the tokenizer cuts wrongly.
    found, wanted = (
        {
            (i, span.start_char, span.end_char, span.label_)
            for i, doc in enumerate(docs)
            for span in doc.ents
            if len(span) > longer_than
        }
        for docs in (predicted, gold)
    )
    return 200 * len(found & wanted) / (len(found) + len(wanted))


def _in_batches(nlp: Language, inputs: list[Any]) -> object:
    return list(nlp.pipe(inputs))


def _one_by_one(nlp: Language, inputs: list[Any]) -> object:
    return [nlp(item) for item in inputs]


# How the pipeline is called, whether on sentences, and on what form of each.
_INTERFACES: dict[str, tuple[Callable, bool, Callable[[Doc], Any]]] = {
    "Words/s, nlp.pipe on tokenized Docs": (_in_batches, False, tokenized),
    "Words/s, nlp.pipe on text": (_in_batches, False, lambda doc: doc.text),
    "Words/s, one tokenized sentence a call": (_one_by_one, True, tokenized),
    "Words/s, one sentence of text a call": (_one_by_one, True, lambda doc: doc.text),
}


def speed(model: Path, warm_up: Path, test: Path) -> dict[str, float]:
    """Each figure loads the pipeline anew, warms it up on other text, and reads the test set
    once. So no cache has seen the text that is timed."""
    speeds = {}
    for name, (call, by_sentence, form) in _INTERFACES.items():
        nlp = spacy.load(model)
        first, gold = read_gold(nlp, warm_up), read_gold(nlp, test)
        _in_batches(nlp, [form(doc) for doc in first])
        _one_by_one(nlp, [form(sentence) for sentence in sentences_of(first[:5])])
        inputs = [form(doc) for doc in (sentences_of(gold) if by_sentence else gold)]
        started = time.perf_counter()
        call(nlp, inputs)
        speeds[name] = sum(map(len, gold)) / (time.perf_counter() - started)
    return speeds
