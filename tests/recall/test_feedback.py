import pytest

QUESTION = "Where do I like to eat lunch?"


@pytest.fixture
def ranked(say, ask, chatter):
    say("I had lunch at the Blue Door again.", 3)
    say("Lunch at the canteen was grim.", 6)
    say("The falafel stall by the bridge is my favourite.", 9)
    return lambda question=QUESTION: {hit.id: hit.score for hit in ask(question).hits}


def test_useful_lifts_a_hit_for_like_questions_and_no_others(home, ranked):
    like, unlike = "Where do I like eating my lunch these days?", "Which bridge did I mention?"
    before, id = (
        {q: ranked(q) for q in (like, unlike)},
        home.recall.search("falafel", home.now())[0].id,
    )
    home.recall.rate(QUESTION, id, True, [])
    assert id in [*ranked()][:2]
    assert ranked(like)[id] > before[like][id]
    assert ranked(unlike) == before[unlike]


def test_wrong_demotes_and_a_second_verdict_replaces_the_first(home, ranked):
    best = next(iter(before := ranked()))
    home.recall.rate(QUESTION, best, False, [])
    assert next(iter(ranked())) != best
    home.recall.rate(QUESTION, best, True, [])
    assert ranked()[best] > before[best]


def test_ratings_do_not_pile_up_and_retrieval_earns_nothing(home, ranked):
    best = next(iter(before := ranked()))
    assert ranked() == before
    home.recall.rate(QUESTION, best, True, [])
    once = ranked()
    for n in range(5):
        home.recall.rate(f"{QUESTION} {n}", best, True, [])
    assert ranked() == once


def test_a_useful_hit_is_drawn_to_what_it_was_recalled_with(home, ranked):
    canteen, other = (
        home.recall.search(w, home.now(), wait=True)[0].id for w in ("canteen", "Blue Door")
    )
    question = "Was my canteen food grim?"
    home.recall.rate("Which door did I go through?", other, True, [canteen])
    (hit,) = [hit for hit in home.recall.search(question, home.now()) if hit.id == other]
    assert hit.reasons["recalled together"] > 0


def test_ratings_outlast_the_index_and_hold_no_text(home, open_home, ranked):
    best = next(iter(ranked()))
    home.recall.rate(QUESTION, best, False, [])
    rated = ranked()
    for file in home.settings.data_dir.glob("index.sqlite*"):
        file.unlink()
    again = open_home()
    assert [hit.id for hit in again.recall.recall(QUESTION, again.now(), wait=True).hits] == [
        *rated
    ]
    assert "lunch" not in (home.settings.memory_dir / ".dormouse/feedback.jsonl").read_text()
