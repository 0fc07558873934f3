"""Holds a torch module inside a Thinc model.

Thinc's own PyTorch shim ignores `[training] dropout` and `use_averages`, switches modes
during prediction, which races between threads, and saves with pickle.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

import safetensors.torch
import srsly
import torch
from thinc.api import Model, Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch
from torch import nn

from ..nn.row_adagrad import RowAdagrad
from .heap import trim_now_and_then

FORMAT_VERSION = 1

if hasattr(os, "register_at_fork"):
    # A forked worker that used its parent's thread pool would hang.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class ModuleShim(Shim):
    """`factory` builds the module from dimensions that are known only at initialisation.

    The module rests in evaluation mode.
    """

    def __init__(self, factory: Callable[..., nn.Module]) -> None:
        super().__init__(None)
        self._factory = factory
        self._dims: dict[str, Any] = {}
        self._forget_updates()

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        if self._model is None:
            raise ValueError("The model has no weights yet. Call nlp.initialize(), or load some.")
        return self._model

    def build(self, **dims: Any) -> None:
        self._model = self._factory(**dims).to(get_torch_default_device()).eval()
        self._dims = dims
        self._forget_updates()

    def grow(self, **dims: int) -> None:
        """Rebuild at a larger size, with the present weights in the leading corner."""
        state = self.module.state_dict()
        self.build(**self._dims | dims)
        for name, weights in self.module.named_parameters():
            if name in state and weights.numel() > state[name].numel():
                weights.data[tuple(map(slice, state[name].shape))] = state[name]
                state[name] = weights.data
        self.module.load_state_dict(state, strict=False)

    def _forget_updates(self) -> None:
        # Optimizers keep moments and averages by id, and those of other weights must not apply.
        self.id = Shim(None).id
        self._row_optimizers: dict[Any, RowAdagrad] = defaultdict(RowAdagrad)

    def finish_update(self, optimizer: Optimizer) -> None:
        for key, parameter in self._keyed_parameters():
            if parameter.grad is not None and parameter.grad.is_sparse:
                self._row_optimizers[key].step(parameter, optimizer.learn_rate)
            elif parameter.grad is not None:
                arrays: Any = torch2xp(parameter.data), torch2xp(parameter.grad.contiguous())
                updated, _ = optimizer(key, *arrays)
                parameter.data = xp2torch(updated, device=parameter.device)
            parameter.grad = None
        trim_now_and_then()
        self._weights_changed()

    @contextmanager
    def use_params(self, params: dict[Any, Any]) -> Iterator[None]:
        swapped = [(p, p.data, params[key]) for key, p in self._keyed_parameters() if key in params]
        try:
            for parameter, _, replacement in swapped:
                parameter.data = xp2torch(replacement, device=parameter.device)
            self._weights_changed()
            yield
        finally:
            for parameter, original, _ in swapped:
                parameter.data = original
            self._weights_changed()

    def _keyed_parameters(self) -> Iterator[tuple[tuple[int, str], nn.Parameter]]:
        if self.is_built:
            for name, parameter in self.module.named_parameters():
                # Shims and Thinc's layers count their ids apart, so the name must differ.
                yield (self.id, f"semicrf.{name}"), parameter

    def _weights_changed(self) -> None:
        if self.is_built:
            self.module.eval()  # Empties the caches of word vectors.

    def copy(self) -> "ModuleShim":
        copied: ModuleShim = super().copy()
        copied._forget_updates()
        return copied

    def to_device(self, device_type: str, device_id: int) -> None:
        if self.is_built:
            self.module.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        self._forget_updates()  # Their state is on the other device.
        self._weights_changed()

    def to_bytes(self) -> bytes:
        weights = None
        if self.is_built:
            state = self.module.state_dict()
            weights = safetensors.torch.save(
                {name: x.to("cpu", copy=True).contiguous() for name, x in state.items()}
            )
        message = {"format_version": FORMAT_VERSION, "dims": self._dims, "safetensors": weights}
        return bytes(srsly.msgpack_dumps(message))

    def from_bytes(self, data: bytes) -> "ModuleShim":
        message = srsly.msgpack_loads(data)
        refuse_newer_format(message["format_version"])
        if message["safetensors"] is not None:
            self.build(**message["dims"])
            try:
                self.module.load_state_dict(safetensors.torch.load(message["safetensors"]))
            except (RuntimeError, safetensors.SafetensorError) as error:
                self._model = None
                raise ValueError(
                    "The saved weights are damaged, or do not fit the model in the config. "
                    f"Restore the config.cfg and the weights that were saved together.\n{error}"
                ) from error
        return self


def refuse_newer_format(version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"The model was saved in format {version}, and this spacy-semicrf reads up to "
            f"format {FORMAT_VERSION}. Upgrade spacy-semicrf."
        )


def shim_of(model: Model) -> ModuleShim:
    return cast(ModuleShim, model.shims[0])


@contextmanager
def running(model: Model, is_train: bool) -> Iterator[Any]:
    """The model's module, set up for a forward pass."""
    module = shim_of(model).module
    if not is_train:
        with torch.inference_mode():
            yield module
        return
    for layer in module.modules() if "dropout_rate" in model.attrs else ():
        if isinstance(layer, nn.Dropout):
            layer.p = model.attrs["dropout_rate"]
    try:
        with torch.enable_grad():
            yield module.train()
    finally:
        module.eval()
