"""What a reader gives back, whatever the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple


class CorpusError(ValueError):
    """A file cannot be read. The message gives the place, the cause and the remedy."""

    def __init__(self, path: Path, line: int | None, message: str) -> None:
        place = f"{path}, line {line}" if line else str(path)
        super().__init__(f"{place}: {message}")


class LabelledSpan(NamedTuple):
    """Half-open token offsets and a label."""

    start: int
    end: int
    label: str


@dataclass
class Document:
    words: list[str] = field(default_factory=list)
    sentence_starts: list[int] = field(default_factory=list)
    spans: list[LabelledSpan] = field(default_factory=list)

    def add_sentence(self, words: list[str], spans: list[LabelledSpan]) -> None:
        offset = len(self.words)
        self.sentence_starts.append(offset)
        self.words.extend(words)
        self.spans.extend(
            LabelledSpan(start + offset, end + offset, label) for start, end, label in spans
        )
