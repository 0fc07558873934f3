"""JSON records with a list of tokens and a list of tags, as in Hugging Face's datasets."""

from collections.abc import Iterable
from sys import intern
from typing import Any

from ..tasks import Task
from .json_records import Record, check_characters
from .records import Document
from .sentences import Sentence, decode_spans, to_documents
from .source import Place, Source
from .tags import Tag, parse_tag

_TOKEN_KEYS = ("tokens", "words")
_TAG_KEYS = ("tags", "labels", "ner")
_TASK_KEYS = {Task.ner: "ner_tags", Task.chunk: "chunk_tags"}


def has_token_list(source: Source, record: Record) -> bool:
    if _tokens(record) is None:
        return False
    if source.options.task is Task.segment or _text(source, record) is None:
        return True
    tags = record.get(_tag_key(source, record))
    return isinstance(tags, list) and bool(tags) and isinstance(tags[0], str | int)


def read_token_lists(source: Source, records: Iterable[tuple[Place, Record]]) -> list[Document]:
    sentences, starts_document = [], False
    for place, record in records:
        words = _tokens(record)
        if words is None or not all(words):
            raise source.error(
                place, '"tokens" should be a list of strings, none of them empty. Correct it.'
            )
        if words == ["-DOCSTART-"]:
            starts_document = True
        elif not words:
            source.note_repair(place, "Empty records skipped")
        else:
            sentences.append(_read_sentence(source, place, record, words))
            sentences[-1].starts_document, starts_document = starts_document, False
    found = "words"
    if source.options.task is not Task.segment:
        found = f"tokens and {decode_spans(source, sentences).value} tags"
    source.findings.append(f"Read JSON with lists of {found}.")
    if any(sentence.pos for sentence in sentences):
        source.findings.append('Kept parts of speech from "pos_tags" as token.tag_.')
        for sentence in sentences:
            sentence.pos = sentence.pos or [""] * len(sentence.words)
    return to_documents(source, sentences)


def _strings(value: Any) -> list[str] | None:
    is_strings = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return list(map(intern, value)) if is_strings else None


def _tokens(record: Record) -> list[str] | None:
    return _strings(next((record[key] for key in _TOKEN_KEYS if key in record), None))


def _text(source: Source, record: Record) -> str | None:
    text = record.get(source.options.text_key or "text")
    return text if isinstance(text, str) else None


def _tag_key(source: Source, record: Record) -> str:
    usual = _TASK_KEYS[source.options.task]
    return source.options.spans_key or next((k for k in (usual, *_TAG_KEYS) if k in record), usual)


def _read_sentence(source: Source, place: Place, record: Record, words: list[str]) -> Sentence:
    sentence = Sentence([place.line], words, record=place.record, text=_text(source, record))
    pos = _strings(record.get("pos_tags"))
    if pos and len(pos) == len(words) and source.options.pos_column != 0:
        sentence.pos = pos
    check_characters(source, place, "".join(words + sentence.pos))
    if source.options.task is not Task.segment:
        key = _tag_key(source, record)
        tags = record.get(key)
        if not isinstance(tags, list) or len(tags) != len(words):
            raise source.error(
                place,
                f'"{key}" should be a list with a tag for each of the {len(words)} tokens. '
                "Correct it, or name another key with --spans-key.",
            )
        check_characters(source, place, "".join(map(str, tags)))
        sentence.tags = [_read_tag(source, place, tag) for tag in tags]
    return sentence


def _read_tag(source: Source, place: Place, tag: Any) -> Tag:
    names = source.options.tag_names
    if type(tag) is int:
        if not 0 <= tag < len(names):
            raise source.error(
                place,
                f"the tag {tag} is a number with no name. Give the names of 0, 1, 2 and so on, "
                "as in --tag-names O,B-PER,I-PER.",
            )
        tag = names[tag]
    parsed = parse_tag(tag.strip()) if isinstance(tag, str) else None
    if not parsed:
        raise source.error(
            place, f"{str(tag)[:60]!r} is not a tag. Write O, or a prefix and a label as in B-PER."
        )
    return parsed
