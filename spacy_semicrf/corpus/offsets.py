"""JSON records with a text, and spans by character offsets."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from sys import intern

import spacy
from spacy.tokens import Doc

from ..languages import TOKENIZERS
from ..tasks import Task
from .alignment import Aligner
from .exports import MarkedText, read_export
from .json_records import Record
from .lines import MAX_LINE_LENGTH
from .records import Document, LabelledSpan
from .source import Place, Source

# spaCy's tokenizer can take time quadratic in the length of a run.
MAX_RUN_WITHOUT_SPACES = 2000
_LONG_RUN = re.compile(rf"(?<!\S)\S{{{MAX_RUN_WITHOUT_SPACES + 1}}}")


def read_offsets(source: Source, records: Iterable[tuple[Place, Record]]) -> list[Document]:
    options = source.options
    if options.task is Task.segment:
        raise source.error(
            None, 'its records have no "tokens" list of words. For its spans, pass --task ner.'
        )
    config = {"tokenizer": TOKENIZERS[options.lang]} if options.lang in TOKENIZERS else {}
    tokenizer = spacy.blank(options.lang, config={"nlp": config}).tokenizer
    documents = [_to_document(source, marked, tokenizer) for marked in _texts(source, records)]
    if not documents:
        raise source.error(
            None,
            "no record is annotated and accepted. Export annotated records, with spans as in "
            '"spans": [{"start": 0, "end": 3, "label": "PER"}].',
        )
    source.findings.append("Read JSON with spans by character offsets.")
    return documents


def _texts(source: Source, records: Iterable[tuple[Place, Record]]) -> Iterator[MarkedText]:
    """Binary annotation asks about a text once for each span, so its answers are gathered."""
    judged: dict[str, MarkedText] = {}
    for place, record in records:
        marked = read_export(source, place, record)
        if not marked:
            continue
        if not marked.is_binary:
            yield marked
        elif source.options.task is Task.chunk:
            raise source.error(
                place,
                "single spans were accepted or rejected, and chunks need whole texts annotated. "
                "Pass --task ner.",
            )
        elif (first := judged.setdefault(marked.text, marked)) is not marked:
            first.spans += marked.spans
            first.rejected += marked.rejected
    if judged:
        source.findings.append(
            f"Texts in which only single spans were judged, the rest left unknown: {len(judged):,}"
        )
    yield from judged.values()


def _to_document(source: Source, marked: MarkedText, tokenizer: Callable[[str], Doc]) -> Document:
    text, place = marked.text, marked.place
    if len(text) >= MAX_LINE_LENGTH:
        raise source.error(
            place, f"the text reaches the limit of {MAX_LINE_LENGTH:,} characters. Split it."
        )
    bounds = _given_tokens(source, marked) or _tokenize(source, marked, tokenizer)
    starts, ends = zip(*bounds, strict=True)
    words = [intern(text[start:end]) for start, end in bounds]
    spaces = [
        end < following for end, following in zip(ends, [*starts[1:], len(text)], strict=True)
    ]
    aligner = Aligner(source, place, words, starts, ends)
    spans, unannotated = aligner.align(marked.spans)
    rejected = set(aligner.align(marked.rejected)[0])
    if disputed := rejected.intersection(spans):
        if not source.options.lenient:
            raise source.error(
                place,
                f"{aligner.quote(min(disputed))} is both accepted and rejected in this text's "
                "records. Remove one answer, or pass --lenient to drop both.",
            )
        source.note_repair(place, "Texts with spans dropped as both accepted and rejected")
    return Document(
        words,
        aligner.without_overlaps([span for span in spans if span not in disputed]),
        spaces,
        sentence_starts=[0],
        has_all_sentence_starts=False,
        unannotated=[LabelledSpan(0, len(words), "")] if marked.is_binary else unannotated,
        rejected=sorted(rejected - disputed),
    )


def _given_tokens(source: Source, marked: MarkedText) -> list[tuple[int, int]] | None:
    """The tokens that the annotator saw, if they cover the text as spaCy's do."""
    if source.options.unspaced or not isinstance(marked.tokens, list):
        return None
    bounds = []
    for token in marked.tokens:
        match token:
            case {"start": int() as start, "end": int() as end} if start < end:
                bounds.append((start, end))
            case _:
                return None
    text = marked.text
    gaps = pairwise([*bounds, (len(text), len(text))])
    covers = all(
        end == start or (start == end + 1 and text[end:start] == " ")
        for (_, end), (start, _) in gaps
    )
    return bounds if covers and bounds and bounds[0][0] == 0 else None


def _tokenize(
    source: Source, marked: MarkedText, tokenizer: Callable[[str], Doc]
) -> list[tuple[int, int]]:
    if not source.options.unspaced and _LONG_RUN.search(marked.text):
        raise source.error(
            marked.place,
            f"the text has over {MAX_RUN_WITHOUT_SPACES:,} characters in a row with no space. "
            "Shorten that run, or name the text's language with --lang.",
        )
    doc = tokenizer(marked.text)
    if doc.text != marked.text:
        raise source.error(
            marked.place, f"the tokenizer for {source.options.lang} alters the text. Try --lang xx."
        )
    return [(start, start + length) for start, length in doc.to_array(["IDX", "LENGTH"]).tolist()]
