"""Gazetteers and dictionaries: an entry a line, perhaps with jieba's count and tag after it."""

import re
from pathlib import Path

from .records import CorpusError

_TAG = re.compile("[a-z]{1,5}")


def read_names(path: Path) -> list[str]:
    """The lines that are not blank."""
    try:
        lines = path.read_text(encoding="utf-8").replace("\ufeff", "").split("\n")
    except UnicodeError:
        raise CorpusError(path, None, "it is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise CorpusError(
            path, None, f"it cannot be read ({error.strerror}). Check its name."
        ) from None
    return [name for line in lines if (name := line.strip())]


def read_word_list(path: Path) -> list[str]:
    """What follows a tab is dropped, as is a count with a tag.

    A count or a tag alone after a Latin word, as in "Windows 11", is taken for part of the
    entry, unless most lines have one.
    """
    rows = [row for line in read_names(path) if (row := _split(line))[0]]
    has_columns = 2 * sum(bool(rest) for _, rest in rows) > len(rows)
    return [
        word if has_columns or not _may_continue(word, rest) else f"{word} {rest}"
        for word, rest in rows
    ]


def _split(line: str) -> tuple[str, str]:
    """The word, and the count and tag after it."""
    if "\t" in line:
        return line.split("\t")[0], ""
    cells, rest = line.split(), []
    if len(cells) > 1 and _TAG.fullmatch(cells[-1]):
        rest.append(cells.pop())
    if len(cells) > 1 and cells[-1].isdecimal():
        rest.insert(0, cells.pop())
    return " ".join(cells), " ".join(rest)


def _may_continue(word: str, rest: str) -> bool:
    return bool(rest) and " " not in rest and word[-1].isascii()
