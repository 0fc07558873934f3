"""What to tell the user about a file that has been read."""

from collections import Counter
from collections.abc import Iterator

from ..tasks import Task
from .records import Document
from .source import Source

_PLACES_SHOWN = 5


def summarize(source: Source, documents: list[Document]) -> Iterator[str]:
    yield from source.findings
    yield f"It begins: {[word[:40] for word in documents[0].words[:8]]}"
    yield f"Documents: {len(documents):,}"
    if all(document.has_all_sentence_starts for document in documents):
        yield f"Sentences: {sum(len(document.sentence_starts) for document in documents):,}"
    tokens = sum(len(document.words) for document in documents)
    if source.options.task is Task.segment:
        characters = sum(len(word) for document in documents for word in document.words)
        yield f"Characters: {characters:,}"
        yield f"Words: {tokens:,}"
    else:
        yield f"Tokens: {tokens:,}"
        yield from _count_spans(source, documents)
    for what, places in source.repairs.items():
        shown = ", ".join(map(str, dict.fromkeys(places[:_PLACES_SHOWN])))
        more = " and more" if len(places) > _PLACES_SHOWN else ""
        yield f"{what}: {len(places):,}, at {shown}{more}"


def _count_spans(source: Source, documents: list[Document]) -> Iterator[str]:
    # A complete label with no spans shows as 0, since it may be mistyped.
    labels = Counter(dict.fromkeys(source.options.complete_labels, 0))
    labels.update(span.label for document in documents for span in document.spans)
    yield f"Spans: {labels.total():,}"
    for label, count in sorted(labels.items()):
        yield f"  {label}: {count:,}"
    if rejected := sum(len(document.rejected) for document in documents):
        yield f"Rejected spans: {rejected:,}"
    if source.options.complete_labels:
        yield f"Annotated only for: {', '.join(source.options.complete_labels)}"
