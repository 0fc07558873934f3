"""Chooses a table's segments from segmented shards, and says how each of them was used."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
import srsly
from gensim.utils import prune_vocab

from ..corpus.progress import with_progress
from .keys import JOINER
from .writers import Segmented

# Past this many distinct strings, the rarest so far are forgotten, as word2vec does.
MOST_COUNTED = 3_000_000
# Brings the log of a count to about the range of the shares.
_LOG_SCALE = 0.1


def read_shards(shards: list[Path], action: str) -> Iterator[Segmented]:
    for path in with_progress(shards, action, "shards"):
        yield Segmented(*srsly.msgpack_loads(path.read_bytes()))


def choose_segments(shards: list[Path], min_count: int, most: int) -> tuple[list[str], list[str]]:
    """The segments' keys, the most frequent first; and the labels that any segment had."""
    counts: Counter[str] = Counter()
    labels: set[str] = set()
    for shard in read_shards(shards, "Counting segments"):
        counts.update(shard.keys)
        labels.update(shard.labels)
        floor = 2
        while len(counts) > max(MOST_COUNTED, 2 * most):
            prune_vocab(counts, floor)
            floor += 1
    del counts[""]
    return [key for key, count in counts.most_common(most) if count >= min_count], sorted(labels)


def usage_statistics(shards: list[Path], keys: list[str], labels: list[str]) -> np.ndarray:
    """[keys, 3 + labels]: the log of the count, the share of the string's occurrences that were
    segments, the mean confidence, and each label's share. A lone label gets no column."""
    row_of = {key: row for row, key in enumerate(keys)}
    column_of = {label: column for column, label in enumerate(labels)}
    # The last row takes the segments that were not chosen.
    by_label, confidence = np.zeros((len(keys) + 1, len(labels))), np.zeros(len(keys) + 1)
    occurrences = dict.fromkeys(_prefixes(keys), 0)
    for shard in read_shards(shards, "Counting uses"):
        rows = np.array([row_of.get(key, -1) for key in shard.keys], dtype=int)
        columns = np.array([column_of[label] for label in shard.labels], dtype=int)
        np.add.at(by_label, (rows, columns), 1)
        np.add.at(confidence, rows, shard.scores)
        for line in shard.text.replace(JOINER, " ").split("\n"):
            _count_occurrences(line.split(), occurrences)
    counts = by_label[:-1].sum(axis=1)
    statistics = [
        _LOG_SCALE * np.log1p(counts),
        counts / [occurrences[key] for key in keys],
        confidence[:-1] / counts,
        *(by_label[:-1].T / counts if len(labels) > 1 else ()),
    ]
    return np.stack(statistics, axis=1, dtype=np.float32)


def _prefixes(keys: list[str]) -> Iterator[str]:
    for key in keys:
        yield from accumulate(key.split(JOINER), lambda prefix, token: prefix + JOINER + token)


def _count_occurrences(tokens: list[str], prefixes: dict[str, int]) -> None:
    size = len(tokens)
    for end, key in enumerate(tokens, start=1):
        while key in prefixes:
            prefixes[key] += 1
            if end == size:
                break
            key = f"{key}{JOINER}{tokens[end]}"
            end += 1
