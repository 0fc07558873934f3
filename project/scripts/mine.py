"""`semicrf mine`, on the sample's raw text unless other text is named."""

import sys
from pathlib import Path

import typer

from spacy_semicrf.cli import semicrf_app

from .fetch import PROJECT


def mine(model: Path, table: Path, raw: str = "", lang: str = "en") -> None:
    if not raw:
        raw = str(PROJECT / "sample" / "raw" / f"{lang}.txt")
        print("Mining the sample's few pages. For a gain, name millions of words with --vars.raw.")
    sys.exit(semicrf_app(["mine", str(model), raw, "--output", str(table)]))


if __name__ == "__main__":
    typer.run(mine)
