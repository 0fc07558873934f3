"""What the records of Prodigy, Doccano and Label Studio say about a text."""

from dataclasses import dataclass, field
from typing import Any

from .json_records import Record, check_characters
from .json_spans import is_span, read_span
from .options import Annotation, Answers
from .records import LabelledSpan
from .source import Place, Source

_TEXT_KEYS = ("text", "data", "content")
_SPAN_KEYS = ("spans", "entities", "ents", "label", "labels", "annotations")
# Lists of offsets that are no annotator's spans.
_OTHER_KEYS = ("tokens", "sents", "relations", "predictions", "drafts")


@dataclass
class MarkedText:
    """A text, and spans by character offsets."""

    place: Place
    text: str
    spans: list[LabelledSpan] = field(default_factory=list)
    rejected: list[LabelledSpan] = field(default_factory=list)
    # Only the spans were judged, and not the rest of the text.
    is_binary: bool = False
    # The file's own tokens, if it has any.
    tokens: Any = None


def read_export(source: Source, place: Place, record: Record) -> MarkedText | None:
    """None for a record that holds no annotator's judgement, which is reported."""
    is_task = isinstance(record.get("data"), dict)
    text = _find_text(source, place, record["data"] if is_task else record, is_task)
    items = _label_studio_spans(source, place, record) if is_task else _spans(source, place, record)
    answer = record.get("answer", "accept")
    is_binary = _is_binary(source, place, record)
    if not text.strip():
        skipped = "Empty records skipped"
    elif items is None or (is_binary and not items):
        skipped = "Records skipped as not annotated"
    elif answer == "ignore" or (answer == "reject" and not is_binary):
        skipped = f'Records skipped for the answer "{answer}"'
    else:
        marked = MarkedText(place, text, is_binary=is_binary, tokens=record.get("tokens"))
        for item in items:
            verdict = item.get("answer", answer) if isinstance(item, dict) else answer
            if verdict == "ignore":
                marked.is_binary = True
                source.note_repair(place, 'Spans skipped for the answer "ignore"')
            else:
                spans = marked.rejected if verdict == "reject" else marked.spans
                spans += read_span(source, place, item, text)
        marked.is_binary |= bool(marked.rejected)
        return marked
    source.note_repair(place, skipped)
    return None


def _find_text(source: Source, place: Place, record: Record, is_task: bool) -> str:
    strings = [key for key, value in record.items() if isinstance(value, str)]
    usual = [key for key in _TEXT_KEYS if key in strings]
    # A task's data holds only what the user uploaded, so a lone string there is the text.
    keys = usual[:1] or (strings if is_task and "text" not in record else [])
    if source.options.text_key:
        keys = [source.options.text_key]
    if len(keys) != 1 or keys[0] not in strings:
        raise source.error(
            place,
            f"none of the keys {list(record)[:20]} plainly holds the text. Add it as a string "
            'under "text", or name its key with --text-key.',
        )
    check_characters(source, place, record[keys[0]])
    return str(record[keys[0]])


def _is_binary(source: Source, place: Place, record: Record) -> bool:
    answer = record.get("answer", "accept")
    # Other data sets use the key for other things, and Prodigy always adds a hash.
    if answer not in ("accept", "reject", "ignore") and (
        "_input_hash" in record or "spans" in record
    ):
        raise source.error(
            place, f"the answer {str(answer)[:60]!r} is unknown. Write accept, reject or ignore."
        )
    if source.options.answers:
        return source.options.answers is Answers.binary
    if answer == "reject" and "_view_id" not in record:
        raise source.error(
            place,
            'the answer is "reject", and no "_view_id" says what was asked. Pass --answers binary '
            "if single spans were judged, or --answers accepted to keep only accepted texts.",
        )
    return bool(record.get("_view_id") == "ner")


def _spans(source: Source, place: Place, record: Record) -> list[Any] | None:
    lists = {key: value for key, value in record.items() if isinstance(value, list)}
    keys = [
        key
        for key, items in lists.items()
        if key not in _OTHER_KEYS and any(map(is_span, items[:1]))
    ]
    if source.options.spans_key:
        keys = [key for key in lists if key == source.options.spans_key]
    elif len(keys) > 1:
        raise source.error(place, f"the keys {keys} all hold spans. Choose with --spans-key.")
    elif not keys:
        # What stands under a usual key is read, so that a fault in it is reported.
        keys = sorted((key for key in _SPAN_KEYS if key in lists), key=lambda key: not lists[key])
    if keys:
        return lists[keys[0]]
    # Prodigy and Label Studio leave the key out where an annotator found nothing.
    was_seen = "answer" in record or record.get("annotation_id") is not None
    return [] if was_seen and not any(record.get(key) for key in _SPAN_KEYS) else None


def _label_studio_spans(source: Source, place: Place, task: Record) -> list[Any] | None:
    annotations = task.get("annotations", task.get("completions")) or []
    if not isinstance(annotations, list) or not all(
        isinstance(annotation, dict) and isinstance(annotation.get("result"), list)
        for annotation in annotations
    ):
        raise source.error(place, 'an annotation has no "result" list. Export the file again.')
    done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    done = [annotation for annotation in done if annotation.get("ground_truth")] or done
    versions = [_span_results(source, place, annotation["result"]) for annotation in done]
    if len({frozenset(map(_identity, version)) for version in versions}) > 1:
        if not source.options.annotation:
            raise source.error(
                place,
                f"its {len(versions)} annotations differ. Mark one as the ground truth, or pass "
                "--annotation first or --annotation last.",
            )
        source.note_repair(place, "Records with differing annotations, of which one was kept")
    if not versions:
        return None
    return versions[-1 if source.options.annotation is Annotation.last else 0]


def _span_results(source: Source, place: Place, results: list[Any]) -> list[Any]:
    values = []
    for result in results:
        if not isinstance(result, dict):
            values.append(result)
        elif "labels" in str(result.get("type", "labels")) or is_span(result.get("value")):
            values.append(result.get("value"))
        else:
            source.note_repair(place, "Results skipped as no labelled spans")
    return values


def _identity(value: Any) -> str:
    keys = ("start", "end", "labels")
    return repr([value.get(key) for key in keys] if isinstance(value, dict) else value)
