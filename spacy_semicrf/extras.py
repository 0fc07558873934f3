from importlib.util import find_spec


def require_transformers() -> None:
    if not find_spec("spacy_transformers"):
        raise ModuleNotFoundError(
            "Transformers need spacy-transformers. Install spacy-semicrf with its extra, as in "
            '`pip install ".[transformers]"`, or run `pip install spacy-transformers`.'
        )
