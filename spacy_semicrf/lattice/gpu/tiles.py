"""What the kernels share."""

import triton
import triton.language as tl

from .. import segmentation

# A kernel can read no other kind of global.
BEGIN = tl.constexpr(segmentation.BEGIN)
INSIDE = tl.constexpr(segmentation.INSIDE)
END = tl.constexpr(segmentation.END)
SINGLE = tl.constexpr(segmentation.SINGLE)
NEVER = tl.constexpr(float("-inf"))
# The rows of `shares` that follow the L ways to close a short segment, in the CPU's order
ENDED, JUST_OPENED, ALREADY_OPEN = (tl.constexpr(row) for row in range(3))


@triton.jit
def share(way: tl.tensor, total: tl.tensor) -> tl.tensor:
    """exp(way - total), or 0 if both are impossible."""
    return tl.exp(way - tl.where(total > NEVER, total, 0.0))


@triton.jit
def with_chunk(chunks: tl.tensor, first_label: tl.tensor, values: tl.tensor) -> tl.tensor:
    """Registers cannot be indexed, so a vector is filled as the rows of a tile."""
    first_labels = tl.arange(0, chunks.shape[0]) * chunks.shape[1]
    return tl.where(first_labels[:, None] == first_label, values[None, :], chunks)
