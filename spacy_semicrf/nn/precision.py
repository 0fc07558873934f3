"""Where networks compute in bfloat16. It has float32's range, so no gradient needs scaling."""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

import torch


def mixed_precision(device: torch.device, *, enabled: bool) -> AbstractContextManager[object]:
    """Does nothing on a device that would only emulate bfloat16, which is slower."""
    if enabled and has_bfloat16(device):
        return torch.autocast(device.type, torch.bfloat16)
    return nullcontext()


@cache
def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
