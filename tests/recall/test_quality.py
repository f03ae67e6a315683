"""Floors on the labelled cases beside this file. The history is about eight budgets long."""

import json
from datetime import datetime
from pathlib import Path
from statistics import mean

import pytest

pytestmark = pytest.mark.slow

CASES = Path(__file__).parent / "cases"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NOW = datetime.fromisoformat("2025-09-04T12:00:00+00:00")
BUDGET = 700


def lines(name):
    return (CASES / name).read_text("utf-8").splitlines()


@pytest.fixture
def measure(open_home, dormouse, monkeypatch):
    def measured(questions, unrelated, embedder=None):
        if embedder:
            monkeypatch.setenv("DORMOUSE_EMBEDDER", embedder)
        assert dormouse("import", CASES / "maren.chat.jsonl").code == 0
        recall = open_home(**{"embedder": embedder} if embedder else {}).recall
        said = [json.loads(line)["text"] for line in lines("maren.chat.jsonl")]
        shares = []
        for case in map(json.loads, lines(questions)):
            hits = recall.recall(case["text"], NOW, budget=BUDGET, wait=True).hits
            shares.append(mean(said[n - 1] in [hit.text for hit in hits] for n in case["evidence"]))
        silent = [not recall.recall(text, NOW, wait=True).block for text in lines(unrelated)]
        print(f"evidence {mean(shares):.1%}, silent {mean(silent):.1%}")
        return mean(shares), mean(silent)

    return measured


def test_the_evidence_reaches_the_block_and_unrelated_messages_get_none(measure):
    evidence, silence = measure("maren.questions.jsonl", "unrelated.txt")
    assert evidence >= 0.85
    assert silence >= 0.9


def test_with_a_multilingual_embedder_german_finds_english_and_silence_holds(measure):
    evidence, silence = measure("german.jsonl", "unrelated-german.txt", MULTILINGUAL)
    assert evidence >= 0.85
    assert silence >= 0.85


def test_french_and_spanish_typed_in_lower_case_find_english_too(measure):
    evidence, _ = measure("french-and-spanish.jsonl", "unrelated-german.txt", MULTILINGUAL)
    assert evidence >= 0.55
