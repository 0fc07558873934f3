from pathlib import Path
from typing import Annotated

import typer

from ..corpus.options import Format, Misaligned, Options, Overlaps
from ..tasks import Task
from .common import LangOption, TaskOption, fail, write_whole


def convert(
    input_path: Annotated[
        Path, typer.Argument(metavar="INPUT", help="The annotations.", exists=True, dir_okay=False)
    ],
    output_path: Annotated[
        Path, typer.Argument(metavar="OUTPUT", help="The .spacy file to write.", dir_okay=False)
    ],
    task: TaskOption = Task.ner,
    lang: LangOption = "en",
    encoding: Annotated[str, typer.Option(help="The input's text encoding.")] = "utf-8",
    file_format: Annotated[
        Format | None, typer.Option("--format", help="The input's format. Found if not given.")
    ] = None,
    token_column: Annotated[
        int | None, typer.Option(min=1, help="The tokens' column, from 1. Found if not given.")
    ] = None,
    tag_column: Annotated[
        int | None, typer.Option(min=1, help="The tags' column, from 1. Found if not given.")
    ] = None,
    pos_column: Annotated[
        int | None,
        typer.Option(min=0, help="The parts of speech's column, or 0 for none. Found if plain."),
    ] = None,
    complete_labels: Annotated[
        str, typer.Option(metavar="A,B", help="The file is annotated for these labels only.")
    ] = "",
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Start a span wherever a tag cannot continue one.")
    ] = False,
    overlaps: Annotated[
        Overlaps | None, typer.Option(help="Which of two overlapping spans to keep.")
    ] = None,
    misaligned: Annotated[
        Misaligned | None, typer.Option(help="What to do with a span that cuts a token.")
    ] = None,
) -> None:
    """Convert column files, CoNLL-U or segmented text for `spacy train`."""
    from ..corpus.docs import to_docbin
    from ..corpus.formats import read_corpus
    from ..corpus.records import CorpusError
    from ..corpus.source import Source
    from ..corpus.summary import summarize

    if output_path.suffix != ".spacy":
        fail(f"{output_path}: spaCy trains only on files named *.spacy. Use that ending.")
    if output_path.exists() and output_path.samefile(input_path):
        fail(f"{output_path} is also the input. Give the output another name.")
    options = Options(
        task=task,
        lang=lang,
        encoding=encoding,
        format=file_format,
        token_column=token_column,
        tag_column=tag_column,
        pos_column=pos_column,
        complete_labels=_split_list(complete_labels),
        lenient=lenient,
        overlaps=overlaps,
        misaligned=misaligned,
    )
    source = Source(input_path, options)
    try:
        documents = read_corpus(source)
    except CorpusError as error:
        fail(str(error))
    write_whole(output_path, to_docbin(documents, options).to_bytes())
    typer.echo("\n".join(summarize(source, documents)))
    typer.echo(f"Wrote {output_path}")


def _split_list(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))
