"""The pieces that a transformer is given, and its states in int8."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
import torch
from spacy.tokens import Doc
from thinc.api import Adam

from spacy_semicrf.nn.int8 import Int8Linear, _largest_weight, has_int8

from ..helpers import TEXTS, examples
from ..tiny_transformers import POSITIONS, save_transformer

KINDS = ["bert", "roberta", "xlm-roberta", "modernbert"]
needs_int8 = pytest.mark.skipif(not has_int8(), reason="This CPU has no AVX2.")


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return {kind: save_transformer(tmp_path_factory.mktemp(kind), kind) for kind in KINDS}


def pipeline(folder, version=2, **settings):
    architecture = {"@architectures": f"semicrf.Transformer.v{version}"}
    model = architecture | {"name": str(folder), "window": 32, "overlap": 8} | settings
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": model})
    nlp.initialize(lambda: examples(nlp))
    return nlp


def pieces(nlp, words, spaces=None):
    (window,) = nlp(Doc(nlp.vocab, list(words), spaces))._.trf_data.wordpieces.strings
    return " ".join(window[1:-1])


def states(doc):
    """Of the Doc's pieces, without padding."""
    data = doc._.trf_data
    return data.tensors[0].reshape(-1, data.width)[data.align.data.ravel()]


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(0))


@pytest.mark.parametrize("kind", ["roberta", "modernbert"])
def test_byte_level_models_get_one_space_before_a_word(kind, folders):
    assert pieces(pipeline(folders[kind]), ["in", "Oslo"]) == "Ġ i n Ġ O s l o"


def test_unspaced_scripts_get_no_spaces_whatever_the_doc_has(folders):
    nlp = pipeline(folders["xlm-roberta"])
    for spaces in ([False] * 7, [True] * 7):
        assert pieces(nlp, "北京のカフェ。", spaces) == "北 京 の カ フ ェ 。"
    assert pieces(nlp, ["北京", "\n", "ab", "の", "cd", "ef", ","]) == "北 京 a b の c d ▁e f ,"


def test_the_first_version_reads_as_it_did(folders):
    assert pieces(pipeline(folders["modernbert"], 1), ["in", "Oslo"]) == "i n O s l o"
    assert pieces(pipeline(folders["xlm-roberta"], 1), "北京") == "▁ 北 ▁ 京"
    assert pieces(pipeline(folders["roberta"], 1), ["’"]) == "Ġ â Ģ Ļ"


def test_typography_changes_no_piece(folders):
    nlp = pipeline(folders["roberta"])
    typed = ["“", "Zoe\u0308", "’s", "—", "\u200b", "co\u00adop", "”"]
    assert pieces(nlp, typed) == pieces(nlp, ['"', "Zoë", "'s", "-", "coop", '"'])


def test_only_training_recases_texts(folders):
    nlp = pipeline(folders["bert"], recased_share=0.5)
    model, docs = nlp.get_pipe("transformer").model, [nlp.make_doc("Oslo is") for _ in range(200)]
    np.random.seed(0)
    trained, predicted = (
        ["".join(row[1:-1]).replace("##", "") for row in batch.wordpieces.strings]
        for batch in (model.begin_update(docs)[0], model.predict(docs))
    )
    assert set(trained) == {"Oslois", "oslois", "OSLOIS", "OsloIs"}
    assert 80 < trained.count("Oslois") < 120 and set(predicted) == {"Oslois"}


@pytest.mark.parametrize("version", [1, 2])
def test_robertas_longest_window_is_less_than_its_positions(version, folders, tmp_path):
    most = POSITIONS - 2
    with pytest.raises(ValueError, match=f"reads {most} wordpieces at most"):
        pipeline(folders["roberta"], version, window=most + 1)
    pipeline(folders["roberta"], version, window=most).to_disk(tmp_path)
    nlp = spacy.load(tmp_path, config={"components.transformer.model.window": POSITIONS})
    lengths = {max(nlp("x" * n)._.trf_data.wordpieces.lengths) for n in range(30, 45)}
    assert max(lengths) == most


@needs_int8
def test_int8_is_close_despite_large_features():
    torch.manual_seed(0)
    linear, scales = torch.nn.Linear(96, 80), torch.ones(96)
    scales[:2] = 50
    linear.weight.data[:, :2] /= 50
    sample, inputs = torch.randn(2, 64, 96) * scales + 4 * scales
    with torch.inference_mode():
        found = Int8Linear(linear, sample)(inputs)
        assert 0 < relative_error(found.numpy(), linear(inputs).numpy()) < 0.05


@needs_int8
def test_int8_is_close_despite_large_values_that_the_sample_lacked():
    torch.manual_seed(0)
    linear, (sample, inputs) = torch.nn.Linear(1024, 80), torch.randn(2, 64, 1024)
    inputs[:, 5], linear.weight.data[:, 5] = 100, 0
    with torch.inference_mode():
        found = Int8Linear(linear, sample)(inputs)
        most = 0.06 if _largest_weight() == 127 else 0.07  # Without VNNI, weights have a bit less.
        assert relative_error(found.numpy(), linear(inputs).numpy()) < most


@needs_int8
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_int8_states_are_close_and_the_same_in_any_batch(kind, frozen, folders):
    nlp = pipeline(folders[kind], frozen=frozen)
    exact = pipeline(folders[kind], frozen=frozen, int8=False, mixed_precision=False)
    texts = [" ", "a", "Oslo", "Lima", "in Oslo", *TEXTS]
    together = list(map(states, nlp.pipe(texts)))
    for text, found in zip(texts, together, strict=True):
        np.testing.assert_allclose(states(nlp(text)), found, rtol=0, atol=1e-5 * frozen)
    expected = np.concatenate(list(map(states, exact.pipe(texts))))
    assert 0 < relative_error(np.concatenate(together), expected) < 0.02


@needs_int8
def test_int8_follows_the_weights_through_training_and_copies(folders):
    nlp = pipeline(folders["bert"], relative_learn_rate=1.0)
    model, before = nlp.get_pipe("transformer").model, states(nlp(TEXTS[0]))
    untrained = nlp.to_bytes()
    batch, backprop = model.begin_update([nlp.make_doc(TEXTS[0])])
    backprop(batch.unsplit_by_doc([[np.random.randn(*batch.tensors[0].shape).astype("f")]]))
    nlp(TEXTS[0])  # As an annotating component does
    model.finish_update(Adam(0.02))
    after = states(nlp(TEXTS[0]))
    assert relative_error(after, before) > 0.1
    fresh = pipeline(folders["bert"]).from_bytes(nlp.to_bytes())
    for other in (fresh, copy.deepcopy(nlp), pickle.loads(pickle.dumps(nlp))):
        with ThreadPoolExecutor(2) as pool:
            for doc in pool.map(other, TEXTS[:1] * 2):
                np.testing.assert_array_equal(states(doc), after)
    np.testing.assert_array_equal(states(nlp.from_bytes(untrained)(TEXTS[0])), before)
