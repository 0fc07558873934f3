import math
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_semicrf.lattice import INSIDE, UNKNOWN, Lattice, Segmentation

from .enumeration import log_sum, scored_paths


@st.composite
def lattices(draw, scales=(1.0, 5.0, 1000.0), forbid=(0.0, 0.0, 0.1, 0.3)):
    lengths = draw(st.lists(st.integers(0, 5), max_size=3))
    n_tokens, reach, n_labels = sum(lengths), draw(st.integers(1, 4)), draw(st.integers(1, 3))
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    scale = draw(st.sampled_from(scales))

    def scores(*shape):
        values = rng.normal(size=shape) * scale
        values[rng.random(shape) < draw(st.sampled_from(forbid))] = -np.inf
        return torch.tensor(values, requires_grad=True)

    return Lattice(
        scores(n_tokens, reach, n_labels),
        lengths,
        long=scores(n_tokens, 3, n_labels) if draw(st.integers(0, 3)) else None,
        transition=scores(n_labels, n_labels) if draw(st.booleans()) else None,
        allowed=rng.random((n_tokens, 4, n_labels)) > 0.25 if draw(st.booleans()) else None,
    )


@given(lattices())
def test_log_partition_and_marginals_match_enumeration(lattice):
    marginals = {k: v for k, v in lattice.marginals()._asdict().items() if v is not None}
    expected = {name: np.zeros(values.shape) for name, values in marginals.items()}
    for sequence, total in enumerate(lattice.log_partition().tolist()):
        paths = scored_paths(lattice, sequence)
        assert total == pytest.approx(log_sum(paths), abs=1e-8)
        for score, _, parts in paths:
            for name, index in parts:
                expected[name][index] += math.exp(score - total)
    for name, values in marginals.items():
        np.testing.assert_allclose(values.numpy(), expected[name], atol=1e-8)


@given(lattices())
def test_argmax_matches_enumeration(lattice):
    paths = [scored_paths(lattice, sequence) for sequence in range(len(lattice.lengths))]
    if not all(paths):
        with pytest.raises(ValueError, match="has no best segmentation"):
            lattice.argmax()
        return
    found = [tuple(segment) for segment in lattice.argmax().segments().tolist()]
    for first, stop, candidates in zip(lattice.offsets, lattice.offsets[1:], paths, strict=False):
        path = [segment for segment in found if first <= segment[0] < stop]
        (score,) = (score for score, candidate, _ in candidates if candidate == path)
        assert score == pytest.approx(max(candidates)[0])


@pytest.mark.parametrize("reach", [1, 3])
@pytest.mark.parametrize("first_order", [False, True])
def test_gradient_check(reach, first_order):
    torch.manual_seed(0)
    shapes = [(11, reach, 2), (11, 3, 2), (2, 2)][: 2 + first_order]
    scores = [torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes]
    known = Segmentation(np.array([1] * 5 + [UNKNOWN] * 6), np.array([True] + [False] * 10))
    known.starts[5:] = True

    def log_probability(segment, long, transition=None):
        lattice = Lattice(segment, [7, 0, 4], long=long, transition=transition)
        return lattice.log_probability(known.mask(2)), lattice.log_partition()

    assert torch.autograd.gradcheck(log_probability, scores)


@given(lattices(scales=[1.0], forbid=[0.0]), st.randoms(use_true_random=False))
def test_a_full_mask_leaves_one_path(lattice, random):
    paths = [scored_paths(lattice, sequence) for sequence in range(len(lattice.lengths))]
    if not all(paths):
        return
    chosen = [random.choice(candidates) for candidates in paths]
    labels, starts = np.zeros(len(lattice.segment), int), np.zeros(len(lattice.segment), bool)
    for _, path, _ in chosen:
        for start, end, label in path:
            labels[start:end], starts[start] = label, True
    found = lattice.log_probability(Segmentation(labels, starts).mask(lattice.segment.shape[2]))
    expected = [score - log_sum(every) for (score, _, _), every in zip(chosen, paths, strict=True)]
    assert found.tolist() == pytest.approx(expected)


def test_a_span_of_any_length_is_found():
    n_tokens = 100_000
    long = torch.zeros(n_tokens, 3, 2)
    long[:, INSIDE, 1] = 30.0
    lattice = Lattice(torch.zeros(n_tokens, 2, 2), [n_tokens], long=long)
    assert lattice.argmax().segments().tolist() == [[0, n_tokens, 1]]
    assert lattice.marginals().long[1:-1, INSIDE, 1].min() > 0.999


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_gradients_keep_the_type_of_strided_scores(dtype):
    torch.manual_seed(0)
    scores = torch.randn(2, 3, 5).to(dtype).requires_grad_()
    Lattice(scores.permute(2, 1, 0), [5]).log_partition().sum().backward()
    exact = Lattice(scores.detach().permute(2, 1, 0).double(), [5]).marginals().segment
    torch.testing.assert_close(scores.grad.permute(2, 1, 0), exact.to(dtype))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"lengths": [3]}, "add up"),
        ({"lengths": [5, -1]}, "0 or more"),
        ({"long": torch.zeros(4, 2, 3)}, r"long must be \[4, 3, 3\]"),
        ({"transition": torch.zeros(2, 2)}, "transition must be"),
        ({"allowed": np.ones((3, 4, 3), bool)}, "allowed must be"),
        ({"segment": torch.zeros(4, 0, 3)}, "segment must be"),
    ],
)
def test_inconsistent_shapes_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Lattice(**{"segment": torch.zeros(4, 2, 3), "lengths": [4]} | arguments)


def test_nan_scores_are_not_hidden():
    segment = torch.zeros(3, 2, 2)
    segment[1, 0, 1] = torch.nan
    with pytest.raises(ValueError, match="NaN"):
        Lattice(segment, [3]).log_partition()


def test_lattice_and_modules_need_no_spacy():
    code = (
        "import sys, spacy_semicrf.lattice, spacy_semicrf.nn.bilstm, spacy_semicrf.nn.heads.hybrid;"
        "assert not {'spacy', 'thinc'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
