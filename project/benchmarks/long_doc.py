"""Time and peak memory on one very long Doc, beside the same text in its own documents."""

import resource
import time
from pathlib import Path

import spacy
import torch
import typer

from spacy_semicrf.tasks import Task

from .inputs import read_gold


def long_doc(model: Path, test: Path, task: Task = Task.ner, size: int = 999_000) -> None:
    """SIZE is in tokens. For a segmenter it is in characters, and punctuation is left out."""
    torch.set_num_threads(1)
    nlp = spacy.load(model)
    gold = read_gold(nlp, test, task)
    texts, n_units = [doc.text for doc in gold], sum(map(len, gold))
    if task is Task.segment:
        texts = ["".join(filter(str.isalnum, text)) for text in texts]
        n_units = sum(map(len, texts))
    list(nlp.pipe(texts))
    joint = "" if task is Task.segment else " "
    whole = joint.join(texts * (size // n_units + 1))
    whole = whole[: round(size * len(joint.join(texts)) / n_units)]
    nlp.max_length = len(whole) + 1
    for name, inputs in (
        ("Its own documents", texts),
        ("A tenth, as one Doc", [whole[: len(whole) // 10]]),
        ("One Doc", [whole]),
    ):
        started = time.process_time()
        docs = list(nlp.pipe(inputs))
        seconds, done = time.process_time() - started, inputs if task is Task.segment else docs
        count = sum(map(len, done))
        del docs, done
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # Linux gives kilobytes.
        print(
            f"{name}: {count:,} in {seconds:.1f} s, {count / seconds:,.0f}/s; peak {peak:,.0f} MB"
        )


if __name__ == "__main__":
    typer.run(long_doc)
