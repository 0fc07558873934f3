"""The parts of a model, as config blocks. Each gives a function that builds a torch module."""

from collections.abc import Callable
from functools import partial

from spacy.util import registry
from torch import nn

from ..nn.bilstm import BiLSTM
from ..nn.document_context import DocumentContext
from ..nn.encoders.grconv import GrConv
from ..nn.encoders.save import SAve
from ..nn.encoders.scnn import SCNN
from ..nn.encoders.sconcat import SConcat
from ..nn.encoders.sminus import SMinus
from ..nn.encoders.srnn import SRNN
from ..nn.encoders.table_only import TableOnly
from ..nn.heads.contextual import ContextualHead
from ..nn.heads.hscrf import HSCRFHead
from ..nn.heads.hybrid import HybridHead
from ..nn.heads.joint import JointHead
from ..nn.heads.segmental import SegmentalHead
from ..nn.heads.tagging import CRFHead, LabelerHead
from ..nn.inputs.character_features import CharacterFeatures
from ..nn.inputs.characters import SpellingInput
from ..nn.inputs.joined import JoinedInputs
from ..nn.inputs.language_model import CharacterLM
from ..nn.inputs.tags import TagEmbedding
from ..nn.inputs.token_features import TokenFeatures
from ..nn.inputs.word_embedding import WordEmbedding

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


@registry.architectures("semicrf.WordEmbedding.v1")
def word_embedding(tuned_width: int, rows: int, word_dropout: float) -> Part:
    return partial(WordEmbedding, **locals())


@registry.architectures("semicrf.CharacterCNN.v1")
def character_cnn(character_width: int, filters: int) -> Part:
    return partial(SpellingInput, **locals())


@registry.architectures("semicrf.CharacterLM.v1")
def character_lm(character_width: int, hidden_width: int, classes: int) -> Part:
    return partial(CharacterLM, **locals())


@registry.architectures("semicrf.TagEmbedding.v1")
def tag_embedding(width: int) -> Part:
    return partial(TagEmbedding, **locals())


@registry.architectures("semicrf.JoinedInputs.v1")
def joined_inputs(words: Part, characters: Part | None = None, tags: Part | None = None) -> Part:
    return partial(JoinedInputs, **locals())


@registry.architectures("semicrf.BiLSTM.v1")
def bilstm(hidden_width: int, variational: bool = False) -> Part:
    return partial(BiLSTM, **locals())


@registry.architectures("semicrf.DocumentContext.v1")
def document_context_v1(passage_dropout: float) -> Part:
    """What pipelines were saved with before there were `skipped_forms`."""
    return partial(DocumentContext, **locals())


@registry.architectures("semicrf.DocumentContext.v2")
def document_context(passage_dropout: float, skipped_forms: int) -> Part:
    return partial(DocumentContext, **locals())


@registry.architectures("semicrf.SAve.v1")
def save(reach: int, width: int) -> Part:
    return partial(SAve, **locals())


@registry.architectures("semicrf.SCNN.v1")
def scnn(reach: int, width: int, filters: list[int]) -> Part:
    return partial(SCNN, **locals())


@registry.architectures("semicrf.SConcat.v1")
def sconcat(reach: int, width: int) -> Part:
    return partial(SConcat, **locals())


@registry.architectures("semicrf.SMinus.v1")
def sminus(reach: int, width: int) -> Part:
    return partial(SMinus, **locals())


@registry.architectures("semicrf.SRNN.v1")
def srnn(reach: int, width: int, hidden_width: int) -> Part:
    return partial(SRNN, **locals())


@registry.architectures("semicrf.GrConv.v1")
def grconv(reach: int, width: int, hidden_width: int) -> Part:
    return partial(GrConv, **locals())


@registry.architectures("semicrf.HybridHead.v1")
def hybrid_head(segments: Part, margin: float = 0.0) -> Part:
    return partial(HybridHead, **locals())


@registry.architectures("semicrf.LabelerHead.v1")
def labeler_head() -> Part:
    return LabelerHead


@registry.architectures("semicrf.CRFHead.v1")
def crf_head() -> Part:
    return CRFHead


@registry.architectures("semicrf.SegmentalHead.v1")
def segmental_head(segments: Part, length_width: int, label_width: int, transitions: bool) -> Part:
    return partial(SegmentalHead, **locals())


@registry.architectures("semicrf.HSCRFHead.v1")
def hscrf_head(reach: int, width: int, position_width: int) -> Part:
    return partial(HSCRFHead, **locals())


@registry.architectures("semicrf.JointHead.v1")
def joint_head(words: Part, segments: Part, decode: list[str]) -> Part:
    return partial(JointHead, **locals())


@registry.architectures("semicrf.ContextualHead.v1")
def contextual_head(context: Part, head: Part) -> Part:
    return partial(ContextualHead, **locals())


@registry.architectures("semicrf.CharacterFeatures.v1")
def character_features(
    character_width: int,
    bigram_width: int,
    bigram_rows: int,
    bigram_dropout: float,
    lexicon_reach: int,
    lexicon_dropout: float,
) -> Part:
    return partial(CharacterFeatures, **locals())


@registry.architectures("semicrf.TableOnly.v1")
def table_only(reach: int, width: int) -> Part:
    return partial(TableOnly, **locals())
