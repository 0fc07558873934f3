import re

import pytest

from .helpers import ROOT

PAGES = [
    page for page in sorted((ROOT / "docs").glob("*.md")) if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page):
    for example in re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")):
        exec(example, {})
