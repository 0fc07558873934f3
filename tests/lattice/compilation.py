"""Compiles for an H100 whatever the backend would launch, and runs none of it.

A script, since a process that interprets Triton cannot compile it. Prints a line for each kernel:
its name and how many variants were compiled.
"""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np
import torch
from triton.backends.compiler import GPUTarget
from triton.runtime import driver

from spacy_semicrf.lattice.gpu.backend import TritonBackend

H100 = SimpleNamespace(
    get_current_target=lambda: GPUTarget("cuda", 90, 32),
    get_current_device=lambda: 0,
    get_current_stream=lambda device: 0,
)
H100_SHARED_BYTES = 227 * 1024
cubins = defaultdict(set)


class CompilingBackend(TritonBackend):
    def _launch(self, kernel, grid, *arguments, **options):
        def compile_only(*arguments, **options):
            compiled = kernel.run(*arguments, grid=grid, warmup=True, **options)
            assert compiled.metadata.shared <= H100_SHARED_BYTES
            cubins[kernel.__name__].add(compiled.asm["cubin"])

        super()._launch({grid: compile_only}, grid, *arguments, **options)


def compile_all(lengths, reach, n_labels, *, is_plain=False, dtype=torch.float32):
    n_tokens = sum(lengths)
    backend = CompilingBackend(
        torch.zeros(n_tokens, reach, n_labels, dtype=dtype),
        None if is_plain else torch.zeros(n_tokens, 3, n_labels),
        None if is_plain else torch.zeros(n_labels, n_labels),
        None,
        np.cumsum([0, *lengths]),
    )
    totals, sums = backend.log_partitions([None] * len(lengths))
    backend.marginals(sums, totals)
    try:
        backend.best_path()
    except ValueError as error:  # Nothing ran, so the best scores are whatever memory held.
        assert "no best segmentation" in str(error)


if __name__ == "__main__":
    driver.set_active(H100)
    compile_all([7, 4], 6, 5)
    compile_all([1], 8, 5)  # These two need no new variant.
    compile_all([16, 0, 16], 5, 5, dtype=torch.bfloat16)
    compile_all([3], 1, 1, is_plain=True, dtype=torch.float64)
    compile_all([3], 3, 300)
    for name, variants in cubins.items():
        print(name, len(variants))
