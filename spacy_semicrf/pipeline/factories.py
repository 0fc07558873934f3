"""Registers the components.

Every `Language()` imports this module, so it imports Numba and the rest only on use.
"""

from collections.abc import Callable

from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

from ..presets import default_model
from ..tasks import CHUNKS_KEY


@Language.factory(
    "semicrf_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={"model": default_model(), "scorer": {"@scorers": "spacy.ner_scorer.v1"}},
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_ner(nlp: Language, name: str, model: Model, scorer: Callable | None) -> TrainablePipe:
    from .ner import SemiCRFEntityRecognizer

    return SemiCRFEntityRecognizer(nlp.vocab, model, name, scorer=scorer)


@Language.factory(
    "semicrf_chunker",
    assigns=["doc.spans"],
    default_config={
        "model": default_model(),
        "spans_key": CHUNKS_KEY,
        "scorer": {"@scorers": "semicrf.chunk_scorer.v1"},
    },
    default_score_weights={
        "chunks_f": 1.0,
        "chunks_p": 0.0,
        "chunks_r": 0.0,
        "chunks_per_type": None,
    },
)
def make_chunker(
    nlp: Language, name: str, model: Model, spans_key: str, scorer: Callable | None
) -> TrainablePipe:
    from .chunker import SemiCRFChunker

    return SemiCRFChunker(nlp.vocab, model, name, spans_key=spans_key, scorer=scorer)
