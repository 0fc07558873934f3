"""The parts of a model, as config blocks. Each gives a function that builds a torch module."""

from collections.abc import Callable
from functools import partial

from spacy.util import registry
from torch import nn

from ..nn.bilstm import BiLSTM
from ..nn.document_context import DocumentContext
from ..nn.encoders.sconcat import SConcat
from ..nn.heads.hybrid import HybridHead
from ..nn.inputs.token_features import TokenFeatures

Part = Callable[..., nn.Module]


@registry.architectures("semicrf.TokenFeatures.v1")
def token_features(
    width: int,
    rows: int,
    feature_width: int,
    filters: int,
    form_dropout: float,
    word_dropout: float,
) -> Part:
    return partial(TokenFeatures, **locals())


@registry.architectures("semicrf.BiLSTM.v1")
def bilstm(hidden_width: int) -> Part:
    return partial(BiLSTM, **locals())


@registry.architectures("semicrf.DocumentContext.v1")
def document_context(passage_dropout: float) -> Part:
    return partial(DocumentContext, **locals())


@registry.architectures("semicrf.SConcat.v1")
def sconcat(reach: int, width: int) -> Part:
    return partial(SConcat, **locals())


@registry.architectures("semicrf.HybridHead.v1")
def hybrid_head(segments: Part) -> Part:
    return partial(HybridHead, **locals())
