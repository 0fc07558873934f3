"""Updates for a transformer's weights, in one pass over them where Thinc takes several."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_SETTINGS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-6, "weight_decay": 0.01}


class FusedAdamW:
    """AdamW with the BERT paper's settings, and gradients clipped to a joint norm of 1."""

    def __init__(self) -> None:
        self._states: dict[nn.Parameter, tuple[Tensor, Tensor, Tensor]] = {}

    def step(self, parameters: Sequence[nn.Parameter], learn_rate: float) -> None:
        gradients = {p: p.grad for p in parameters if p.grad is not None}
        if not gradients:
            return
        norm = torch.stack([gradient.norm() for gradient in gradients.values()]).norm()
        for parameter in gradients.keys() - self._states.keys():
            moments = torch.zeros_like(parameter), torch.zeros_like(parameter)
            self._states[parameter] = (*moments, parameter.new_zeros(()))
        firsts, seconds, steps = map(
            list, zip(*map(self._states.__getitem__, gradients), strict=True)
        )
        # Through `data`, as nlp.update() steps between a shared layer's forward and backward pass.
        adamw(
            [parameter.data for parameter in gradients], list(gradients.values()),
            firsts, seconds, [], steps,
            fused=True, grad_scale=norm.clamp(min=1.0), lr=learn_rate,
            amsgrad=False, maximize=False, **_SETTINGS,  # type: ignore[arg-type]
        )  # fmt: skip
        for parameter in gradients:
            parameter.grad = None
