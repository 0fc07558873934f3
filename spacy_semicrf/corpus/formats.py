"""Telling a file's format from its content, and reading it."""

import re
from itertools import chain, islice

from ..tasks import Task
from . import conllu
from .columns import read_columns
from .json_records import read_records
from .layout import is_annotation, mostly, sample_rows, to_columns
from .lines import read_lines, read_text
from .offsets import read_offsets
from .options import Format
from .records import Document
from .source import Source
from .token_lists import has_token_list, read_token_lists
from .words import read_words

_CHARACTERS_THAT_SHOW_THE_FORMAT = 200_000
_LINES_THAT_SHOW_THE_LAYOUT = 5000
# Fewer rows or words than this may be alike by chance.
_TELLING_NUMBER = 20
_LONGEST_USUAL_WORD = 5
_JSON_START = re.compile(
    r"""(?mx) ^[ \t]* (?: \{\s*["']\w | \[\s*\[\s*" | \["[^"\n]*",\s*\{ | \[\s*\]\s*\Z )
    | \A\s*\[\s*\{\s*["']\w"""
)
_TAG = r"(?:[OBMESI]|[BMESILU]-[\w.-]+)"
_CSV_TAG = re.compile(rf'[,;]{_TAG}\s*$|^{_TAG}[,;]|"{_TAG}"')
_WORD_WITH_POS = re.compile(r".+[/_][A-Za-z]{1,5}")


def read_corpus(source: Source) -> list[Document]:
    options = source.options
    start = read_text(source.path, options.encoding, _CHARACTERS_THAT_SHOW_THE_FORMAT)
    if "\0" in start:
        raise source.error(None, "it is not plain text. If it is UTF-16, pass --encoding utf-16.")
    # Also a few lines down, so that a stray line above JSON is reported as that.
    looks_like_json = _JSON_START.search(start.lstrip()[:2000])
    if not start.strip():
        documents = []
    elif options.format is Format.json or (looks_like_json and not options.format):
        documents = _read_json(source, start.split("\n"))
    else:
        documents = _read_lines(source)
    if not documents:
        raise source.error(None, "it has no tokens. Give a file with annotated text.")
    if options.task is Task.segment and not options.format:
        _check_that_tokens_are_words(source, documents)
    return documents


def _read_json(source: Source, first_lines: list[str]) -> list[Document]:
    records = read_records(source, first_lines)
    first = next(records, None)
    if not first:
        return []
    read = read_token_lists if has_token_list(source, first[1]) else read_offsets
    return read(source, chain([first], records))


def _read_lines(source: Source) -> list[Document]:
    numbered = read_lines(source.path, source.options.encoding)
    lines = [line for _, line in islice(numbered, _LINES_THAT_SHOW_THE_LAYOUT)]
    file_format = source.options.format or _detect_format(source, lines)
    if file_format is Format.conllu:
        return conllu.read_conllu(source, lines)
    if file_format is Format.columns:
        return read_columns(source, lines)
    if source.options.task is not Task.segment:
        raise source.error(None, "--format words marks no spans. Pass --task segment.")
    return read_words(source)


def _detect_format(source: Source, lines: list[str]) -> Format:
    options = source.options
    rows = sample_rows(lines)
    if not rows:
        return Format.columns
    if mostly(_CSV_TAG.search(row[-1][-200:]) or _CSV_TAG.match(row[0]) for row in rows):
        raise source.error(
            None,
            "its cells are in quotes, or have commas or semicolons between them. Save it with "
            "tabs between the columns, and no quotes.",
        )
    columns = to_columns(rows)
    is_table = len(columns[0]) >= 0.8 * len(rows)
    if (
        is_table
        and len(columns) >= conllu.WIDTH
        and not options.token_column
        and mostly(map(conllu.ROW_ID.fullmatch, columns[0]))
        and "1" in columns[0][:3]
    ):
        return Format.conllu
    if options.task is not Task.segment or options.token_column or options.tag_column:
        return Format.columns
    # A few stray lines among tagged ones are for the column reader to report.
    has_table = len(columns) > 1 and len(columns[0]) > max(1, len(rows) / 2)
    if has_table and any(map(is_annotation, columns)):
        return Format.columns
    if is_table and len(columns) == 1 and all(len(cell.split()) < 2 for cell in columns[0]):
        is_short = sum(map(len, columns[0])) <= _LONGEST_USUAL_WORD * len(rows)
        if is_short and not all(map(str.strip, lines[1:-1])):
            return Format.columns
        raise source.error(
            None,
            "its lines have no spaces between words. Put them in; or pass --format columns if "
            "it has a word a line, or --format words if each line is to be a Doc of one word.",
        )
    if is_table and len(columns) > 1 and len(rows) >= _TELLING_NUMBER:
        raise source.error(
            None,
            f"nearly every line has {len(columns)} parts, which may be columns or words. "
            "Pass --format columns or --format words.",
        )
    return Format.words


def _check_that_tokens_are_words(source: Source, documents: list[Document]) -> None:
    words = [word for document in documents[:1000] for word in document.words]
    if len(words) < _TELLING_NUMBER:
        return
    if all(len(word) == 1 for word in words):
        problem = "every token is one character, so it does not show where words end"
    elif mostly(map(_WORD_WITH_POS.fullmatch, words)):
        problem = f"its words have tags attached, as in {words[0][:60]!r}"
    else:
        return
    raise source.error(
        None, f"{problem}. Give a file of plain words, or name its --format to read it as it is."
    )
