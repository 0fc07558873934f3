"""What a reader gives back, whatever the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class CorpusError(ValueError):
    """A file cannot be read. The message gives the place, the cause and the remedy."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        super().__init__(path, line, message)  # Pickle remakes a worker's error from these.

    def __str__(self) -> str:
        path, line, message = self.args
        return f"{path}, line {line}: {message}" if line else f"{path}: {message}"


class LabelledSpan(NamedTuple):
    """Half-open offsets and a label."""

    start: int
    end: int
    label: str


@dataclass(slots=True)
class Document:
    words: list[str]
    spans: list[LabelledSpan] = field(default_factory=list)
    # None where the file does not record the spacing.
    spaces: list[bool] | None = None
    pos: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    # False if more sentences may start in between, as in a paragraph.
    has_all_sentence_starts: bool = True
    # Where nobody has said whether there is a span.
    unannotated: list[LabelledSpan] = field(default_factory=list)
    rejected: list[LabelledSpan] = field(default_factory=list)
