"""Sentences of any lengths, packed into the rows of one dense array."""

import heapq
from itertools import pairwise
from typing import NamedTuple

import numpy as np

# A longer sentence is read in windows, each with a margin of context on both sides.
WINDOW, MARGIN = 64, 12
_SHORTEST_ROW = 48
# oneDNN compiles code for every shape, so there must be few.
_ROW_COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


class Packing(NamedTuple):
    sources: np.ndarray  # [steps, rows]: the token in each cell, or N for a gap
    cells: np.ndarray  # [N]: the flat index of the cell that holds each token's result


def pack(sentence_starts: np.ndarray, window: int, margin: int) -> Packing:
    """Rows of nearly equal length, with a gap between any two sentences in a row."""
    n_tokens = len(sentence_starts)
    windows = []
    for first, stop in pairwise([*sentence_starts.nonzero()[0].tolist(), n_tokens]):
        step = stop - first if stop - first <= window + 2 * margin else window
        for start in range(first, stop, step):
            end = min(start + step, stop)
            left, right = max(first, start - margin), min(stop, end + margin)
            windows.append((right - left, left, start, end))
    windows.sort(reverse=True)
    n_cells = sum(length + 1 for length, *_ in windows)
    most_rows = -(-n_cells // max(windows[0][0] + 1, _SHORTEST_ROW))
    n_rows = max(count for count in _ROW_COUNTS if count <= most_rows)

    # The longest window left goes to the emptiest row.
    rows = [(0, row) for row in range(n_rows)]
    places = []
    for length, *_ in windows:
        used, row = rows[0]
        places.append((used, row))
        heapq.heapreplace(rows, (used + length + 1, row))
    n_steps = -(-(max(rows)[0] - 1) // 4) * 4

    tokens, grid = np.arange(n_tokens), np.arange(n_steps * n_rows).reshape(n_steps, n_rows)
    sources, cells = np.full((n_steps, n_rows), n_tokens), np.empty_like(tokens)
    for (length, left, start, end), (step, row) in zip(windows, places, strict=True):
        sources[step : step + length, row] = tokens[left : left + length]
        cells[start:end] = grid[step + start - left : step + end - left, row]
    return Packing(sources, cells)
