"""A semi-CRF by brute force, straight from its definition."""

import torch

from spacy_semicrf.lattice import BEGIN, END, INSIDE, SINGLE


def segmentations(first, stop, n_labels):
    if first == stop:
        yield []
    for end in range(first + 1, stop + 1):
        for rest in segmentations(end, stop, n_labels):
            for label in range(n_labels):
                yield [(first, end, label), *rest]


def roles(length):
    return [SINGLE] if length == 1 else [BEGIN] + [INSIDE] * (length - 2) + [END]


def parts_used(lattice, path):
    """The name and index of every score that the path adds up, or None if it is forbidden."""
    parts = []
    for position, (start, end, label) in enumerate(path):
        tokens = [(start + i, role, label) for i, role in enumerate(roles(end - start))]
        if lattice.allowed is not None and not all(lattice.allowed[token] for token in tokens):
            return None
        if end - start <= lattice.segment.shape[1]:
            parts.append(("segment", (start, end - start - 1, label)))
        elif lattice.long is None:
            return None
        else:
            parts.extend(("long", token) for token in tokens)
        if position and lattice.transition is not None:
            parts.append(("transition", (path[position - 1][2], label)))
    return parts


def scored_paths(lattice, sequence):
    """(score, path, parts) for every possible segmentation of one sequence."""
    arrays = {
        name: scores.detach().cpu().double().numpy()
        for name in ("segment", "long", "transition")
        if (scores := getattr(lattice, name)) is not None
    }
    first, stop = lattice.offsets[sequence : sequence + 2].tolist()
    found = []
    for path in segmentations(first, stop, lattice.segment.shape[2]):
        parts = parts_used(lattice, path)
        if parts is not None:
            score = float(sum(arrays[name][index] for name, index in parts))
            if score > -torch.inf:
                found.append((score, path, parts))
    return found


def log_sum(paths):
    return torch.tensor([score for score, _, _ in paths], dtype=torch.float64).logsumexp(0).item()
