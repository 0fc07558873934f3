"""Gives a model its segment table and its lists of names."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from thinc.api import Model

from ..corpus.segment_table import SegmentTable
from ..models.shim import shim_of
from ..models.tokens import Tokens
from ..nn.batch import TokenBatch
from ..nn.segment_table import keys_from_corpus
from ..nn.string_index import string_keys

Updates = Literal["fixed", "tuned", "random"]
LONGEST_NAME = 200
_PAPERS_WIDTH = 50


def add_table(
    model: Model,
    units: type[Tokens],
    source: Path | int,
    updates: Updates,
    read_corpus: Callable[[], Sequence[TokenBatch]],
) -> None:
    """From a file; or from the corpus, with this many wrong segments, and random vectors."""
    shim, vectors = shim_of(model), None
    if not (reach := shim.module.reach):
        raise ValueError(
            "The model's head scores words and no segments, so it cannot use a segment table. "
            "Choose another preset than labeler or crf, or give no table."
        )
    if isinstance(source, int):
        keys, width = keys_from_corpus(read_corpus(), reach, source), _PAPERS_WIDTH
    else:
        table = SegmentTable.from_disk(source)
        forms, lengths = units.forms_of(table.segments)
        keys, rows = np.unique(string_keys(forms, lengths), return_index=True)
        is_used = (lengths[rows] > 0) & (lengths[rows] <= reach)
        keys, width = keys[is_used], table.vectors.shape[1]
        if len(keys) and updates != "random":
            vectors = _standardised(table.vectors[rows[is_used]])
    if not len(keys):
        raise ValueError(f"The segment table has no segment of 1 to {reach} tokens. Give another.")
    is_tuned = vectors is None or updates == "tuned"
    shim.grow(table_rows=len(keys), table_width=width, table_tuned=int(is_tuned))
    shim.module.segment_head().table.fill(keys, vectors)


def _standardised(vectors: np.ndarray) -> np.ndarray:
    """So that tables of any make suit the same learning rate."""
    vectors -= vectors.mean(0)
    vectors /= 2 * vectors.std(0) + 1e-6
    return vectors


def add_names(model: Model, units: type[Tokens], names: list[list[str]], index: int) -> None:
    forms, lengths = units.forms_of(names)
    if lengths.max(initial=0) > LONGEST_NAME:
        raise ValueError(
            f"The name {' '.join(names[lengths.argmax()])[:60]!r}... is over the limit of "
            f"{LONGEST_NAME} tokens. Give one name an entry."
        )
    lengths = lengths[lengths > 0]
    firsts = forms[lengths.cumsum() - lengths]
    shim_of(model).module.gazetteer.add(string_keys(forms, lengths), firsts, lengths, index)
