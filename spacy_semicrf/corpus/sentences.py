"""From tagged sentences to documents."""

from collections.abc import Iterator, MutableSequence
from dataclasses import dataclass, field
from itertools import accumulate, chain
from typing import TypeVar

from .records import Document, LabelledSpan
from .source import Place, Source
from .spacing import spaces_in_text, spaces_in_unspaced_text
from .tags import BrokenTagsError, Scheme, Tag, decode_tags, detect_scheme

Item = TypeVar("Item")


@dataclass(slots=True)
class Sentence:
    # Each token's line, or only the first where they share one.
    lines: MutableSequence[int]
    words: list[str]
    starts_document: bool = False
    record: int | None = None
    text: str | None = None
    spaces: list[bool] | None = None
    has_tagged_spaces: bool = False
    pos: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    spans: list[LabelledSpan] = field(default_factory=list)
    unannotated: list[LabelledSpan] = field(default_factory=list)

    def place(self, token: int = 0) -> Place:
        return Place(self.lines[min(token, len(self.lines) - 1)], self.record)


def decode_spans(source: Source, sentences: list[Sentence]) -> Scheme:
    """Replace the sentences' tags by the spans that they mark."""
    scheme = detect_scheme(sentence.tags for sentence in sentences)
    for sentence in sentences:
        try:
            sentence.spans = decode_tags(sentence.tags, scheme)
        except BrokenTagsError as error:
            place = sentence.place(error.index)
            if not source.options.lenient:
                raise source.error(
                    place,
                    f"the file's tags are {scheme.value}, but at {sentence.words[error.index]!r} "
                    f"{error}. Correct the tag, or pass --lenient to start a new span wherever a "
                    "tag cannot continue one.",
                ) from None
            source.note_repair(place, "Sentences whose broken tags were mended")
            sentence.spans = decode_tags(sentence.tags, None)
        for span in sentence.spans:
            source.check_label(sentence.place(span.start), span.label)
        sentence.tags.clear()
    return scheme


def to_documents(source: Source, sentences: list[Sentence]) -> list[Document]:
    """Where a file marks no documents, nothing says that sentences are related: each is one."""
    _take_spacing_from_text(source, sentences)
    # Text with a space after every token was joined from the tokens, and would give them away.
    if not any(map(_shows_real_spacing, sentences)):
        for sentence in sentences:
            sentence.spaces = None
    return [_join(source, group) for group in _group(sentences)]


def _shows_real_spacing(sentence: Sentence) -> bool:
    return sentence.has_tagged_spaces or not all((sentence.spaces or [])[:-1])


def _take_spacing_from_text(source: Source, sentences: list[Sentence]) -> None:
    for sentence in sentences:
        if sentence.text is None:
            continue
        spaces = spaces_in_text(sentence.words, sentence.text)
        if spaces:
            # The comment does not say what follows the sentence.
            follows = not source.options.unspaced and (not sentence.spaces or sentence.spaces[-1])
            sentence.spaces = [*spaces[:-1], follows]
        else:
            source.note_repair(sentence.place(), "Text comments unused, as the tokens differ")


def _group(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    has_documents = any(sentence.starts_document for sentence in sentences)
    group: list[Sentence] = []
    for sentence in sentences:
        if group and (sentence.starts_document or not has_documents):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def _join(source: Source, sentences: list[Sentence]) -> Document:
    starts = list(accumulate((len(sentence.words) for sentence in sentences[:-1]), initial=0))
    document = Document(
        words=_concatenate([sentence.words for sentence in sentences]),
        pos=_concatenate([sentence.pos for sentence in sentences]),
        sentence_starts=starts,
    )
    if all(sentence.spaces for sentence in sentences):
        document.spaces = _concatenate([sentence.spaces or [] for sentence in sentences])
    elif source.options.unspaced:
        document.spaces = spaces_in_unspaced_text(document.words, source.options.task)
    for offset, sentence in zip(starts, sentences, strict=True):
        document.spans += _shift(sentence.spans, offset)
        document.unannotated += _shift(sentence.unannotated, offset)
        if document.spaces and sentence.spaces:
            document.spaces[offset : offset + len(sentence.words)] = sentence.spaces
    if document.spaces:
        document.spaces[-1] = False
    return document


def _concatenate(lists: list[list[Item]]) -> list[Item]:
    """A lone list is not copied, which saves much memory where each sentence is a document."""
    return lists[0] if len(lists) == 1 else list(chain.from_iterable(lists))


def _shift(spans: list[LabelledSpan], offset: int) -> list[LabelledSpan]:
    if not offset:
        return spans
    return [LabelledSpan(start + offset, end + offset, label) for start, end, label in spans]
