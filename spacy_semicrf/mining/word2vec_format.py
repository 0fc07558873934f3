"""Segment tables to and from word2vec's text and binary formats."""

from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from ..corpus.records import CorpusError
from ..corpus.segment_table import SegmentTable
from .files import replacing
from .keys import escape, fold, key_of, tokens_of, unescape
from .raw import READ_ERRORS, ending_of, open_file

# Of the count times the width. gensim takes the header's word for it, and allocates that.
_MOST_NUMBERS = 2_000_000_000


def read_word2vec(path: Path, *, characters: bool) -> tuple[SegmentTable, int]:
    """The table, in the forms that a model matches; and how many entries that left out."""
    loaded = _load(path)
    rows: dict[tuple[str, ...], int] = {}
    for key, row in loaded.key_to_index.items():
        forms = fold(unescape(key)) if characters else map(str.lower, tokens_of(key))
        if tokens := tuple(form for form in forms if not form.isspace()):
            rows.setdefault(tokens, row)
    if not rows:
        raise CorpusError(path, None, "it has no entry. Check that this is the right file.")
    if not (is_finite := np.isfinite(loaded.vectors).all(axis=1)).all():
        key = loaded.index_to_key[is_finite.argmin()]
        raise CorpusError(path, None, f"the vector of {key!r} is not finite. Remove that entry.")
    table = SegmentTable(list(map(list, rows)), loaded.vectors[list(rows.values())])
    return table, len(loaded) - len(rows)


def write_word2vec(table: SegmentTable, path: Path, *, characters: bool) -> None:
    keys = [escape("".join(tokens)) if characters else key_of(tokens) for tokens in table.segments]
    vectors = KeyedVectors(table.vectors.shape[1])
    vectors.add_vectors(keys, table.vectors)
    # gensim writes the entries in the order of their counts.
    vectors.expandos["count"] = np.arange(len(vectors), 0, -1)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        vectors.save_word2vec_format(str(partial.resolve()), binary=_is_binary(path))


def _is_binary(path: Path) -> bool:
    return ending_of(path) == ".bin"


def _load(path: Path) -> KeyedVectors:
    try:
        with open_file(path, "rb") as file:
            header = file.readline(100).decode("utf-8-sig", "replace").split()
        if len(header) != 2 or not all(map(str.isdecimal, header)):
            message = "it is not word2vec's header. Put the count and width there, as in `1000 50`."
            raise CorpusError(path, 1, message)
        if int(header[0]) * int(header[1]) > _MOST_NUMBERS:
            message = f"it declares over {_MOST_NUMBERS:,} numbers. Keep the frequent entries only."
            raise CorpusError(path, 1, message)
        # Passing an encoding makes gensim decode the header, and the entries, with it.
        return KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=_is_binary(path), encoding="utf-8-sig"
        )
    except CorpusError:
        raise
    except (ValueError, *READ_ERRORS) as error:
        raise CorpusError(
            path,
            None,
            f"it is not in word2vec's {'binary' if _is_binary(path) else 'text'} format ({error}). "
            "Check that it is whole, is UTF-8, and is named .bin only if it is binary.",
        ) from None
