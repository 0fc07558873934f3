import json
import shutil
from pathlib import Path

import pytest
from thinc.api import Config

from ..helpers import TEXTS, semicrf

TRAPS = Path(__file__).with_name("traps.py")
# Many shards, with new words in each, and the trap's cue in the middle.
LINES = [f"{TEXTS[i % len(TEXTS)]} Page p{i}x." for i in range(60)]
LINES[31] = "Die."


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def succeed(*arguments):
    result = semicrf(*arguments)
    assert result.exit_code == 0, result.output
    return result.output


def refusal(*arguments):
    result = semicrf(*arguments)
    assert result.exit_code != 0, result.output
    return result.output


def read_tasks(folder):
    shards = sorted(folder.glob("*.jsonl"))
    return [json.loads(line) for shard in shards for line in shard.read_bytes().splitlines()]


def assert_same_tasks(folder, expected_folder):
    """A word's cached vector depends, in its last bits, on the batch that first had the word."""
    assert sorted(p.name for p in folder.iterdir()) == sorted(
        p.name for p in expected_folder.iterdir()
    )
    both = read_tasks(folder), read_tasks(expected_folder)
    numbers, expected_numbers = (
        [task["meta"].pop("entropy") for task in tasks]
        + [span.pop("score") for task in tasks for span in task["spans"]]
        for tasks in both
    )
    assert both[0] == both[1]
    assert numbers == pytest.approx(expected_numbers, abs=2e-4)


def with_trap(model, folder):
    """The arguments for a copy of the model that ends in `traps.py`'s component."""
    copy = shutil.copytree(model, folder / "trapped")
    config = Config().from_disk(copy / "config.cfg", interpolate=False)
    config["nlp"]["pipeline"] = [*config["nlp"]["pipeline"], "trap"]
    config["components"]["trap"] = {"factory": "trap", "folder": str(folder)}
    config.to_disk(copy / "config.cfg")
    return [copy, "--code", TRAPS]
