"""The model that the components wrap: any tok2vec, then a head."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..lattice import Lattice
from ..nn.gazetteer import Gazetteer
from ..nn.heads.base import Head
from .encoder import ENCODER_NAME
from .shim import ModuleShim, running, shim_of
from .tokens import Tokens


class Scores:
    """The lattice over a batch's tokens. It is computed when asked for, so that a long Doc can
    be asked for in pieces."""

    def __init__(self, model: Model, tokens: Tokens, states: Tensor | None, is_train: bool) -> None:
        self.tokens, self._model, self._states, self._is_train = tokens, model, states, is_train

    @cached_property
    def lattice(self) -> Lattice:
        """Over all the tokens, of which there must be one that is not whitespace."""
        return self.between(0, self.tokens.size)

    def between(self, start: int, stop: int) -> Lattice:
        states = self._encode(start, stop) if self._states is None else self._states[start:stop]
        with running(self._model, self._is_train) as head:
            return head(states, self.tokens.batch.between(start, stop))

    def _encode(self, start: int, stop: int) -> Tensor:
        """Our own encoder needs only the passages that the tokens are in."""
        batch, first, last = self.tokens.batch, start, stop
        while not batch.passage_starts[first]:
            first -= 1
        while last < len(batch) and not batch.passage_starts[last]:
            last += 1
        with running(self._model.layers[0], self._is_train) as encoder:
            return encoder(batch.between(first, last))[start - first : stop - first]


@registry.architectures("semicrf.SemiCRF.v1")
def build_semicrf(
    tok2vec: Model[list[Doc], list[Floats2d]], head: Callable[..., Any]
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
        shims=[ModuleShim(partial(_build_head, head))],
    )


def _build_head(
    build: Callable[[int, int], Head],
    input_width: int,
    n_labels: int,
    n_lists: int = 0,
    table_rows: int = 0,
    table_width: int = 0,
    table_tuned: int = 0,
) -> Head:
    head = build(input_width, n_labels)
    if n_lists:
        head.gazetteer = Gazetteer(n_lists=n_lists, width=input_width)
    if table_rows:
        head.segment_head().add_table(
            rows=table_rows, vector_width=table_width, tuned=bool(table_tuned)
        )
    return head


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


def has_own_encoder(model: Model) -> bool:
    return model.layers[0].name == ENCODER_NAME


def has_listener(model: Model) -> bool:
    return any("listener" in node.name for node in model.walk())


def has_transformer_listener(model: Model) -> bool:
    return any(node.name == "transformer-listener" for node in model.walk())


def corpus_readers(model: Model) -> list[Any]:
    """The modules that learn something from the whole corpus before training starts."""
    owners = [model, model.layers[0]] if has_own_encoder(model) else [model]
    modules = (module for owner in owners for module in shim_of(owner).module.modules())
    return [module for module in modules if hasattr(module, "read_corpus")]


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Scores, Callable]:
    tokens = docs if isinstance(docs, Tokens) else Tokens(docs)
    if has_own_encoder(model):
        return Scores(model, tokens, None, is_train), _backprop_in_torch
    rows = _tok2vec_input(model, tokens, is_train)
    if not rows.doc_offsets[-1]:
        return Scores(model, tokens, None, is_train), _backprop_in_torch
    by_doc, backprop_tok2vec = model.layers[0](list(rows), is_train)
    if list(map(len, by_doc)) != list(map(len, rows)):
        raise ValueError(
            "The tok2vec's vectors are for other tokens than the Doc has. Put the component that "
            "changes the tokens before the tok2vec or transformer, or make it the tokenizer."
        )
    by_doc = [vectors for vectors in by_doc if len(vectors)]  # An empty Doc's may have no width.
    joined = by_doc[0] if len(by_doc) == 1 else model.ops.xp.concatenate(by_doc)
    states = xp2torch(joined, requires_grad=is_train)

    def backprop(loss: Tensor | None) -> list[Doc]:
        # Called even with no loss: a shared tok2vec waits for all of its listeners.
        _backprop_in_torch(loss)
        d_states = (
            model.ops.alloc2f(*joined.shape) if states.grad is None else torch2xp(states.grad)
        )
        return backprop_tok2vec(rows.by_doc(d_states))  # type: ignore[arg-type]

    visible = states[rows.positions] if rows.has_whitespace else states
    return Scores(model, tokens, visible, is_train), backprop


def _tok2vec_input(model: Model, tokens: Tokens, is_train: bool) -> Tokens:
    if not has_transformer_listener(model):
        return tokens.as_doc_tokens() if has_listener(model) else tokens.as_tok2vec_input()
    # The listener would quietly give zeros.
    if not is_train and any(
        len(doc) and getattr(doc._, "trf_data", None) is None for doc in tokens
    ):
        raise ValueError(
            "The component listens to a transformer that has not read this Doc. Enable the "
            "transformer, and give a Doc from nlp(text) that still has its `trf_data`."
        )
    return tokens.as_transformer_tokens()


def _backprop_in_torch(loss: Tensor | None) -> list[Doc]:
    if loss is not None:
        loss.backward()
    return []
