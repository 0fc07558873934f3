import os

import pytest
import torch

from spacy_semicrf.lattice import lattice as lattice_module

from .backends import CUDA, INTERPRETER, NUMBA

# Triton reads this once, on import, so a process can either interpret or compile.
if not torch.cuda.is_available():
    os.environ.setdefault("TRITON_INTERPRET", "1")


@pytest.fixture(params=[NUMBA, INTERPRETER, CUDA])
def backend(request, monkeypatch):
    """Within the test, lattices of scores on `backend.device` run that backend's kernels."""
    backend = request.param
    if backend.device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")
    if backend.uses_triton:
        pytest.importorskip("triton")
        from spacy_semicrf.lattice.gpu.backend import TritonBackend

        if backend.is_interpreted != (os.environ.get("TRITON_INTERPRET") == "1"):
            pytest.skip("ruled out by the value of TRITON_INTERPRET")
        if backend.is_interpreted:
            monkeypatch.setattr(lattice_module, "backend_for", lambda scores: TritonBackend)
        assert lattice_module.backend_for(torch.zeros(1, 1, 1).to(backend.device)) is TritonBackend
    return backend
