"""Complete training configs."""

from importlib.resources import files
from typing import Any

from thinc.api import Config

from ..languages import UNSPACED_LANGUAGES
from ..tasks import Task

# spaCy's defaults for these languages need packages that few users have.
_TOKENIZERS: dict[str, dict[str, Any]] = {
    **{lang: {"@tokenizers": "semicrf.CharacterTokenizer.v1"} for lang in UNSPACED_LANGUAGES},
    "ko": {"@tokenizers": "spacy.Tokenizer.v1"},
    "vi": {"@tokenizers": "spacy.vi.VietnameseTokenizer", "use_pyvi": False},
}


def default_model() -> dict[str, Any]:
    return dict(Config().from_str(_read("fast.cfg"))["model"])


def render_config(*, task: Task, lang: str) -> str:
    import jinja2
    from spacy.util import load_config_from_str, load_model_from_config

    template = jinja2.Template(_read("training.cfg.jinja"), undefined=jinja2.StrictUndefined)
    config = load_config_from_str(
        template.render(factory=task.factory, lang=lang, unspaced=lang in UNSPACED_LANGUAGES)
    )
    if lang in _TOKENIZERS:
        config["nlp"]["tokenizer"] = _TOKENIZERS[lang]
    return str(load_model_from_config(config, auto_fill=True).config.to_str(interpolate=False))


def _read(name: str) -> str:
    return (files(__name__) / name).read_text(encoding="utf-8")
