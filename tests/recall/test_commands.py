import json
import subprocess
import sys

import pytest


@pytest.fixture(autouse=True)
def _history(say, chatter):
    say("I cooked risotto for dinner.", 1)
    say("I cooked goulash for dinner.", 11)


def test_recall_gives_the_block_entities_hits_and_time(dormouse):
    answer = dormouse("recall", "what did I cook?", "--json", "--budget", 150).json
    assert set(answer) == {"block", "always", "entities", "hits", "ms"}
    assert 0 < len(answer["block"]) <= 150
    assert {"id", "path", "text", "score"} <= set(answer["hits"][0])


def test_each_line_of_a_batch_has_its_own_time(dormouse):
    asked = [
        {"text": "what did I cook yesterday?", "now": "2026-03-02T12:00:00+01:00"},
        {"text": "hello"},
        {"Text": "what did I cook yesterday?", "Now": "2026-02-20 12:00"},
    ]
    run = dormouse("recall", "--batch", "-", stdin="\r\n\r\n".join(map(json.dumps, asked)))
    first, greeting, last = (json.loads(line)["hits"] for line in run.out.splitlines())
    assert ("risotto" in first[0]["text"], greeting, "goulash" in last[0]["text"]) == (
        True,
        [],
        True,
    )


@pytest.mark.parametrize("line", ["{", '{"now": "2026-01-01"}', '{"text": "a", "now": "soon"}'])
def test_a_bad_line_is_named_before_anything_is_answered(dormouse, line):
    run = dormouse("recall", "--batch", "-", stdin=f'{{"text": "fine"}}\n{line}\n')
    assert (run.code, run.out) == (1, "")
    assert "Line 2 of standard input" in run.err


def test_recall_wants_either_a_text_or_a_batch(dormouse):
    assert dormouse("recall").code == dormouse("recall", "a", "--batch", "-").code == 2


def test_the_reasons_for_a_hit_add_up_to_its_score(dormouse):
    best = dormouse("recall", "my risotto", "--explain", "--json").json["hits"][0]
    assert sum(best["reasons"].values()) == pytest.approx(best["score"], abs=0.3)
    assert "keywords +" in dormouse("recall", "my risotto", "--explain").out


@pytest.mark.slow
def test_search_pages_its_results_and_opens_one(dormouse):
    (first,), (second,) = (
        dormouse("search", "dinner", "--limit", 1, "--page", page, "--json").json for page in (1, 2)
    )
    assert first["id"] != second["id"]
    assert second["text"] in dormouse("search", "--open", second["id"]).out
    assert dormouse("search", "--open", "m0").code == 1


@pytest.mark.slow
def test_search_loads_neither_torch_nor_spacy():
    script = (
        "import sys, atexit; from dormouse.cli import main;"
        "atexit.register(lambda: print({'torch', 'spacy'} & set(sys.modules)));"
        "main(['search', 'risotto'])"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "risotto" in run.stdout
    assert run.stdout.endswith("set()\n")
