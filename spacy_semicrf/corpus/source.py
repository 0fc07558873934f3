"""A file being read: its options, and what the user must be told about it."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .options import Options
from .records import CorpusError


class Place(NamedTuple):
    """A line, and the record on it where a line can hold many."""

    line: int
    record: int | None = None

    def __str__(self) -> str:
        return f"line {self.line}" + (f" (record {self.record})" if self.record else "")


@dataclass
class Source:
    path: Path
    options: Options
    findings: list[str] = field(default_factory=list)
    repairs: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))

    def error(self, place: Place | None, message: str) -> CorpusError:
        if place and place.record:
            message = f"in record {place.record}, {message}"
        return CorpusError(self.path, place.line if place else None, message)

    def note_repair(self, place: Place, what: str) -> None:
        self.repairs[what].append(place)

    def check_label(self, place: Place, label: str) -> None:
        allowed = self.options.complete_labels
        if allowed and label not in allowed:
            raise self.error(
                place,
                f"a span is labelled {label!r}, but --complete-labels says that the file is "
                f"annotated only for {', '.join(allowed)}. Add the label there, or remove it here.",
            )
