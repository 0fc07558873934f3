import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
import safetensors.numpy
import spacy
import srsly

from ..helpers import TEXTS, assert_learned, entities, examples, fit, python


def test_bytes_and_pickle(ner):
    assert_learned(ner)
    fresh = spacy.blank("en")
    fresh.add_pipe("semicrf_ner")
    assert_learned(fresh.from_bytes(ner.to_bytes()))
    assert_learned(pickle.loads(pickle.dumps(ner)))


def test_an_untrained_pipeline_saves_and_trains_later(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("semicrf_ner").add_label("PER")
    nlp.to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    nlp.initialize(lambda: examples(nlp))
    fit(nlp, examples(nlp))
    assert_learned(nlp)


def test_source(ner):
    nlp = spacy.blank("en")
    nlp.add_pipe("semicrf_ner", source=ner, name="names")
    assert_learned(nlp)
    assert "names" in nlp.update(examples(nlp), sgd=nlp.resume_training())


def edit_saved_weights(folder, edit):
    path = folder / "semicrf_ner" / "model"
    model = srsly.read_msgpack(path)
    model["shims"] = [
        [srsly.msgpack_dumps(edit(srsly.msgpack_loads(shim))) for shim in shims]
        for shims in model["shims"]
    ]
    srsly.write_msgpack(path, model)


def test_weights_are_safetensors_with_a_format_version(ner, tmp_path):
    ner.to_disk(tmp_path)
    saved = []
    edit_saved_weights(tmp_path, lambda shim: saved.append(shim) or shim)
    assert [shim["format_version"] for shim in saved] == [1, 1]
    assert safetensors.numpy.load(saved[0]["safetensors"])["transition"].shape == (4, 4)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "Upgrade spacy-semicrf"), ({"safetensors": b"oops"}, "damaged")],
)
def test_unreadable_weights_are_a_clear_error(ner, tmp_path, change, message):
    ner.to_disk(tmp_path)
    edit_saved_weights(tmp_path, lambda shim: shim | change)
    with pytest.raises(ValueError, match=message):
        spacy.load(tmp_path)


def test_threads_share_a_pipeline(ner):
    texts = [f"{text} Number {i}." for i in range(40) for text in TEXTS]
    docs = [ner.make_doc(text) for text in texts]
    with ThreadPoolExecutor(4) as pool:
        found = [entities(doc) for doc in pool.map(ner, docs)]
    assert found == [entities(ner(text)) for text in texts]


def test_more_words_than_the_cache_holds(ner):
    assert_learned(ner)
    for doc in ner.pipe(" ".join(f"w{i}x{j}" for j in range(1000)) for i in range(70)):
        assert len(doc) == 1000
    assert_learned(ner)


def test_a_new_process_needs_no_import_and_can_start_workers(saved_ner, tmp_path):
    script = tmp_path / "app.py"
    script.write_text(f"""
import multiprocessing, sys, spacy
if __name__ == "__main__":
    spacy.blank("en")
    assert not {{"numba", "gensim"}} & set(sys.modules), "spacy.blank is slowed down"
    nlp = spacy.load({str(saved_ner)!r})
    texts = {TEXTS!r} * 100
    expected = [str(doc.ents) for doc in nlp.pipe(texts)]
    for method in set(multiprocessing.get_all_start_methods()) - {{"forkserver"}}:
        multiprocessing.set_start_method(method, force=True)
        assert [str(doc.ents) for doc in nlp.pipe(texts, n_process=2, batch_size=150)] == expected
    print(expected[0])
""")
    assert python(script, cwd=tmp_path).strip() == "(Ada Lovelace, London)"
