"""Finding which columns of a file hold the tokens, the tags and the parts of speech."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from operator import eq
from typing import NamedTuple

from ..tasks import Task
from .blocks import marks_document
from .source import Source
from .tags import parse_tag, parse_word_tag

Column = Sequence[str]

_UNIVERSAL_POS = re.compile("ADJ|ADP|ADV|AUX|[CS]CONJ|DET|NOUN|NUM|PART|PRON|PROPN|PUNCT|VERB")
# The commonest tags of the Penn, Penn Chinese, Stuttgart and Peking tag sets.
_OTHER_POS = re.compile(
    r"NNP?S?|VB[DGNPZ]?|JJ[RS]?|RB|IN|DT|CD|CC|TO|MD|POS|PRP\$?"
    r"|N[RT]|V[VACE]|PU|AD|DE[CG]|PN|LC"
    r"|NE|ART|APPR|ADJ[AD]|V[VA]FIN|\$[.,(]"
    r"|n[rstz]?|vn?|[wudpmqr]"
)


class Layout(NamedTuple):
    """The number of columns, and which hold what, from 0."""

    width: int
    token: int
    tag: int | None
    pos: int | None


def split_cells(line: str, width: int | None = None) -> list[str]:
    """Empty cells are padding, unless the line needs them to have `width` columns."""
    # Not str.split(): a no-break or ideographic space can be a token or part of one.
    stripped = line.rstrip()
    separator = "\t" if "\t" in stripped else " "
    cells = stripped.split(separator)
    if "" in cells or (separator == "\t" and " " in stripped):
        cells = [cell.strip(" ") or cell for cell in cells if cell]
    if cells and len(cells) != width and line.count("\t") + 1 == width:
        return line.split("\t")
    return cells


def sample_rows(lines: list[str]) -> list[list[str]]:
    """The cells of the lines that surely are no comments."""
    kept = (line for line in lines if not line.startswith("#") and not marks_document(line))
    return [row for row in map(split_cells, kept) if row]


def to_columns(rows: list[list[str]]) -> list[Column]:
    """The columns of the rows that have the commonest width."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    return list(zip(*(row for row in rows if len(row) == width), strict=True))


def is_annotation(column: Column) -> bool:
    return mostly(map(parse_word_tag, column)) or _is_pos(column) or _counts_rows(column)


def find_layout(source: Source, lines: list[str]) -> Layout:
    options = source.options
    rows = sample_rows(lines) or [split_cells(line) for line in lines if line.strip()]
    if not rows:
        raise source.error(None, "it starts with no tokens. Remove the empty lines.")
    columns = to_columns(rows)
    token = named_column(source, "--token-column", options.token_column, len(columns))
    tag = named_column(source, "--tag-column", options.tag_column, len(columns))
    pos = named_column(source, "--pos-column", options.pos_column, len(columns))

    def unclaimed() -> dict[int, Column]:
        return {i: cells for i, cells in enumerate(columns) if i not in (token, tag, pos)}

    if tag is None and options.task is not Task.segment:
        tag = _find_span_tags(source, unclaimed(), len(columns))
    elif tag is None and len(columns) > 1:
        tag = _find_word_tags(unclaimed())
    if token is None:
        token = _find_tokens(source, unclaimed())
    if options.pos_column is None:
        found = [i for i, cells in unclaimed().items() if _is_pos(cells)]
        pos = min(found, key=lambda i: _is_pos(columns[i], [_UNIVERSAL_POS]), default=None)
    if len({token, tag, pos} - {None}) < 3 - [tag, pos].count(None):
        raise source.error(None, "two of the column options name one column. Give each its own.")
    return Layout(len(columns), token, tag, pos)


def named_column(source: Source, option: str, number: int | None, width: int) -> int | None:
    if number and number > width:
        raise source.error(None, f"it has {width} columns. Give {option} 1 to {width}.")
    return number - 1 if number else None


def mostly(results: Iterable[object]) -> bool:
    passed = list(map(bool, results))
    return 2 * sum(passed) > len(passed)


def _is_pos(column: Column, sets: Sequence[re.Pattern[str]] = (_UNIVERSAL_POS, _OTHER_POS)) -> bool:
    return any(mostly(map(tag_set.fullmatch, column)) for tag_set in sets)


def _counts_rows(column: Column) -> bool:
    return list(column[:3]) in (["0", "1", "2"], ["1", "2", "3"])


def _find_span_tags(source: Source, columns: dict[int, Column], width: int) -> int:
    tagged = {i: cells for i, cells in columns.items() if mostly(map(parse_tag, cells))}
    if not tagged or width < 2:
        raise source.error(
            None,
            "no column has tags such as O, B-PER and I-PER beside a column of tokens. Give one "
            "token a line, with tabs or spaces between the columns; "
            "or, if the file marks words, pass --task segment.",
        )
    return choose_tag_column(source, tagged)


def choose_tag_column(source: Source, tagged: dict[int, Column]) -> int:
    """Of the columns that hold tags, the task's."""
    # CoNLL-2003 has syntactic chunks before its entities.
    chunks = [i for i, cells in tagged.items() if {"B-NP", "I-NP"} & set(cells)]
    others = [i for i in tagged if i not in chunks]
    fitting = (chunks if source.options.task is Task.chunk else others) or list(tagged)
    if len(fitting) > 1:
        numbers = " and ".join(str(i + 1) for i in fitting)
        raise source.error(None, f"columns {numbers} hold tags. Choose with --tag-column.")
    return fitting[0]


def _find_word_tags(columns: dict[int, Column]) -> int | None:
    """The column that puts characters into words, if the tokens are not words already."""
    has_characters = any(
        all(len(cell) == 1 for cell in cells[1:]) and not is_annotation(cells)
        for cells in columns.values()
    )
    for i, cells in columns.items():
        # Entities leave tokens outside, and words do not.
        if mostly(tag and tag[1] for tag in map(parse_word_tag, cells)) and (
            mostly(len(cell) == 1 for cell in cells) or (has_characters and "O" not in cells)
        ):
            return i
    return None


def _find_tokens(source: Source, columns: dict[int, Column]) -> int:
    words = {
        i: cells
        for i, cells in columns.items()
        if not mostly(map(parse_tag, cells)) and not mostly(map(str.isdigit, cells))
    }
    if not words:
        raise source.error(None, "no column looks like tokens. Name it with --token-column.")
    # A sentence's or document's name repeats from line to line.
    return min(words, key=lambda i: (_is_pos(words[i]), mostly(map(eq, words[i], words[i][1:]))))
