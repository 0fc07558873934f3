"""Our encoder as a spaCy tok2vec layer."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import nn

from ..nn.encoder import Encoder
from ..nn.residual import Residual
from .shim import ModuleShim, running, shim_of
from .tokens import Tokens
from .vectors import vector_width

ENCODER_NAME = "semicrf_encoder"


@registry.architectures("semicrf.Encoder.v1")
def build_encoder(
    embed: Callable[..., nn.Module],
    context: Callable[..., nn.Module] | None,
    document: Callable[..., nn.Module] | None,
    line_breaks: bool = False,
    reread: Callable[..., nn.Module] | None = None,
) -> Model[list[Doc], list[Floats2d]]:
    """Token vectors, then sentence context, document context, and sentence context again."""
    layers = [layer for layer in (context, document) if layer is not None]
    if reread is not None:
        layers.append(partial(Residual, layer=reread))
    return Model(
        ENCODER_NAME,
        _forward,
        init=_initialize,
        dims={"nO": None},
        attrs={"dropout_rate": 0.0},
        shims=[ModuleShim(partial(Encoder, embed=embed, context=layers, line_breaks=line_breaks))],
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    shim = shim_of(model)
    shim.build(vector_width=vector_width(X[0].vocab) if X else 0)
    model.set_dim("nO", shim.module.width)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    tokens = Tokens(docs)
    if not tokens.size:
        return [model.ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs], lambda _: []
    with running(model, is_train) as encoder:
        states = encoder(tokens.batch)
        if tokens.has_whitespace:
            positions = torch.as_tensor(tokens.positions, device=states.device)
            zeros = states.new_zeros(tokens.doc_offsets[-1], states.shape[1])
            states = zeros.index_copy_(0, positions, states)

    def backprop(d_states: list[Floats2d]) -> list[Doc]:
        states.backward(xp2torch(model.ops.xp.concatenate(d_states), device=states.device))
        return []

    return tokens.by_doc(torch2xp(states)), backprop  # type: ignore[return-value,arg-type]
