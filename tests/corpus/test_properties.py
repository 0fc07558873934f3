import json
from itertools import accumulate, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from .helpers import convert, jsonl, words

SEGMENTS = st.lists(st.tuples(st.integers(1, 4), st.sampled_from(["", "A", "B-b"])), min_size=1)
PIECES = [*'a1OB#" \t\n\n\r\u3000[{', "B-X", "I-X", "E-X", "-DOCSTART-", "# text = a", "1-2"]
KEYS = "text data spans label tokens ner_tags start end answer annotations result value _view_id"
JSON = st.recursive(
    st.sampled_from([None, -1, 0, 1, 3, 0.5, True, "", " ", "a b c", "O", "reject", "ner"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)


def write_tags(segments, letters):
    """`letters` are the prefixes for begin, inside, end and single; or None, for IOB1."""
    tags, previous = [], None
    for length, label in segments:
        begin, inside, end, single = letters or ("BIIB" if label == previous else "IIII")
        prefixes = single if length == 1 else begin + inside * (length - 2) + end
        tags += [f"{prefix}-{label}" if label else "O" for prefix in prefixes]
        previous = label
    return tags


def write_conllu(tags):
    return "".join(f"{i}\t字" + "\t_" * 7 + f"\tNE={tag}\n" for i, tag in enumerate(tags, 1))


@settings(max_examples=60)
@given(SEGMENTS, st.sampled_from([None, "BIIB", "BIES", "BILU", "BMES"]))
def test_spans_come_back_from_every_scheme_and_format(tmp_path_factory, segments, letters):
    tags = write_tags(segments, letters)
    bounds = pairwise(accumulate((length for length, _ in segments), initial=0))
    spans = [(*span, label) for span, (_, label) in zip(bounds, segments, strict=True) if label]
    for content in (
        "".join(f"字 {tag}\n" for tag in tags),
        write_conllu(tags),
        jsonl({"tokens": ["字"] * len(tags), "ner_tags": tags}),
        jsonl({"text": "字" * len(tags), "label": spans}),
    ):
        result, (doc,) = convert(tmp_path_factory.getbasetemp(), content, lang="zh")
        assert result.exit_code == 0
        assert [(span.start, span.end, span.label_) for span in doc.ents] == spans


def assert_docs_or_refusal(folder, content, task):
    result, docs = convert(folder, content, task=task, lang="zh")
    if result.exit_code:
        assert result.output.startswith(f"Error: {folder / 'in.txt'}")
    else:
        assert docs and all(words(doc) for doc in docs)


@given(
    st.sampled_from(["", write_conllu(["B-X"] * 9)]),
    st.lists(st.sampled_from(PIECES)),
    st.sampled_from(["ner", "segment"]),
)
def test_any_lines_give_docs_or_our_own_error(tmp_path_factory, start, pieces, task):
    assert_docs_or_refusal(tmp_path_factory.getbasetemp(), start + "".join(pieces), task)


@settings(max_examples=100)
@given(st.dictionaries(st.sampled_from(KEYS.split()), JSON, max_size=3))
def test_any_json_gives_docs_or_our_own_error(tmp_path_factory, changes):
    content = json.dumps({"text": "a b c", "spans": [[0, 1, "X"]], **changes})
    assert_docs_or_refusal(tmp_path_factory.getbasetemp(), content, "ner")
