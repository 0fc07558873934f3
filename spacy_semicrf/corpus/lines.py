"""Reading a text file line by line, with errors that name it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .records import CorpusError

MAX_LINE_LENGTH = 1_000_000


def read_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without their line ends."""
    try:
        with path.open(encoding=encoding) as file:
            lines = iter(partial(file.readline, MAX_LINE_LENGTH + 1), "")
            for number, line in enumerate(lines, start=1):
                # Files that were joined together have a byte order mark at each seam.
                line = line.removesuffix("\n").removeprefix("\ufeff")
                if len(line) >= MAX_LINE_LENGTH:
                    raise CorpusError(
                        path,
                        number,
                        f"the line reaches the limit of {MAX_LINE_LENGTH:,} characters. "
                        "Check that this is a file with one token a line.",
                    )
                yield number, line
    except UnicodeError:
        raise CorpusError(
            path, None, f"it is not {encoding} text. Name its encoding with --encoding."
        ) from None
    except LookupError:
        raise CorpusError(
            path, None, f"{encoding!r} is no text encoding. Give --encoding one such as cp1252."
        ) from None
