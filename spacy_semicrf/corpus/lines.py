"""Reading a text file, with errors that name it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from .records import CorpusError

MAX_LINE_LENGTH = 1_000_000
BYTE_ORDER_MARK = "\ufeff"


def read_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without their line ends."""
    with _open_text(path, encoding) as file:
        lines = iter(partial(file.readline, MAX_LINE_LENGTH + 1), "")
        for number, line in enumerate(lines, start=1):
            # Files that were joined together have a byte order mark at each seam.
            line = line.removesuffix("\n").removeprefix(BYTE_ORDER_MARK)
            if len(line) >= MAX_LINE_LENGTH:
                raise CorpusError(
                    path,
                    number,
                    f"the line reaches the limit of {MAX_LINE_LENGTH:,} characters. "
                    "Check that this is the right file, or break it into shorter lines.",
                )
            yield number, line


def read_text(path: Path, encoding: str, characters: int = -1) -> str:
    with _open_text(path, encoding) as file:
        return file.read(characters).removeprefix(BYTE_ORDER_MARK)


@contextmanager
def _open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with path.open(encoding=encoding) as file:
            yield file
    except UnicodeError:
        raise CorpusError(
            path, None, f"it is not {encoding} text. Name its encoding with --encoding."
        ) from None
    except LookupError:
        raise CorpusError(
            path, None, f"{encoding!r} is no text encoding. Give --encoding one such as cp1252."
        ) from None
    except OSError as error:
        raise CorpusError(
            path, None, f"it cannot be read ({error.strerror}). Check its name and permissions."
        ) from None
