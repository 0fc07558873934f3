from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_semicrf.corpus.formats import read_corpus
from spacy_semicrf.corpus.options import Options
from spacy_semicrf.corpus.records import CorpusError
from spacy_semicrf.corpus.source import Source

from ..helpers import entities, read_docs, semicrf

CLEAN = (
    "-DOCSTART- O\n\nAda B-PER\nLovelace I-PER\nwrote O\n\n# O\n1 O\nin O\nKöln B-LOC\n\n"
    "-DOCSTART- O\n\nOslo B-LOC\nBergen B-LOC\n"
)


def convert(folder, content, *options, lang="en"):
    source, output = folder / "in.conll", folder / "out.spacy"
    source.write_bytes(content.encode() if isinstance(content, str) else content)
    result = semicrf("convert", source, output, "--task", "ner", "--lang", lang, *options)
    return result, read_docs(output, lang) if output.exists() else None


def each_row(change):
    rows = (line.split() for line in CLEAN.split("\n"))
    return "\n".join(change(*row) if row else "" for row in rows)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "   "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n"),
        CLEAN.replace("\n\n", "\n\n\n").rstrip(),
        CLEAN.replace("-DOCSTART- O\n\n", "-DOCSTART- -X- -X- O\n"),
        CLEAN.replace("-DOCSTART- O\n", "# newdoc id = a\n# text = Some words"),
        "\ufeff" + CLEAN,
        "token label\n" + CLEAN,
        each_row(lambda word, tag: f"{tag}\t{word}"),
        each_row(lambda word, tag: f"7\t{word}\t{tag}\t-"),
        each_row(lambda word, tag: f"s1\t{word}\t{tag}"),
        each_row(lambda word, tag: f"{word}\t{'' if word == 'in' else 'x'}\t{tag}"),
        "\tword\ttag\n" + each_row(lambda word, tag: f"0\t{word}\t{tag}"),
        each_row(lambda word, tag: f"{word} NN I-NP {tag}"),
    ],
)
def test_every_way_of_saving_gives_the_same_docs(tmp_path, content):
    result, docs = convert(tmp_path, content)
    assert [[sentence.text for sentence in doc.sents] for doc in docs] == [
        ["Ada Lovelace wrote", "# 1 in Köln"],
        ["Oslo Bergen"],
    ]
    assert [entities(doc) for doc in docs] == [
        [("Ada Lovelace", "PER"), ("Köln", "LOC")],
        [("Oslo", "LOC"), ("Bergen", "LOC")],
    ]
    assert docs[0][2].ent_iob_ == "O"
    assert "Documents: 2\nSentences: 3\nTokens: 9\nSpans: 4\n  LOC: 3\n  PER: 1" in result.output


def test_without_document_marks_each_sentence_is_a_doc(tmp_path):
    _, docs = convert(tmp_path, CLEAN.replace("-DOCSTART- O\n", ""))
    assert len(docs) == 3


def test_tokens_keep_their_own_spaces_and_quotes(tmp_path):
    _, (doc,) = convert(
        tmp_path, 'New York\tB-LOC\n"\tO\n""""\tO\n"1,5"\tO\n\u3000\tO\n \tO\n"a"\tO\n'
    )
    assert [token.text for token in doc] == ["New York", '"', '"', "1,5", "\u3000", " ", '"a"']


