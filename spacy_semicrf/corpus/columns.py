"""CoNLL column files: a token a line, and a blank line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from operator import eq
from pathlib import Path
from typing import NamedTuple

from ..tasks import Task
from .lines import read_lines
from .records import CorpusError, Document
from .tags import BrokenTagsError, Scheme, decode_tags, detect_scheme, parse_tag

_LINES_THAT_SHOW_THE_LAYOUT = 5000
_NO_TOKENS = "it has no tokens. Give a file with a token and tag a line."
_COMMENT = re.compile(r"#(?:[\s#]|$|\w+\s*=)")
_NEW_DOCUMENT = re.compile(r"#\s*newdoc\b")
_TAG_HEADING = re.compile(r"(?i)(?:(?:ner?|entity|bio|iob2?|gold)[ _-]?)?(?:tags?|labels?|)")
# Spreadsheets quote a cell that holds a comma or a quotation mark.
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")+)"')


class Layout(NamedTuple):
    """The number of columns, and which hold the token and the tag, from 0."""

    width: int
    token: int
    tag: int


@dataclass
class ColumnCorpus:
    documents: list[Document]
    layout: Layout
    scheme: Scheme


@dataclass
class _Sentence:
    starts_document: bool
    lines: list[int]
    words: list[str]
    tags: list[tuple[str, str]]


def read_columns(
    path: Path,
    *,
    task: Task = Task.ner,
    encoding: str = "utf-8",
    token_column: int | None = None,
    tag_column: int | None = None,
    lenient: bool = False,
) -> ColumnCorpus:
    """Read a column file. Columns count from 1 and are found unless given.

    `-DOCSTART-` lines or `# newdoc` comments separate documents. In a file that has
    none, nothing says that neighbouring sentences are related: each is a document.
    """
    lines = read_lines(path, encoding)
    head = list(islice(lines, _LINES_THAT_SHOW_THE_LAYOUT))
    layout = _find_layout(path, [line for _, line in head], task, token_column, tag_column)
    sentences = list(_read_sentences(path, chain(head, lines), layout))
    scheme = detect_scheme(sentence.tags for sentence in sentences)
    has_documents = any(sentence.starts_document for sentence in sentences)
    documents: list[Document] = []
    for sentence in sentences:
        try:
            spans = decode_tags(sentence.tags, None if lenient else scheme)
        except BrokenTagsError as error:
            raise CorpusError(
                path,
                sentence.lines[error.index],
                f"the file's tags are {scheme.value}, but {error}. Correct the tag, or pass "
                "--lenient to start a new span wherever a tag cannot continue one.",
            ) from None
        if sentence.starts_document or not has_documents or not documents:
            documents.append(Document())
        documents[-1].add_sentence(sentence.words, spans)
    if not documents:
        raise CorpusError(path, None, _NO_TOKENS)
    return ColumnCorpus(documents, layout, scheme)


def _split(line: str, width: int | None = None) -> list[str]:
    """Empty cells are padding, unless the line needs them to have `width` columns."""
    # Not str.split(): a no-break or ideographic space can be a token or part of one.
    separator = "\t" if "\t" in line.rstrip() else " "
    cells = [cell.strip(" ") or cell for cell in line.rstrip().split(separator) if cell]
    if cells and len(cells) != width and line.count("\t") + 1 == width:
        return line.split("\t")
    return cells


def _find_layout(
    path: Path, lines: list[str], task: Task, token_column: int | None, tag_column: int | None
) -> Layout:
    rows = [_split(line) for line in lines if not line.startswith("#")]
    rows = [row for row in rows if row and "-DOCSTART-" not in row]
    if not rows:
        raise CorpusError(path, None, _NO_TOKENS)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    for option, column in (("--token-column", token_column), ("--tag-column", tag_column)):
        if column is not None and not 1 <= column <= width:
            raise CorpusError(path, None, f"it has {width} columns. Give {option} 1 to {width}.")

    def mostly(test_results: Iterable[object], size: int) -> bool:
        return 2 * sum(map(bool, test_results)) > size

    tagged = [i for i, cells in enumerate(columns) if mostly(map(parse_tag, cells), len(cells))]
    if tag_column:
        tag = tag_column - 1
    elif not tagged or width < 2:
        raise CorpusError(
            path,
            None,
            "no column has tags such as O, B-PER and I-PER beside a column of tokens. Give one "
            "token a line, with tabs or spaces between the columns; name --encoding if it is "
            "not UTF-8.",
        )
    else:
        tag = _choose_tag_column(path, columns, tagged, task)
    if token_column:
        return Layout(width, token_column - 1, tag)
    words = [
        i
        for i, cells in enumerate(columns)
        if i != tag and i not in tagged and not mostly(map(str.isdigit, cells), len(cells))
    ]
    if not words:
        raise CorpusError(path, None, "no column looks like tokens. Name it with --token-column.")
    # A sentence's or document's name repeats from line to line.
    varied = [i for i in words if not mostly(map(eq, columns[i], columns[i][1:]), len(columns[i]))]
    return Layout(width, (varied or words)[0], tag)


def _choose_tag_column(
    path: Path, columns: list[tuple[str, ...]], tagged: list[int], task: Task
) -> int:
    # CoNLL-2003 has syntactic chunks before its entities.
    chunks = [i for i in tagged if {"B-NP", "I-NP"} & set(columns[i])]
    fitting = (chunks if task is Task.chunk else [i for i in tagged if i not in chunks]) or tagged
    if len(fitting) > 1:
        numbers = " and ".join(str(i + 1) for i in fitting)
        raise CorpusError(path, None, f"columns {numbers} hold tags. Choose with --tag-column.")
    return fitting[0]


def _read_sentences(
    path: Path, lines: Iterable[tuple[int, str]], layout: Layout
) -> Iterator[_Sentence]:
    sentence = _Sentence(False, [], [], [])
    before_first_token = True
    for number, line in lines:
        cells = _split(line, layout.width)
        starts_document = "-DOCSTART-" in cells or bool(_NEW_DOCUMENT.match(line))
        if starts_document or not cells:
            if sentence.words:
                yield sentence
                sentence = _Sentence(False, [], [], [])
            sentence.starts_document |= starts_document
            continue
        fits = len(cells) == layout.width
        tag = parse_tag(cells[layout.tag]) if fits else None
        if tag and not cells[layout.token]:
            raise CorpusError(path, number, "the tag has no token. Add it, or remove the line.")
        if tag:
            sentence.lines.append(number)
            sentence.words.append(_unquote(cells[layout.token]))
            sentence.tags.append(tag)
            before_first_token = False
        elif not sentence.words and _COMMENT.match(line):
            continue
        elif not fits:
            raise CorpusError(
                path,
                number,
                f"{line[:60]!r} has {len(cells)} columns, and other lines have {layout.width}. "
                "Complete or remove the line; put tabs between columns if tokens hold spaces.",
            )
        elif not (before_first_token and _TAG_HEADING.fullmatch(cells[layout.tag])):
            raise CorpusError(
                path,
                number,
                f"{cells[layout.tag][:60]!r} in column {layout.tag + 1} is not a tag. Write O, "
                "or a prefix and a label as in B-PER; or name another column with --tag-column.",
            )
    if sentence.words:
        yield sentence


def _unquote(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell) if cell.startswith('"') else None
    if match and ('"' in match[1] or "," in match[1]):
        return match[1].replace('""', '"')
    return cell
