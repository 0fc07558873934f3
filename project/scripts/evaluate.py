"""Compare the models without and with mining, and keep the one that is better on the dev set."""

import shutil
from pathlib import Path

import spacy
import srsly
import typer

from spacy_semicrf.tasks import Task

from ..benchmarks.inputs import as_given, read_gold
from ..benchmarks.measures import f1


def evaluate(folder: Path, task: Task = Task.ner) -> None:
    scores: dict[str, dict[str, float]] = {}
    for name in ("baseline", "mined"):
        nlp, scores[name] = spacy.load(folder / name / "model-best"), {}
        for split in ("dev", "test"):
            gold = read_gold(nlp, folder / "corpus" / f"{split}.spacy", task)
            scores[name][split] = f1(nlp.pipe(as_given(doc, task) for doc in gold), gold, task)
        print(f"{name:<10}F1 {scores[name]['dev']:.2f} on dev, {scores[name]['test']:.2f} on test")
    before, after = (100 - x["test"] for x in scores.values())
    if before:
        print(f"Mining changes the test set's errors by {after / before - 1:+.1%}.")
    srsly.write_json(folder / "metrics.json", scores)
    best = max(scores, key=lambda name: scores[name]["dev"])
    shutil.rmtree(folder / "model", ignore_errors=True)
    shutil.copytree(folder / best / "model-best", folder / "model")
    print(f"Kept the {best} model as {folder / 'model'}.")


if __name__ == "__main__":
    typer.run(evaluate)
