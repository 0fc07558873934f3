import json

from spacy.tokens import DocBin
from spacy.vocab import Vocab

from ..helpers import semicrf


def load(path):
    return list(DocBin().from_disk(path).get_docs(Vocab())) if path.exists() else None


def convert(folder, content, *options, task="ner", lang="en"):
    """The command's result, and the Docs in its output file if there is one."""
    source, output = folder / "in.txt", folder / "out.spacy"
    source.write_bytes(content.encode() if isinstance(content, str) else content)
    result = semicrf("convert", source, output, "--task", task, "--lang", lang, *options)
    return result, load(output)


def refusal(folder, content, *options, **settings):
    result, docs = convert(folder, content, *options, **settings)
    assert (result.exit_code, docs) == (1, None)
    return result.output


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def words(doc):
    return [token.text for token in doc]
