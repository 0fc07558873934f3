"""A model for spacy-transformers' `transformer` component and its listeners.

That package's own truncates a window of many wordpieces, pads every window to the longest,
takes one learning rate with the other components, and cannot stay frozen under a mix that learns.
"""

import json
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.tokens import Doc
from spacy_transformers.data_classes import FullTransformerBatch, TransformerData, WordpieceBatch
from spacy_transformers.layers import split_trf_batch, trfs2arrays
from thinc.api import Model, Optimizer, Ragged, chain, torch2xp
from thinc.types import Floats2d
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import ModelOutput

from ..features.casing import CASINGS, draw_casings
from ..nn.fused_adamw import FusedAdamW
from ..nn.int8 import has_int8
from ..nn.pretrained import PretrainedNetwork, in_int8, most_pieces
from ..threads import chosen_threads
from .shim import ModuleShim, running, shim_of
from .wordpieces import Splitter, Windows, splitter_of

_SPECIAL_PIECES = 4  # at most, around a window
_ATTENTION_DROPOUTS = {"attention_dropout", "attention_probs_dropout_prob"}


class _Reading(NamedTuple):
    """How Docs become states."""

    splitter: Callable[[str], Splitter]
    window: int
    overlap: int
    recased_share: float
    int8: bool


def new_transformer(
    splitter: type[Splitter],
    *,
    name: str,
    window: int,
    overlap: int,
    frozen: bool,
    relative_learn_rate: float,
    mixed_precision: bool,
    recased_share: float = 0.0,
    int8: bool = False,
) -> Model[list[Doc], FullTransformerBatch]:
    """The model of either version, whose settings docs/transformers.md explains."""
    if not 0 <= overlap < window - _SPECIAL_PIECES:
        raise ValueError(
            f"The transformer's overlap is {overlap}, and must be from 0 to "
            f"{window - _SPECIAL_PIECES - 1} for a window of {window}. Change one of them."
        )
    if not 0 <= recased_share <= 1:
        raise ValueError(
            f"The transformer's recased_share must be from 0 to 1, not {recased_share}."
        )
    build = partial(_build_network, frozen=frozen, mixed_precision=mixed_precision)
    return Model(
        "semicrf_transformer",
        partial(_forward, reading=_Reading(splitter, window, overlap, recased_share, int8)),
        init=partial(_initialize, name=name, window=window),
        dims={"nO": None},
        attrs={
            "tokenizer": "",
            "replace_listener": _in_place_of_listener,
            "replace_listener_cfg": _config_in_place_of_listener,
        },
        shims=[_TransformerShim(build, relative_learn_rate)],
    )


def as_tok2vec(
    transformer: Model, pooling: Model[Ragged, Floats2d], grad_factor: float
) -> Model[list[Doc], list[Floats2d]]:
    return chain(_in_place_of_listener(transformer), trfs2arrays(pooling, grad_factor))


def _in_place_of_listener(transformer: Model) -> Model:
    return chain(transformer, split_trf_batch())


def _config_in_place_of_listener(transformer: Any, listener: Any) -> dict[str, Any]:
    kept = {key: listener[key] for key in ("pooling", "grad_factor") if key in listener}
    return {"@architectures": "semicrf.TransformerTok2Vec.v1", "transformer": transformer, **kept}


class _TransformerShim(ModuleShim):
    """Steps the pretrained weights itself, at a share of the optimizer's rate."""

    _int8_encoder: Any

    def __init__(self, factory: Callable[..., PretrainedNetwork], relative_rate: float) -> None:
        super().__init__(factory)
        self._relative_rate = relative_rate

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_int8_encoder": None}  # oneDNN's packed weights cannot be pickled.

    def int8_encoder(self, splitter: Splitter) -> Any:
        """Made when it is first needed, and again after the pretrained weights have changed."""
        if self._int8_encoder is None:
            pretrained, is_mixed = self.module.pretrained, self.module.mixed_precision
            sample = splitter.sample(most_pieces(pretrained))
            self._int8_encoder = in_int8(pretrained, sample, mixed_precision=is_mixed)
        return self._int8_encoder

    def _forget_updates(self) -> None:
        super()._forget_updates()
        self._adamw = FusedAdamW()
        self._int8_encoder = None

    def finish_update(self, optimizer: Optimizer) -> None:
        pretrained = list(self.module.pretrained.parameters())
        if any(parameter.grad is not None for parameter in pretrained):
            with chosen_threads():
                self._adamw.step(pretrained, optimizer.learn_rate * self._relative_rate)
            self._int8_encoder = None
        super().finish_update(optimizer)


