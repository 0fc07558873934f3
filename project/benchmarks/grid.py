"""Speed against the peer, for every shape of text, way of calling and number of threads."""

import shlex
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate, product
from pathlib import Path
from statistics import median
from typing import Annotated

import spacy
import torch
import typer
from spacy.language import Language
from wasabi import table

from spacy_semicrf.tasks import Task

from .inputs import read_gold, sentence_texts
from .peers import train_peers


def grid(
    corpus: Path,
    benchmark: Path,
    models: Annotated[list[Path], typer.Argument()],
    task: Task = Task.ner,
    lang: str = "en",
    tweets: Path | None = None,
    characters: int = 40_000,
    overrides: str = "",
    rounds: int = 3,
) -> None:
    """BENCHMARK is where `compare` has trained the peer on CORPUS, with these OVERRIDES.

    TWEETS is a .spacy file. Each pipeline is loaded anew for a cell, warmed up on CHARACTERS
    of text, and timed on as many others.
    """
    peers = train_peers(corpus, benchmark, task, lang, shlex.split(overrides))
    peer, (load_peer, _) = next(iter(peers.items()))
    loaders: list[Callable[[], Language]] = [load_peer, *(partial(spacy.load, m) for m in models)]
    sentences = _sentences(corpus / "test.spacy", task, characters)
    shapes = {"Sentences": sentences}
    if tweets:
        shapes = {"Tweets": _sentences(tweets, task, characters)} | shapes
    cells = [
        (f"{shape}, {call}", texts, call == "nlp.pipe")
        for (shape, texts), call in product(shapes.items(), ("nlp(text)", "nlp.pipe"))
    ]
    joint = "" if task is Task.segment else " "
    cells.append(("One long text, nlp(text)", [[joint.join(part)] for part in sentences], False))

    rows = []
    for name, texts, is_batched in cells:
        # In turns, so that a slow spell of the machine falls on all.
        timings = [[_time(load, texts, is_batched) for load in loaders] for _ in range(rounds)]
        ratios = [
            median(timing[0][threads] / timing[model][threads] for timing in timings)
            for model, threads in product(range(1, len(loaders)), (1, 2))
        ]
        speed = sum(map(len, texts[1])) / median(timing[0][1] for timing in timings)
        rows.append((name, f"{speed:,.0f}", *(f"{ratio:.2f}x" for ratio in ratios)))
    ours = (f"Model {i + 1}, threads: {n}" for i, n in product(range(len(models)), (1, 2)))
    print(table(rows, header=("", f"{peer}, characters/s", *ours), divider=True, max_col=50))


def _sentences(path: Path, task: Task, characters: int) -> list[list[str]]:
    """Three parts: to warm up on, and to time with one thread and with two."""
    texts = sentence_texts(read_gold(spacy.blank("xx"), path, task), task)
    size = min(characters, sum(map(len, texts)) // 3)
    parts = [end // size for end in accumulate(map(len, texts))]
    return [[t for t, part in zip(texts, parts, strict=True) if part == i] for i in range(3)]


def _time(load: Callable[[], Language], texts: list[list[str]], is_batched: bool) -> list[float]:
    """Seconds for each part."""
    nlp, seconds = load(), []
    for part, threads in zip(texts, (1, 1, 2), strict=True):
        torch.set_num_threads(threads)
        started = time.perf_counter()
        list(nlp.pipe(part) if is_batched else map(nlp, part))
        seconds.append(time.perf_counter() - started)
    return seconds


if __name__ == "__main__":
    typer.run(grid)
