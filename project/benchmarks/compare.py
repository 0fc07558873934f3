"""Train, score and time ours beside spaCy's `ner`: the same files, and one thread each."""

import shlex
from pathlib import Path
from statistics import median

import srsly
import torch
import typer
from wasabi import table

from .measures import accuracy, speed
from .training import run_spacy, train


def compare(
    corpus: Path,
    output: Path,
    lang: str = "en",
    preset: str = "fast",
    overrides: str = "",
    rounds: int = 3,
) -> None:
    torch.set_num_threads(1)  # spaCy's own matrix products always use one.
    ours, peer = output / "semicrf_ner", output / "ner"
    peer.mkdir(parents=True, exist_ok=True)
    run_spacy("semicrf", "init", ours / "config.cfg", "--lang", lang, "--preset", preset, "-F")
    run_spacy(
        "init", "config", peer / "config.cfg", "-l", lang, "-p", "ner", "-o", "efficiency", "-F"
    )
    results: dict[str, dict[str, float]] = {}
    for folder in (peer, ours):
        # The peer does not change with our code, so its finished run is kept.
        seconds = train(folder, corpus, resume=folder is peer, overrides=shlex.split(overrides))
        scores = accuracy(folder / "model-best", corpus / "test.spacy")
        results[folder.name] = scores | {"Training, seconds": seconds}

    # In turns, so that a slow spell of the machine falls on both.
    timings: dict[str, list[dict[str, float]]] = {name: [] for name in results}
    for _ in range(rounds):
        for name, runs in timings.items():
            model = output / name / "model-best"
            runs.append(speed(model, corpus / "dev.spacy", corpus / "test.spacy"))
    for name, runs in timings.items():
        results[name] |= {key: median(run[key] for run in runs) for key in runs[0]}

    srsly.write_json(output / "results.json", results)
    rows = [_row(key, value, results[ours.name][key]) for key, value in results[peer.name].items()]
    header = ("Test set", *results, "Ours against ner")
    print(table(rows, header=header, divider=True, max_col=50))


def _row(measure: str, peer: float, ours: float) -> tuple[str, ...]:
    if measure.startswith("F1"):
        return measure, f"{peer:.1f}", f"{ours:.1f}", f"{ours - peer:+.1f}"
    return measure, f"{peer:,.0f}", f"{ours:,.0f}", f"{ours / peer:.2f}x"


if __name__ == "__main__":
    typer.run(compare)
