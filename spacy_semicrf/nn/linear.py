import torch
from torch import Tensor, nn

_HAS_BOTH_LIBRARIES = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
_ROWS_STEP = 128


class Linear(nn.Linear):
    """`nn.Linear` on [N, width], with large products sent to oneDNN.

    Torch sends them to MKL, which runs at half the speed on AMD's CPUs.
    """

    def forward(self, values: Tensor) -> Tensor:
        n_rows, width = values.shape
        if n_rows < 2 * _ROWS_STEP or not (values.is_cpu and _HAS_BOTH_LIBRARIES):
            return nn.functional.linear(values, self.weight, self.bias)
        # oneDNN compiles code for every shape, so there must be few.
        step = _ROWS_STEP * (1 if n_rows < 1024 else 2)
        padded = torch.cat([values, values.new_zeros(-n_rows % step, width)])
        image = padded.view(1, 1, -1, width).permute(0, 3, 1, 2)
        # On a filter of one pixel, dilation does nothing but make torch choose oneDNN.
        result = nn.functional.conv2d(image, self.weight[..., None, None], self.bias, dilation=2)
        return result.permute(0, 2, 3, 1).reshape(-1, self.out_features)[:n_rows].contiguous()