def _build_network(config: str, **settings: bool) -> PretrainedNetwork:
    values = json.loads(config)
    # With dropout on its attention, a CPU has no fused kernel for it.
    values.update(dict.fromkeys(values.keys() & _ATTENTION_DROPOUTS, 0.0))
    described = AutoConfig.for_model(**values)
    return PretrainedNetwork(AutoModel.from_config(described).float(), **settings)


def _initialize(model: Model, X: Any = None, Y: Any = None, *, name: str, window: int) -> None:
    """Keeps the weights that it has, as spacy-transformers' own model does."""
    shim = shim_of(model)
    if shim.is_built:
        return
    try:
        # With the space that byte-level tokenizers expect before a word.
        tokenizer = AutoTokenizer.from_pretrained(
            name, add_prefix_space=True, trust_remote_code=False
        )
        pretrained = AutoModel.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"Cannot load the transformer {name!r}. Set its `name` to a model on the Hugging Face "
            f"hub, or to a folder that holds one.\n{error}"
        ) from error
    if pretrained.config.is_encoder_decoder or not tokenizer.is_fast:
        raise ValueError(
            f"The transformer {name!r} has a decoder, or a tokenizer that the library `tokenizers` "
            "cannot run. Choose an encoder such as BERT or RoBERTa."
        )
    if window > (most := most_pieces(pretrained)):
        raise ValueError(
            f"The transformer reads {most} wordpieces at most. Lower its `window` from {window}."
        )
    shim.build(config=pretrained.config.to_json_string(use_diff=False))
    shim.module.pretrained.load_state_dict(pretrained.state_dict())
    model.attrs["tokenizer"] = tokenizer.backend_tokenizer.to_str()
    model.set_dim("nO", shim.module.width)


def _forward(
    model: Model, docs: list[Doc], is_train: bool, *, reading: _Reading
) -> tuple[FullTransformerBatch, Callable]:
    with running(model, is_train) as network:
        splitter = splitter_of(reading.splitter, model.attrs["tokenizer"])
        window = min(reading.window, most_pieces(network.pretrained))
        padding = network.pretrained.config.pad_token_id or 0
        texts = _words(docs, reading.recased_share if is_train else 0.0)
        by_doc = splitter.windows(texts, window, min(reading.overlap, window - _SPECIAL_PIECES - 1))
        pieces = _padded([ids for cut in by_doc for ids in cut.ids], padding, splitter.tokenizer)
        encoder = None
        if reading.int8 and not is_train and network.pretrained.device.type == "cpu" and has_int8():
            encoder = shim_of(model).int8_encoder(splitter)
        states = network(pieces.input_ids, np.array(pieces.lengths), encoder)
    bounds = list(accumulate((len(cut.ids) for cut in by_doc), initial=0))
    values, longest = torch2xp(states), states.shape[1]
    data = [
        TransformerData(
            pieces[start:stop],
            ModelOutput(last_hidden_state=values[start:stop]),
            _alignment([cut], [0], longest),
        )
        for cut, (start, stop) in zip(by_doc, pairwise(bounds), strict=True)
    ]

    def backprop(d_batch: FullTransformerBatch) -> list[Doc]:
        with chosen_threads():
            torch.autograd.backward(states, d_batch.tensors[0].to(states))
        return []

    spans = [[doc[:]] * len(cut.ids) for doc, cut in zip(docs, by_doc, strict=True)]
    output, alignment = ModelOutput(last_hidden_state=states), _alignment(by_doc, bounds, longest)
    return FullTransformerBatch(spans, pieces, output, alignment, cached_doc_data=data), backprop


def _words(docs: list[Doc], recased_share: float) -> list[list[str]]:
    texts = [[token.text for token in doc] for doc in docs]
    if not recased_share:
        return texts
    casings = draw_casings(len(texts), recased_share)
    return [list(map(CASINGS[casing], text)) for casing, text in zip(casings, texts, strict=True)]


def _padded(windows: list[np.ndarray], padding: int, tokenizer: Any) -> WordpieceBatch:
    lengths = np.array(list(map(len, windows)))
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, padding)
    ids[mask] = np.concatenate(windows)
    strings = [list(map(tokenizer.id_to_token, row)) for row in ids.tolist()]
    return WordpieceBatch(strings, ids, mask.astype(np.float32), lengths.tolist(), None)


def _alignment(by_doc: list[Windows], first_rows: list[int], longest: int) -> Ragged:
    """For each token, its pieces' places among the windows laid end to end."""
    pairs = zip(by_doc, first_rows, strict=False)
    places = np.concatenate([(cut.rows + first) * longest + cut.columns for cut, first in pairs])
    arrays: Any = places.astype(np.int32), np.concatenate([cut.pieces_per_token for cut in by_doc])
    return Ragged(*arrays)
