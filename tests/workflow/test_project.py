import os
import shutil

import pytest
import srsly

from project.scripts import fetch

from ..helpers import ROOT, python


@pytest.fixture
def checkout(tmp_path):
    shutil.copy(ROOT / "project.yml", tmp_path)
    shutil.copytree(ROOT / "project", tmp_path / "project")
    return tmp_path


def run_project(checkout, name, overrides):
    arguments = ("project", "run", name, checkout, "--vars.overrides", f" {overrides}")
    return python("-m", "spacy", *arguments)


def test_the_workflow_ends_in_a_wheel_that_loads(checkout):
    output = run_project(checkout, "all", "--training.max_steps 500 --training.eval_frequency 500")
    assert output.split("at the Sorbonne.")[-1].split()[:3] == ["PER", "Marie", "Curie"]
    assert srsly.read_json(checkout / "work/sample/metrics.json")["ents_f"] > 0.5

    (wheel,) = (checkout / "work/sample/dist").glob("*.whl")
    site = checkout / "site"
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    code = "import spacy; nlp = spacy.load('en_semicrf_sample'); print(nlp('It is in Paris.').ents)"
    assert "Paris" in python("-c", code, cwd=site, env=os.environ | {"PYTHONPATH": str(site)})
    (metadata,) = site.glob("*.dist-info/METADATA")
    assert "Requires-Dist: spacy-semicrf" in metadata.read_text().replace("_", "-")


def test_the_benchmark_measures_both(checkout):
    output = run_project(
        checkout, "benchmark", "--training.max_steps 40 --training.eval_frequency 40"
    )
    results = srsly.read_json(checkout / "work/sample/benchmark/results.json")
    assert list(results) == ["ner", "semicrf_ner"]
    assert all(result["Words/s, nlp.pipe on text"] > 0 for result in results.values())
    assert "F1, raw text" in output


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A corpus of ten sentences behind a URL."""
    content = b"".join(b"word%d O\r\n\r\n" % i for i in range(10))
    (tmp_path / "all.txt").write_bytes(content)
    file = ["all.txt", fetch.hashlib.sha256(content).hexdigest()]
    entry = {"lang": "en", "terms": "", "url": tmp_path.as_uri()}
    monkeypatch.setitem(fetch.CORPORA, "tiny", entry | {"files": {"train": file, "test": file}})
    return tmp_path / "all.txt"


def test_a_download_is_kept_and_gives_up_a_dev_set(tmp_path, published):
    fetch.fetch("tiny", tmp_path / "first", tmp_path / "data")
    published.unlink()
    fetch.fetch("tiny", tmp_path / "out", tmp_path / "data")
    train, dev, test = ((tmp_path / "out" / f"{s}.conll").read_bytes() for s in fetch.SPLITS)
    assert (dev, train + dev) == (b"word9 O\r\n\r\n", test)


def test_a_changed_or_absent_download_is_refused(tmp_path, published):
    published.write_bytes(b"other O\n")
    with pytest.raises(SystemExit, match="differs from the published file"):
        fetch.fetch("tiny", tmp_path / "out", tmp_path / "data")
    published.unlink()
    with pytest.raises(SystemExit, match=r"Cannot get.*data_dir"):
        fetch.fetch("tiny", tmp_path / "out", tmp_path / "data")
    assert list(tmp_path.iterdir()) == []
