import pytest
import spacy
from spacy.training import Example

from ..helpers import MARKED, fit, parse


@pytest.fixture(scope="package")
def saved_chunker(tmp_path_factory):
    """Its chunks are the entities of `helpers.MARKED`, under a key that is not the default."""
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("semicrf_chunker", config={"spans_key": "phrases"})
    data = []
    for text, spans in map(parse, MARKED):
        data.append(Example.from_dict(nlp.make_doc(text), {"spans": {"phrases": spans}}))
    nlp.initialize(lambda: data)
    fit(nlp, data)
    path = tmp_path_factory.mktemp("chunker")
    nlp.to_disk(path)
    return path
