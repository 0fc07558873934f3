"""Token vectors as a pipeline folder, which is what `--paths.vectors` takes."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
import srsly
from spacy.vectors import Vectors

_NAME = "semicrf_mined_vectors"


def may_replace(path: Path) -> bool:
    """Only an empty folder, or vectors from an earlier run."""
    try:
        return not any(path.iterdir()) or srsly.read_json(path / "meta.json")["name"] == _NAME
    except FileNotFoundError:
        return True
    except (OSError, ValueError, KeyError, TypeError):
        return False


def write_vectors(path: Path, lang: str, tokens: list[str], vectors: np.ndarray) -> None:
    # Some languages' own tokenizers need other packages, and none is ever run here.
    tokenizer = {"@tokenizers": "spacy.Tokenizer.v1"}
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})
    nlp.meta["name"] = _NAME
    keys = [nlp.vocab.strings.add(token) for token in tokens]
    nlp.vocab.vectors = Vectors(strings=nlp.vocab.strings, data=vectors, keys=keys, name=_NAME)
    path = path.resolve()
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
        nlp.to_disk(Path(scratch, "new"))
        if path.exists():
            shutil.move(path, Path(scratch, "old"))
        Path(scratch, "new").rename(path)
