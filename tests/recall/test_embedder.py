import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from dormouse.models import hub
from dormouse.models.embedder import load_embedder
from dormouse.models.onnx_bert import Bert, is_plain_bert

pytestmark = pytest.mark.slow

TEXTS = [
    "query: where did I park?",
    "passage: Maren: Level 3, beside the lifts. " * 9,
    "né à Zürich",
]


@pytest.fixture
def folder(home):
    return hub.downloaded(home.embedder)


def test_the_fast_runtime_agrees_with_sentence_transformers(folder):
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(str(folder), device="cpu").encode(TEXTS, normalize_embeddings=True)
    fast = dict(Bert(folder).encode(TEXTS))
    for text, expected in zip(TEXTS, stock, strict=True):
        vector = fast[text].whole
        assert vector @ expected / np.linalg.norm(vector) > 0.99


def test_a_vector_does_not_depend_on_its_batch(folder):
    texts = [f"passage: the {thing} is in the shed" for thing in ("key", "saw", "cat", "bike")]
    runtime = Bert(folder)
    together = dict(runtime.encode([*texts, *TEXTS]))
    for text in texts:
        assert np.array_equal(dict(runtime.encode([text]))[text].vectors, together[text].vectors)


def test_any_other_model_is_loaded_by_sentence_transformers(
    folder, tmp_path, home, say, monkeypatch
):
    # A folder with the default's name, so that the shipped classifiers serve and none is fitted.
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dormouse.recall.loader.load_embedder", load_embedder.__wrapped__)
    other = Path(shutil.copytree(folder, tmp_path / home.embedder))
    pooling = {"word_embedding_dimension": 384, "pooling_mode_mean_tokens": False}
    (other / "1_Pooling/config.json").write_text(
        json.dumps(pooling | {"pooling_mode_cls_token": True})
    )
    assert not is_plain_bert(other)
    say("The gutters need clearing.", 3)
    say("My puppy chewed the sofa.")
    assert "puppy" in home.recall.search("dog", home.now(), wait=True)[0].text


def test_vectors_have_length_one_and_put_unrelated_texts_near_zero(home):
    one, alike, other = home.recall.embed(
        ["I live in York.", "My home is in York.", "Tin is a metal."]
    )
    assert np.linalg.norm(one) == pytest.approx(1, abs=1e-4)
    assert one @ alike > 0.6 > 0.25 > one @ other
    assert home.recall.embed([]).shape == (0, 384)
