import torch
from torch import Tensor


def runs_in_kernels(values: Tensor) -> bool:
    """Whether a Numba kernel may stand in for several torch calls, which on one sentence cost
    more than their arithmetic. Tests hold each such kernel equal to its torch code."""
    return values.is_cpu and not torch.is_grad_enabled()
