"""What earlier versions saved opens with the same predictions.

Never make the files in saved/ again. A new format gets a new folder beside the old ones.
"""

from pathlib import Path

import numpy as np
import pytest
import spacy
import srsly

from spacy_semicrf.corpus.segment_table import SegmentTable
from spacy_semicrf.tasks import Task

FOLDER = Path(__file__).with_name("saved")
FORMATS = ["format1"]


def predictions(doc):
    spans = (span for group in (doc.ents, *doc.spans.values()) for span in group)
    return [[span.text, span.label_, span._.semicrf_score] for span in spans]


@pytest.mark.parametrize("version", FORMATS)
@pytest.mark.parametrize("name", [task.factory for task in Task])
def test_pipelines(version, name):
    nlp = spacy.load(FOLDER / version / name)
    for text, spans in srsly.read_json(FOLDER / version / "predictions.json")[name].items():
        assert predictions(nlp(text)) == [[a, b, pytest.approx(p, abs=1e-3)] for a, b, p in spans]


@pytest.mark.parametrize("version", FORMATS)
def test_segment_tables(version):
    table = SegmentTable.from_disk(FOLDER / version / "segments.table")
    assert table.segments == [["london"], ["new", "zealand"], ["air", "france"], ["darwin"]]
    np.testing.assert_array_equal(table.vectors, np.arange(12).reshape(4, 3) / 4)
