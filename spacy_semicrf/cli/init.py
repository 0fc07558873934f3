from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ..tasks import Task
from .common import LangOption, TaskOption, fail, write_whole


class Preset(str, Enum):
    fast = "fast"


def init(
    config_path: Annotated[
        Path, typer.Argument(metavar="CONFIG", help="The config file to write.", dir_okay=False)
    ],
    task: TaskOption = Task.ner,
    lang: LangOption = "en",
    preset: Annotated[Preset, typer.Option("--preset", "-p", help="The model.")] = Preset.fast,
    force: Annotated[bool, typer.Option("--force", "-F", help="Replace an existing file.")] = False,
) -> None:
    """Write a complete config for `spacy train`."""
    from ..presets import render_config

    if config_path.exists() and not force:
        fail(f"{config_path} exists already. Choose another name, or pass --force to replace it.")
    write_whole(config_path, render_config(task=task, lang=lang).encode("utf-8"))
    typer.echo(
        f"Wrote {config_path}. Train with:\n  python -m spacy train {config_path} "
        "--output output --paths.train train.spacy --paths.dev dev.spacy"
    )
