"""The model that the components wrap: any tok2vec, then a head."""

from collections.abc import Callable
from typing import Any, NamedTuple

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor, nn

from ..lattice import Lattice
from .shim import ModuleShim, shim_of
from .tokens import Tokens


class Scores(NamedTuple):
    """The lattice over a batch's tokens, or None if it has only whitespace."""

    tokens: Tokens
    lattice: Lattice | None


@registry.architectures("semicrf.SemiCRF.v1")
def build_semicrf(
    tok2vec: Model[list[Doc], list[Floats2d]], head: Callable[..., nn.Module]
) -> Model[list[Doc], Scores]:
    """Its backprop callback takes a torch loss computed from the lattice, or None for no loss."""
    return Model(
        "semicrf",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        # Not the dimension nO, which could not shrink when an earlier checkpoint is restored.
        attrs={"n_labels": 1, "dropout_rate": 0.0, "resize_output": _resize},
        shims=[ModuleShim(head)],
    )


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=X)
    width = tok2vec.get_dim("nO") if tok2vec.has_dim("nO") else tok2vec.predict(X)[0].shape[1]
    shim = shim_of(model)
    shim.build(input_width=width, n_labels=model.attrs["n_labels"])


def _resize(model: Model, n_labels: int) -> Model:
    shim = shim_of(model)
    if shim.is_built:
        shim.grow(n_labels=n_labels)
    model.attrs["n_labels"] = n_labels
    return model


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Scores, Callable]:
    shim = shim_of(model)
    tokens = Tokens(docs)
    if not tokens.doc_offsets[-1]:
        return Scores(tokens, None), lambda loss: []
    by_doc, backprop_tok2vec = model.layers[0](tokens, is_train)
    joined = by_doc[0] if len(by_doc) == 1 else model.ops.xp.concatenate(by_doc)
    states, lattice = xp2torch(joined, requires_grad=is_train), None
    if tokens.size:
        with shim.running(is_train=is_train, dropout=model.attrs["dropout_rate"]) as head:
            visible = states[tokens.positions] if tokens.has_whitespace else states
            lattice = head(visible, tokens.lengths)

    def backprop(loss: Tensor | None) -> list[Doc]:
        # Called even with no loss: a shared tok2vec waits for all of its listeners.
        if loss is not None:
            loss.backward()
        d_states = (
            model.ops.alloc2f(*joined.shape) if states.grad is None else torch2xp(states.grad)
        )
        return backprop_tok2vec(tokens.by_doc(d_states))  # type: ignore[arg-type]

    return Scores(tokens, lattice), backprop
