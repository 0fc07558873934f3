"""One span by character offsets, in any of the shapes that annotation tools give it."""

import re
from typing import Any

from .json_records import check_characters
from .records import LabelledSpan
from .source import Place, Source

# Label Studio quotes a line break as a backslash and an n.
_WHITESPACE = re.compile(r"\s|\\n")
_WHOLE_NUMBER = re.compile(r"[0-9]{1,9}(?:\.0)?")


def is_span(item: Any) -> bool:
    start, end, labels = _parts(item)
    return type(start) is int and type(end) is int and bool(labels)


def read_span(source: Source, place: Place, item: Any, text: str) -> list[LabelledSpan]:
    """A span for each of the item's labels."""
    if fault := _find_fault(item, text):
        if not source.options.lenient:
            raise source.error(
                place,
                f"the span {str(item)[:100]} {fault}. Correct it, or pass --lenient to drop "
                "such spans.",
            )
        source.note_repair(place, "Malformed spans dropped")
        return []
    start, end, labels = _parts(item)
    if text[start].isspace() or text[end - 1].isspace():
        source.note_repair(place, "Spans trimmed of whitespace")
        covered = text[start:end]
        start, end = end - len(covered.lstrip()), start + len(covered.rstrip())
    spans = [LabelledSpan(start, end, label.strip()) for label in labels]
    for span in spans:
        check_characters(source, place, span.label)
        source.check_label(place, span.label)
    return spans


def _parts(item: Any) -> tuple[Any, Any, list[Any]]:
    match item:
        case [start, end, label, *_]:
            return _offset(start), _offset(end), [label]
        case {"start": start, "end": end} | {"start_offset": start, "end_offset": end}:
            labels: Any = next(
                (item[key] for key in ("label", "labels", "type") if key in item), []
            )
            return _offset(start), _offset(end), labels if isinstance(labels, list) else [labels]
    return None, None, []


def _offset(value: Any) -> Any:
    """Data frames write 16 as 16.0, and forms as "16"."""
    if type(value) is not int and _WHOLE_NUMBER.fullmatch(str(value)):
        return int(float(value))
    return value


def _find_fault(item: Any, text: str) -> str | None:
    if not is_span(item):
        return "lacks a whole number for its start or end, or a label"
    start, end, labels = _parts(item)
    if not all(isinstance(label, str) and label.strip() for label in labels):
        return "has a label that is no name"
    if not 0 <= start < end <= len(text):
        return f"is no range within the text's {len(text):,} characters"
    if text[start].isspace() and text[start:end].isspace():
        return "covers only whitespace"
    quoted = item.get("text") if isinstance(item, dict) else None
    if isinstance(quoted, str):
        covered = text[start:end]
        if quoted != covered and _WHITESPACE.sub("", quoted) != _WHITESPACE.sub("", covered):
            return f"quotes {quoted[:60]!r}, but its offsets cover {covered[:60]!r}"
    return None
