import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache

from dormouse.recall.embedding.onnx_bert import Bert, is_plain_bert

pytestmark = pytest.mark.slow

TEXTS = [
    "query: where did I park?",
    "passage: Maren: Level 3, beside the lifts. " * 9,
    "né à Zürich",
]


@pytest.fixture
def folder(home):
    home.recall.embed(["so that it is downloaded"])
    return Path(try_to_load_from_cache(home.settings.embedder, "modules.json")).parent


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


def test_any_other_model_is_loaded_by_sentence_transformers(folder, tmp_path, open_home, say):
    other = Path(shutil.copytree(folder, tmp_path / "e5-with-other-pooling"))
    pooling = {"word_embedding_dimension": 384, "pooling_mode_mean_tokens": False}
    (other / "1_Pooling/config.json").write_text(
        json.dumps(pooling | {"pooling_mode_cls_token": True})
    )
    assert not is_plain_bert(other)
    say("The gutters need clearing.", 3)
    say("My puppy chewed the sofa.")
    home = open_home(embedder=str(other))
    assert "puppy" in home.recall.search("dog", home.now(), wait=True)[0].text


def test_vectors_have_length_one_and_put_unrelated_texts_near_zero(home):
    one, alike, other = home.recall.embed(
        ["I live in York.", "My home is in York.", "Tin is a metal."]
    )
    assert np.linalg.norm(one) == pytest.approx(1, abs=1e-4)
    assert one @ alike > 0.6 > 0.25 > one @ other
    assert home.recall.embed([]).shape == (0, 384)