def test_chinese_gets_no_spaces_but_between_latin_words(tmp_path):
    content = "他 O\n住在 O\nNew B-LOC\nYork I-LOC\n看 O\nN B-ORG\nB I-ORG\nA I-ORG\n"
    _, (doc,) = convert(tmp_path, content, lang="zh")
    assert doc.text == "他住在New York看NBA"


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        ("a O\nb B-X\nc O\nd B-X\ne O\nf I-X\n", "line 6: the file's tags are BIO", ["--lenient"]),
        ("a S-X\nb O\nc S-X\nd O\ne B-X\n", "line 5: the file's tags are BIOES", ["--lenient"]),
        ("a O B-X\nb B-Y O\n", "columns 2 and 3 hold tags", ["--tag-column", "3"]),
        ("1 O\n2 B-X\n", "no column looks like tokens", ["--token-column", "1"]),
        ("Köln B-LOC\n".encode("cp1252"), "is not utf-8 text", ["--encoding", "cp1252"]),
        ("Köln B-LOC\n".encode("utf-16"), "is not utf-8 text", ["--encoding", "utf-16"]),
    ],
)
def test_a_refusal_names_the_option_that_resolves_it(tmp_path, content, message, option):
    result, docs = convert(tmp_path, content)
    assert (result.exit_code, docs) == (1, None)
    assert "in.conll" in result.output and message in result.output and option[0] in result.output
    result, docs = convert(tmp_path, content, *option)
    assert result.exit_code == 0 and docs[0].ents


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no tokens"),
        ("Just a line of prose.\n", "no column has tags"),
        ("a O\nb O\nc\n", "line 3: 'c' has 1 columns"),
        ("a O\nb O\nc PER\n", "line 3: 'PER' in column 2 is not a tag"),
        ("a PER\nb O\nc O\n", "line 1: 'PER' in column 2 is not a tag"),
        ("a\tO\nb\tO\n\tO\n", "line 3: the tag has no token"),
        ("a O\nb O\n\n#tag\n", "line 4"),
        pytest.param("a O\n" + "x" * 2_000_000, "line 2: the line reaches the limit", id="long"),
    ],
)
def test_a_bad_file_leaves_the_output_alone(tmp_path, content, message):
    convert(tmp_path, CLEAN)
    result, docs = convert(tmp_path, content)
    assert result.exit_code == 1 and message in result.output
    assert len(docs) == 2 and len(list(tmp_path.iterdir())) == 2


def test_bad_arguments(tmp_path):
    source = tmp_path / "in.conll"
    source.write_text(CLEAN, encoding="utf-8")
    assert "*.spacy" in semicrf("convert", source, source).output
    assert "cannot write" in semicrf("convert", source, source / "out.spacy").output
    assert "no text encoding" in convert(tmp_path, CLEAN, "--encoding", "nope")[0].output
    assert "has 2 columns" in convert(tmp_path, CLEAN, "--tag-column", "3")[0].output
    assert source.read_text(encoding="utf-8") == CLEAN


def write_tags(segments, letters):
    """`letters` are the prefixes for begin, inside, end and single; or None, for IOB1."""
    tags, previous = [], None
    for length, label in segments:
        begin, inside, end, single = letters or ("BIIB" if label == previous else "IIII")
        prefixes = single if length == 1 else begin + inside * (length - 2) + end
        tags += [f"{prefix}-{label}" if label else "O" for prefix in prefixes]
        previous = label
    return tags


@given(
    st.lists(st.tuples(st.integers(1, 4), st.sampled_from(["", "A", "B-b"])), min_size=1),
    st.sampled_from([None, "BIIB", "BIES", "BILU", "BMES"]),
)
def test_spans_come_back_from_every_scheme(tmp_path_factory, segments, letters):
    path = tmp_path_factory.getbasetemp() / "scheme.conll"
    path.write_text("".join(f"word {tag}\n" for tag in write_tags(segments, letters)))
    bounds = [sum(length for length, _ in segments[:i]) for i in range(len(segments) + 1)]
    spans = [(*span, label) for span, (_, label) in zip(pairwise(bounds), segments, strict=True)]
    assert read_corpus(Source(path, Options()))[0].spans == [span for span in spans if span[2]]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*'a1O#" \t\n\n\r\u3000', "B-X", "I-X", "E-X", "-DOCSTART-"])))
def test_any_lines_give_tokens_or_our_own_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "any.conll"
    path.write_bytes("".join(pieces).encode())
    try:
        documents = read_corpus(Source(path, Options()))
    except CorpusError as error:
        assert "any.conll" in str(error)
    else:
        assert documents and all(document.words and all(document.words) for document in documents)
