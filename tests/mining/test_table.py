import gzip

import numpy as np
import pytest
from gensim.models import KeyedVectors

from spacy_semicrf.corpus.segment_table import SegmentTable

from .helpers import refusal, succeed

AWKWARD = [["a", "b"], ["a_b"], ["a b"], ["a%5fb"], ["_"], ["_", "_"], ["5%", "é\u00a0%20"]]


def save(segments, path):
    vectors = np.random.default_rng(0).normal(size=(len(segments), 3)).astype(np.float32)
    path.write_bytes(SegmentTable(segments, vectors).to_bytes())
    return vectors


def imported(tmp_path, content, *options, name="vectors.txt"):
    (tmp_path / name).write_bytes(content)
    succeed("table", "import", tmp_path / name, tmp_path / "new", *options)
    table = SegmentTable.from_disk(tmp_path / "new")
    return table.segments, table.vectors.tolist()


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.txt.xz", "v.bin.gz"])
def test_export_and_import_lose_nothing(name, tmp_path):
    vectors = save(AWKWARD, tmp_path / "old")
    succeed("table", "export", tmp_path / "old", tmp_path / name)
    read = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert read.index_to_key[:3] == ["a_b", "a%5Fb", "a%20b"]
    content = (tmp_path / name).read_bytes()
    assert imported(tmp_path, content, name=name) == (AWKWARD, vectors.tolist())


def test_imported_entries_take_the_forms_that_models_match(tmp_path):
    content = b"3 2\nNew_York 1 2\nnew_york 3 4\n5% 5 6\n"
    expected = [["new", "york"], ["5%"]], [[1, 2], [5, 6]]
    assert imported(tmp_path, content) == expected
    assert imported(tmp_path, b"\xef\xbb\xbf" + content.replace(b"\n", b" \r\n")) == expected
    assert imported(tmp_path, gzip.compress(content), name="v.gz") == expected


def test_words_of_characters_are_written_unjoined(tmp_path):
    content = "3 1\n北京 1\n１２月 2\n11月 3\n".encode()
    assert imported(tmp_path, content, "--characters") == ([[*"北京"], [*"00月"]], [[1], [2]])
    succeed("table", "export", tmp_path / "new", tmp_path / "out.txt", "--characters")
    assert (tmp_path / "out.txt").read_text("utf-8") == "2 1\n北京 1.0\n00月 2.0\n"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"york 1 2\n", "line 1: it is not word2vec's header"),
        (b"99999999999 300\n", "line 1: it declares"),
        (b"3 2\nyork 1 2\n", "whole"),
        (b"1 2\nyork 1 2\nleeds 3 4\n", "line 3"),
        (b"2 2\nyork 1 2\nleeds 3\n", "line 3"),
        (b"1 2\nnew york 1 2\n", "line 2"),
        (b"1 2\nyork 1 nan\n", "'york' is not finite"),
        (b"0 2\n", "no vector"),
    ],
)
def test_a_broken_file_is_explained(content, cause, tmp_path):
    (tmp_path / "v.txt").write_bytes(content)
    assert cause in refusal("table", "import", tmp_path / "v.txt", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_mistaken_paths_and_options_are_refused(tmp_path):
    save(AWKWARD, table := tmp_path / "table")
    (text := tmp_path / "v.txt").write_text("1 1\na 1\n")
    assert "no segment table" in refusal("table", "import", text, text)
    assert "no segment table" in refusal("table", "export", text, tmp_path / "out")
    assert "--force" in refusal("table", "export", table, text)
    assert "--characters" in refusal("table", "export", table, text, "--force", "--characters")
    assert text.read_text() == "1 1\na 1\n"
