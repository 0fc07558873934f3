"""Put a corpus's train, dev and test files in one folder, checked against their checksums."""

import hashlib
import re
import sys
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import srsly
import typer

PROJECT = Path(__file__).parent.parent
CORPORA: dict[str, Any] = srsly.read_yaml(PROJECT / "corpora.yml")
SPLITS = ("train", "dev", "test")


def fetch(corpus: str, output: Path, data_dir: Path = Path("work/data"), lang: str = "en") -> None:
    """Files are looked for as DATA_DIR/CORPUS/FILE, and downloaded to there if absent."""
    if corpus == "sample":
        texts = {s: (PROJECT / "sample" / "ner" / f"{s}.conll").read_bytes() for s in SPLITS}
    elif corpus not in CORPORA:
        sys.exit(f"No corpus {corpus!r}. Set --vars.corpus to one of sample, {', '.join(CORPORA)}.")
    else:
        entry = CORPORA[corpus]
        if entry["lang"] != lang:
            sys.exit(f"{corpus} is not in language {lang!r}. Add --vars.lang {entry['lang']}.")
        print(f"Terms of {corpus}: {entry['terms']}")
        texts = {
            split: _checked(data_dir / corpus / name, f"{entry['url']}/{name}", checksum)
            for split, (name, checksum) in entry["files"].items()
        }
    if "dev" not in texts:
        texts["train"], texts["dev"] = _cut_off_last_tenth(texts["train"])
    output.mkdir(parents=True, exist_ok=True)
    for split, text in texts.items():
        (output / f"{split}.conll").write_bytes(text)


def _checked(path: Path, url: str, checksum: str) -> bytes:
    is_local = path.exists()
    try:
        content: bytes = path.read_bytes() if is_local else urlopen(url, timeout=60).read()
    except OSError as error:
        sys.exit(f"Cannot get {url} ({error}). Save it as {path}, or set --vars.data_dir.")
    if hashlib.sha256(content).hexdigest() != checksum:
        source = path if is_local else url
        sys.exit(f"{source} differs from the published file. Use one with SHA-256 {checksum}.")
    if not is_local:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return content


def _cut_off_last_tenth(text: bytes) -> tuple[bytes, bytes]:
    sentence_ends = [match.end() for match in re.finditer(rb"\n\s*\n", text)]
    cut = sentence_ends[len(sentence_ends) * 9 // 10 - 1]
    return text[:cut], text[cut:]


if __name__ == "__main__":
    typer.run(fetch)
