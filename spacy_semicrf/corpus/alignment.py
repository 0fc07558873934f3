"""From spans over characters or parts of tokens to spans of whole tokens that do not overlap."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from .options import Misaligned, Overlaps
from .records import LabelledSpan
from .source import Place, Source


@dataclass
class Aligner:
    """Tokens, and the offsets at which each starts and ends."""

    source: Source
    place: Place
    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]

    def align(self, spans: list[LabelledSpan]) -> tuple[list[LabelledSpan], list[LabelledSpan]]:
        """The spans by token offsets, and the tokens around each one that was dropped."""
        aligned, dropped = [], []
        for start, end, label in spans:
            span = LabelledSpan(
                bisect_right(self.ends, start), bisect_left(self.starts, end), label
            )
            if (self.starts[span.start], self.ends[span.end - 1]) == (start, end):
                aligned.append(span)
            elif self.source.options.misaligned is Misaligned.expand:
                self.source.note_repair(self.place, "Spans expanded to whole tokens")
                aligned.append(span)
            elif self.source.options.misaligned is Misaligned.drop:
                self.source.note_repair(self.place, "Spans dropped for cutting a token")
                dropped.append(span)
            else:
                raise self.source.error(
                    self.place,
                    f"a span starts or ends inside a token of {self.quote(span)}. Correct it, "
                    "check --lang, or pass --misaligned expand or --misaligned drop.",
                )
        return aligned, dropped

    def without_overlaps(self, spans: list[LabelledSpan]) -> list[LabelledSpan]:
        distinct = sorted(set(spans))
        for _ in range(len(spans) - len(distinct)):
            self.source.note_repair(self.place, "Repeated spans kept once")
        clash = next(((a, b) for a, b in pairwise(distinct) if b.start < a.end), None)
        if not clash:
            return distinct
        if not self.source.options.overlaps:
            raise self.source.error(
                self.place,
                f"{self.quote(clash[0])} overlaps {self.quote(clash[1])}. Remove one, "
                "or pass --overlaps longest or --overlaps shortest.",
            )
        sign = -1 if self.source.options.overlaps is Overlaps.longest else 1
        taken, kept = bytearray(len(self.words)), []
        for span in sorted(distinct, key=lambda span: sign * (span.end - span.start)):
            if taken.find(1, span.start, span.end) < 0:
                taken[span.start : span.end] = b"\1" * (span.end - span.start)
                kept.append(span)
            else:
                self.source.note_repair(self.place, "Spans dropped for overlapping another")
        return sorted(kept)

    def quote(self, span: LabelledSpan) -> str:
        joint = "" if self.source.options.unspaced else " "
        return f"{joint.join(self.words[span.start : span.end])[:60]!r} ({span.label})"
