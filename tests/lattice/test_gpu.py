"""The Triton kernels, where they differ from the CPU's. They share the other files' invariants."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from spacy_semicrf.lattice import Lattice, backends
from spacy_semicrf.lattice import lattice as lattice_module
from spacy_semicrf.lattice.cpu import NumbaBackend

from .backends import CUDA, INTERPRETER, only


def answers(device, lengths, reach, n_labels, *, has_transition=True, mean=0.0):
    """Of one random lattice: a masked loss, its gradients, the best path and its confidences."""
    rng, n_tokens = np.random.default_rng(0), sum(lengths)
    shapes = [(n_tokens, reach, n_labels), (n_tokens, 3, n_labels), (n_labels, n_labels)]
    values = [rng.normal(size=shape) for shape in shapes[: 2 + has_transition]]
    # Every token adds about the same at any length, so that long segments count too.
    values[0] += (mean + 2) * np.arange(1, reach + 1)[:, None]
    values[1] += mean + 2
    scores = [torch.tensor(x, dtype=torch.float32, device=device).requires_grad_() for x in values]
    optional = dict(zip(("long", "transition"), scores[1:], strict=False))
    lattice = Lattice(scores[0], torch.tensor(lengths, device=device), **optional)
    allowed = rng.random((n_tokens, 4, n_labels)) > 0.2
    allowed[:, :, 0] = True
    loss = lattice.log_probability(allowed)
    weights = torch.tensor(rng.normal(size=len(lengths)), device=device)
    best = lattice.argmax().segments()
    confidences = lattice.posterior(0.5).probabilities(best)
    return loss, torch.autograd.grad(loss, scores, weights), best, confidences


def assert_same_as_numba(backend, monkeypatch, *sizes, **options):
    found = answers(backend.device, *sizes, **options)
    assert found[0].device.type == backend.device
    monkeypatch.setattr(lattice_module, "backend_for", backends.backend_for)
    expected = answers("cpu", *sizes, **options)
    torch.testing.assert_close(found, expected, check_device=False, rtol=1e-5, atol=1e-5)


@only(INTERPRETER, CUDA)
@pytest.mark.parametrize(
    ("lengths", "reach", "n_labels", "options"),
    [
        pytest.param([11, 0, 2], 3, 5, {"mean": 1e5}, id="totals beyond float32"),
        pytest.param([6, 1], 2, 3, {"has_transition": False}, id="zero-order"),
        pytest.param([3], 1, 130, {}, id="transitions in chunks"),
        pytest.param([4], 70, 3, {}, id="long reach"),
    ],
)
def test_triton_agrees_with_numba(backend, monkeypatch, lengths, reach, n_labels, options):
    assert_same_as_numba(backend, monkeypatch, lengths, reach, n_labels, **options)


@only(CUDA)
@pytest.mark.parametrize(
    "sizes",
    [([16_000, 9], 6, 5), ([30] * 300, 10, 33), ([200, 90], 70, 19), ([150, 3], 70, 300)],
    ids=["long", "many", "reach", "labels"],
)
def test_large_lattices_agree_with_numba_and_repeat_exactly(backend, monkeypatch, sizes):
    torch.testing.assert_close(answers("cuda", *sizes), answers("cuda", *sizes), rtol=0, atol=0)
    assert_same_as_numba(backend, monkeypatch, *sizes)


def test_kernels_compile_for_an_h100_once_for_all_batches(tmp_path):
    pytest.importorskip("triton")
    printed = subprocess.check_output(
        [sys.executable, Path(__file__).with_name("compilation.py")],
        env=os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)},
        text=True,
    )
    variants = dict(line.split() for line in printed.splitlines())
    assert variants == {"forward": "6", "backward": "3", "count_transitions": "2", "backtrace": "3"}


@pytest.fixture
def backend_on_cuda():
    backends._cuda_backend.cache_clear()
    yield lambda *shape: backends.backend_for(SimpleNamespace(is_cuda=True, shape=shape))
    backends._cuda_backend.cache_clear()


def test_cuda_scores_go_to_triton_if_they_fit(backend_on_cuda, monkeypatch):
    runtime = pytest.importorskip("triton.runtime")
    working = SimpleNamespace(active=SimpleNamespace(get_current_target=lambda: None))
    monkeypatch.setattr(runtime, "driver", working)
    assert backend_on_cuda(9, 70, 300).__name__ == "TritonBackend"
    assert backend_on_cuda(9, 5000, 20) is NumbaBackend


def test_cuda_scores_go_to_the_cpu_without_triton(backend_on_cuda, monkeypatch, recwarn):
    monkeypatch.setitem(sys.modules, "triton", None)
    assert backend_on_cuda(9, 6, 5) is NumbaBackend
    assert not recwarn


def test_a_triton_that_cannot_start_is_reported(backend_on_cuda, monkeypatch):
    def fail():
        raise RuntimeError("Failed to find C compiler.")

    broken = SimpleNamespace(active=SimpleNamespace(get_current_target=fail))
    monkeypatch.setattr(pytest.importorskip("triton.runtime"), "driver", broken)
    with pytest.warns(UserWarning, match="runs on the CPU: Failed to find C compiler"):
        assert backend_on_cuda(9, 6, 5) is NumbaBackend
