"""The ways to run a lattice, as parameters of the `backend` fixture."""

from typing import NamedTuple

import pytest


class Backend(NamedTuple):
    device: str
    uses_triton: bool

    @property
    def is_interpreted(self):
        return self.uses_triton and self.device == "cpu"


NUMBA = pytest.param(Backend("cpu", uses_triton=False), id="numba")
INTERPRETER = pytest.param(Backend("cpu", uses_triton=True), id="interpreter")
CUDA = pytest.param(Backend("cuda", uses_triton=True), id="cuda", marks=pytest.mark.gpu)


def only(*backends):
    return pytest.mark.parametrize("backend", backends, indirect=True)
