from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ..tasks import Task
from .common import LangOption, TaskOption, fail, write_whole


def convert(
    input_path: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A column file.", exists=True, dir_okay=False)
    ],
    output_path: Annotated[
        Path, typer.Argument(metavar="OUTPUT", help="The .spacy file to write.", dir_okay=False)
    ],
    task: TaskOption = Task.ner,
    lang: LangOption = "en",
    encoding: Annotated[str, typer.Option(help="The input's text encoding.")] = "utf-8",
    token_column: Annotated[
        int | None, typer.Option(help="The tokens' column, from 1. Found if not given.")
    ] = None,
    tag_column: Annotated[
        int | None, typer.Option(help="The tags' column, from 1. Found if not given.")
    ] = None,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Start a span wherever a tag cannot continue one.")
    ] = False,
) -> None:
    """Convert a CoNLL column file for `spacy train`, keeping its documents and sentences."""
    from ..corpus.columns import read_columns
    from ..corpus.docs import to_docbin
    from ..corpus.records import CorpusError

    if output_path.suffix != ".spacy":
        fail(f"{output_path}: spaCy trains only on files named *.spacy. Use that ending.")
    if output_path.exists() and output_path.samefile(input_path):
        fail(f"{output_path} is also the input. Give the output another name.")
    try:
        corpus = read_columns(
            input_path,
            task=task,
            encoding=encoding,
            token_column=token_column,
            tag_column=tag_column,
            lenient=lenient,
        )
    except CorpusError as error:
        fail(str(error))
    documents = corpus.documents
    write_whole(output_path, to_docbin(documents, task, lang).to_bytes())

    labels = Counter(span.label for document in documents for span in document.spans)
    typer.echo(
        f"Read {corpus.scheme.value} tags from column {corpus.layout.tag + 1} "
        f"and tokens from column {corpus.layout.token + 1}.\n"
        f"It begins: {documents[0].words[:8]}\n"
        f"Documents: {len(documents):,}\n"
        f"Sentences: {sum(len(document.sentence_starts) for document in documents):,}\n"
        f"Tokens: {sum(len(document.words) for document in documents):,}\n"
        f"Spans: {labels.total():,}"
    )
    for label, count in sorted(labels.items()):
        typer.echo(f"  {label}: {count:,}")
    typer.echo(f"Wrote {output_path}")
