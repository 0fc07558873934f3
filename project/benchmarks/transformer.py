"""Our head beside spaCy's `ner`, each fine-tuning the same transformer in the same way."""

import shlex
import time
from pathlib import Path
from typing import Any

import spacy
import srsly
import torch
import typer
from spacy.language import Language

from spacy_semicrf.presets import Preset, render_config
from spacy_semicrf.tasks import Task

from .inputs import read_gold, tokenized
from .measures import f1
from .training import train

# What `spacy init config --gpu` puts on a transformer.
_SPACYS_HEAD = {
    "@architectures": "spacy.TransitionBasedParser.v2",
    "state_type": "ner",
    "extra_state_tokens": False,
    "hidden_width": 64,
    "maxout_pieces": 2,
    "use_upper": False,
    "nO": None,
}


def transformer(
    corpus: Path,
    output: Path,
    name: str = "distilbert/distilbert-base-cased",
    lang: str = "en",
    overrides: str = "",
    heads: str = "semicrf_ner,ner",
) -> None:
    """Runs that have finished are not repeated."""
    torch.set_num_threads(1)
    results = {}
    for head in heads.split(","):
        folder = output / head
        folder.mkdir(parents=True, exist_ok=True)
        _config(head, name, lang).to_disk(folder / "config.cfg", interpolate=False)
        seconds = train(folder, corpus, resume=True, overrides=shlex.split(overrides))
        measured = _measure(spacy.load(folder / "model-best"), corpus / "test.spacy")
        results[head] = measured | {"Training, seconds": seconds}
    print(srsly.json_dumps(results, indent=2))


def _config(head: str, name: str, lang: str) -> Any:
    text = render_config(task=Task.ner, lang=lang, preset=Preset.transformer)
    config = spacy.util.load_config_from_str(text)
    components = config["components"]
    components["transformer"]["model"]["name"] = name
    if head == "ner":
        listener = components.pop("semicrf_ner")["model"]["tok2vec"]
        components["ner"] = {"factory": "ner", "model": _SPACYS_HEAD | {"tok2vec": listener}}
        config["nlp"]["pipeline"] = ["transformer", "ner"]
        config["initialize"]["components"], config["training"]["score_weights"] = {}, {}
    return config


def _measure(nlp: Language, test: Path) -> dict[str, float]:
    gold = read_gold(nlp, test, Task.ner)
    nlp(gold[0].text)
    docs, seconds = list(map(tokenized, gold)), []
    for _, pipe in nlp.pipeline:
        started = time.perf_counter()
        docs = list(pipe.pipe(docs, batch_size=nlp.batch_size))  # type: ignore[attr-defined]
        seconds.append(time.perf_counter() - started)
    return {
        "F1": f1(docs, gold, Task.ner),
        "Words/s": sum(map(len, docs)) / sum(seconds),
        "The head's share of that time, %": 100 * seconds[-1] / sum(seconds),
    }


if __name__ == "__main__":
    typer.run(transformer)
