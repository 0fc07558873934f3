"""The records of a JSON or JSONL file, each with its place."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .lines import read_lines, read_text
from .progress import with_progress
from .source import Place, Source

Record = dict[str, Any]

MAX_JSON_BYTES = 250_000_000
_DECODER = json.JSONDecoder(strict=False)
_LIST_OF_RECORDS = re.compile(r'\s*\[(?!\s*")')
_NEXT_VALUE = re.compile(r"[^\s,]|\Z")
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def read_records(source: Source, first_lines: list[str]) -> Iterator[tuple[Place, Record]]:
    for place, value in with_progress(_read_values(source, first_lines), "Reading", "records"):
        match value:
            case dict():
                yield place, value
            case [str() as text, dict() as annotations]:  # as in spaCy's own examples
                yield place, {**annotations, "text": text}
            case _:
                raise source.error(
                    place, f'{str(value)[:60]} is no record. Write one as {{"text": ...}}.'
                )


def check_characters(source: Source, place: Place, text: str) -> None:
    if match := _HALF_A_CHARACTER.search(text):
        raise source.error(
            place, f"{match[0]!a} is half of a character, such as a cut emoji. Replace it with ?."
        )


def _read_values(source: Source, first_lines: list[str]) -> Iterator[tuple[Place, Any]]:
    path, encoding = source.path, source.options.encoding
    first, *others = filter(None, map(str.strip, first_lines))
    if first.startswith("{") and (first.endswith("}") or not others):
        for number, line in read_lines(path, encoding):
            yield from _decode(source, line, number)
    elif path.stat().st_size > MAX_JSON_BYTES:
        raise source.error(
            None,
            f"it is over the limit of {MAX_JSON_BYTES // 10**6} MB for one JSON list. Write a "
            "record a line (JSONL), or split the file.",
        )
    else:
        yield from _decode(source, read_text(path, encoding), 1)


def _decode(source: Source, text: str, first_line: int) -> Iterator[tuple[Place, Any]]:
    """One value at a time, which gives each its line and keeps the memory small."""
    opening = _LIST_OF_RECORDS.match(text)
    line, counted, count = first_line, 0, 0
    position = _skip_separators(text, opening.end() if opening else 0)
    while position < len(text) and not (opening and text[position] == "]"):
        line += text.count("\n", counted, position)
        counted, count = position, count + 1
        place = Place(line, count if opening else None)
        try:
            value, position = _DECODER.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise source.error(
                Place(first_line + error.lineno - 1),
                f"the JSON is broken at column {error.colno} ({error.msg}). Correct it, or "
                "export the file again.",
            ) from None
        except (RecursionError, ValueError):
            raise source.error(
                place, "the JSON nests too deeply or has too long a number. Remove that value."
            ) from None
        yield place, value
        position = _skip_separators(text, position)
    if opening and text[position:].strip() != "]":
        raise source.error(
            Place(line + text.count("\n", counted, position)),
            "the list of records should end here with ], and nothing after it. The file may be "
            "cut short or joined to another: export it again.",
        )


def _skip_separators(text: str, position: int) -> int:
    match = _NEXT_VALUE.search(text, position)
    return match.start() if match else len(text)
