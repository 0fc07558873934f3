from itertools import islice

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import registry

from ..helpers import MARKED, entities, example


def epoch(corpus):
    return list(registry.batchers.get("semicrf.batch_by_corpus_size.v1")(1.6)(corpus))


@pytest.mark.parametrize(("n_sentences", "size"), [(1000, 160), (100_000, 1600)])
def test_batches_grow_with_the_root_of_the_corpus(n_sentences, size):
    batches = epoch([example(spacy.blank("en"), "word " * 10)] * n_sentences)
    assert sum(map(len, batches)) == n_sentences
    assert sum(map(len, batches[0])) == size


@pytest.mark.parametrize("max_steps", [0, 1, 10, 5000])
def test_every_step_of_a_run_learns(max_steps):
    schedule = registry.schedules.get("semicrf.warm_up_and_decay.v1")(1.0, max_steps)
    rates = list(islice(schedule, max_steps + 1 if max_steps else 50_000))
    assert 0 < min(rates) <= max(rates) <= 1
    assert rates[-1] < 0.4


@pytest.mark.parametrize("gap", [" ", " \n "])
def test_long_docs_are_cut_between_spans(gap):
    nlp = spacy.blank("en")
    reference = example(nlp, gap.join(MARKED * 80)).reference
    reference.spans["other"] = [Span(reference, 95, 700, "LONG")]
    whole = Example(Doc(nlp.vocab, reference.text.split()), reference)
    parts = [part for batch in epoch([whole]) for part in batch]
    assert all(part.x.text.split() == part.y.text.split() for part in parts)
    assert sorted(t.text for part in parts for t in part.x) == sorted(t.text for t in whole.x)
    assert sorted(e for part in parts for e in entities(part.y)) == sorted(entities(reference))
    others = [span.text for part in parts for span in part.reference.spans["other"]]
    assert others == [reference[95:700].text]
    assert sorted(map(len, parts))[-2] <= 320
    assert not any(part.predicted.ents for part in parts)


def test_a_share_of_a_tokenized_corpus_gets_the_pipelines_tokens():
    nlp = spacy.blank("en")
    prepare = registry.augmenters.get("semicrf.retokenize.v1")(0.5)
    docs = [Doc(nlp.vocab, ["Oslo-based", str(i)]) for i in range(200)]
    lengths = [len(prepared) for doc in docs for prepared in prepare(nlp, Example(doc, doc))]
    assert 70 < lengths.count(2) < 130 and set(lengths) == {2, 4}
