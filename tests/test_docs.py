import re
import shutil

import pytest

from .helpers import ROOT

_EXAMPLE = r"(?s)```python\n(.*?)```"
PAGES = [
    page for page in sorted((ROOT / "docs").glob("*.md")) if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    for example in re.findall(_EXAMPLE, page.read_text("utf-8")):
        exec(example, {})


def test_the_readme_s_example_runs(saved_ner, tmp_path, monkeypatch, capsys):
    shutil.copytree(saved_ner, tmp_path / "output" / "model-best")
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(_EXAMPLE, (ROOT / "README.md").read_text("utf-8"))
    exec(example, {})
    assert re.search(r"Paris LOC [01]\.\d+", capsys.readouterr().out)
