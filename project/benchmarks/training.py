"""Timed runs of `spacy train`, on one thread."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import spacy
import srsly

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def run_spacy(*arguments: object) -> None:
    command = [sys.executable, "-m", "spacy", *map(str, arguments)]
    subprocess.run(command, check=True, env=os.environ | ONE_THREAD)


def train(folder: Path, corpus: Path, *, resume: bool, overrides: Sequence[str] = ()) -> float:
    """Train `folder/config.cfg` into `folder`, and return the whole command's seconds.

    With `resume`, a finished run of the same config on the same data is not repeated.
    """
    config, record = folder / "config.cfg", folder / "run.json"
    data = (corpus / "train.spacy", corpus / "dev.spacy")
    digest = hashlib.sha256(" ".join([spacy.about.__version__, *overrides]).encode())
    for path in (config, *data):
        digest.update(path.read_bytes())
    if resume and record.exists():
        earlier = srsly.read_json(record)
        if earlier["inputs"] == digest.hexdigest():
            return float(earlier["seconds"])
    record.unlink(missing_ok=True)
    started = time.perf_counter()
    paths = ("--paths.train", data[0], "--paths.dev", data[1])
    run_spacy("train", config, "--output", folder, *paths, *overrides)
    seconds = time.perf_counter() - started
    srsly.write_json(record, {"inputs": digest.hexdigest(), "seconds": seconds})
    return seconds
