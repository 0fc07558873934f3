"""Options and behaviour that the commands share."""

import os
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from spacy.util import get_lang_class

from ..tasks import Task


def _language_code(lang: str) -> str:
    try:
        return str(get_lang_class(lang).lang)
    except ImportError:
        raise typer.BadParameter(
            f"spaCy has no language {lang!r}. Give a code such as en or zh, or xx for any other."
        ) from None


TaskOption = Annotated[Task, typer.Option("--task", "-t", help="What the spans are.")]
LangOption = Annotated[
    str,
    typer.Option("--lang", "-l", help="spaCy's code for the language.", callback=_language_code),
]
CodeOption = Annotated[
    Path | None,
    typer.Option(
        "--code", "-c", help="Python file of custom functions.", exists=True, dir_okay=False
    ),
]


def fail(message: str) -> NoReturn:
    typer.echo(f"Error: {message}", err=True)
    raise typer.Exit(1)


def write_whole(path: Path, content: bytes) -> None:
    """Write the file completely, or leave what was there."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        fail(f"cannot write {path}: {error.strerror}. Choose another place.")
