"""Registers the transformer's architectures.

spaCy imports every entry point to answer a misspelt name, so this one must not need the extra.
"""

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, Ragged
from thinc.types import Floats2d

from ..extras import require_transformers


@registry.architectures("semicrf.Transformer.v1")
def build_transformer_v1(
    name: str,
    window: int = 256,
    overlap: int = 64,
    frozen: bool = False,
    relative_learn_rate: float = 0.05,
    mixed_precision: bool = True,
) -> Model:
    """A Hugging Face encoder that splits each token just as it is written, as a word by itself."""
    settings = dict(locals())
    require_transformers()
    from .transformer_layer import new_transformer
    from .wordpieces import Splitter

    return new_transformer(Splitter, **settings)


@registry.architectures("semicrf.Transformer.v2")
def build_transformer(
    name: str,
    window: int = 256,
    overlap: int = 64,
    frozen: bool = False,
    relative_learn_rate: float = 0.05,
    mixed_precision: bool = True,
    recased_share: float = 0.18,
    int8: bool = True,
) -> Model:
    """A Hugging Face encoder, as the model of spacy-transformers' `transformer` component.

    It reads words in their plain forms, and training shows it `recased_share` of the texts in lower
    case, capitals or title case. With `int8`, it predicts in 8-bit integers on a CPU that has AVX2.
    """
    settings = dict(locals())
    require_transformers()
    from .transformer_layer import new_transformer
    from .wordpieces import PlainSplitter

    return new_transformer(PlainSplitter, **settings)


@registry.architectures("semicrf.TransformerTok2Vec.v1")
def build_transformer_tok2vec(
    transformer: Model, pooling: Model[Ragged, Floats2d], grad_factor: float = 1.0
) -> Model[list[Doc], list[Floats2d]]:
    """A transformer inside one component, as `replace_listeners` leaves it."""
    from .transformer_layer import as_tok2vec

    return as_tok2vec(transformer, pooling, grad_factor)
