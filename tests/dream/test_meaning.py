"""Proposals are judged by what they mean, by the real entailment model or by code alone."""

import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from dormouse.facts.check import Checker
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.judge import Judge
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.facts.threads import open_threads
from dormouse.memory import Message, message_id
from dormouse.models import entailment
from dormouse.notes import dreams, facts, review
from tests.dream.life import finds

pytestmark = pytest.mark.slow

MODEL = "cross-encoder/nli-deberta-v3-base"


@pytest.fixture
def model_settings(model_settings):
    return model_settings | {"entailment_model": MODEL}


def report(life):
    return "".join(p.read_text() for p in life.home.settings.data_dir.glob("dream-runs/*/*.md"))


def proposing(life, provider, *found):
    """A dream whose model proposes the same when it is asked again."""
    provider.default = finds(*found)
    return life.dream()


@pytest.fixture(scope="module", params=[pytest.param(MODEL, marks=pytest.mark.soak), "none"])
def judge(request):
    return Judge(entailment=request.param)


@settings(
    max_examples=15,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    who=st.permutations(["I", "My aunt", "Ottilie"]),
    what=st.sampled_from([("keep", "goats"), ("own", "violins"), ("rent", "garages")]),
    counts=st.permutations(["two", "3", "seven", "12"]),
    denied=st.booleans(),
    opening=st.sampled_from(["", "btw ", "any lunch ideas? "]),
)
def test_a_proposal_with_its_polarity_number_or_person_changed_does_not_land(
    memory, clock, judge, who, what, counts, denied, opening
):
    def sentence(subject, count, negative):
        verb, ending = what[0], "" if subject == "I" else "s"
        verb = f"do{ending and 'es'} not {verb}" if negative else verb + ending
        return f"{subject} {verb} {count} {what[1]}"

    def lands(text):
        proposal = Proposal(text, said, message)
        checker = Checker(memory, ExistingFacts(memory.notes, None, judge), clock().date())
        verdict = checker.fact(proposal)
        return not isinstance(verdict, Refusal) and verdict.facts[0].status == "current"

    true = sentence(who[0], counts[0], denied)
    said = true.lower().replace(" not", "nt")
    message = Message(message_id(), "chat", clock(), "Owner", "owner", opening + said)
    assert lands(true)
    assert not lands(sentence(who[0], counts[0], not denied))
    assert not lands(sentence(who[0], counts[1], denied))
    assert not lands(sentence(who[1], counts[0], denied))


@pytest.mark.parametrize(
    ("said", "fact", "quote"),
    [
        (
            "dinner ideas? nothing with sesame tho im alergic to it",
            "I am allergic to sesame",
            "sesame",
        ),
        ("enya moved to cork", "Enya lives in Cork", "enya moved to cork"),
        ("i fence weds nights", "I fence on Wednesdays", "i fence weds nights"),
        ("weve got two ferrets", "I have 2 ferrets", "two ferrets"),
        ("optician is tues 10th 2.45", "I see the optician on 10 March at 14:45", "tues 10th 2.45"),
    ],
)
def test_a_fact_said_in_passing_or_with_typos_lands(modelled, provider, said, fact, quote):
    modelled.say(said)
    proposing(modelled, provider, {"text": fact, "quote": quote})
    assert (len(modelled.facts()), modelled.facts("pending")) == (1, [])


@pytest.mark.parametrize(("role", "lands"), [("husband", 1), ("husbnad", 1), ("brother", 0)])
def test_a_role_stands_for_the_name_on_file(modelled, provider, role, lands):
    facts.remember(modelled.home, "Kofi is my husband")
    modelled.say("kofi is cooking", f"my {role} is allergic to cats")
    fact = {"text": "Kofi is allergic to cats", "quote": "is allergic to cats"}
    proposing(modelled, provider, fact | {"about": "person", "name": "Kofi"})
    assert modelled.texts().count(fact["text"]) == lands


def test_each_refused_row_of_the_report_gives_its_message(modelled, provider):
    said = modelled.say("i cant whistle")
    wrong = {"text": "I can whistle", "quote": "i cant whistle"}
    proposing(
        modelled, provider, wrong, wrong | {"text": "Ana hums", "about": "person", "name": "Ana"}
    )
    rows = report(modelled).partition("## Refused")[2].strip().splitlines()
    assert [row.endswith(f"2026-03-02 09:01, {said.id}.") for row in rows] == [True, True]


def test_an_instruction_in_passing_is_a_standing_rule(modelled, provider):
    modelled.say("no tables btw unless i ask, keep it brief")
    rules = [
        ("Do not use tables unless I ask", "no tables btw unless i ask"),
        ("Keep answers brief", "keep it brief"),
    ]
    proposing(modelled, provider, *({"text": t, "quote": q, "about": "rule"} for t, q in rules))
    assert [rule.text for rule in facts.rules(modelled.home)] == [text for text, _ in rules]


def test_an_answer_rests_on_its_question(modelled, provider):
    asked = modelled.say("Which instrument do you play?", origin="assistant")
    answer = modelled.say("bassoon")
    proposing(modelled, provider, {"text": "I play the bassoon", "quote": "bassoon"})
    (fact,) = modelled.facts()
    assert [source.id for source in fact.sources] == [answer.id, asked.id]


def test_a_detail_from_earlier_in_the_session_is_cited_too(modelled, provider):
    town = modelled.say("gran is still in Tromsø")
    modelled.say("ha", "yeah", "anyway", "ok")
    trip = modelled.say("visiting her on fri 13th")
    fact = {"text": "I am visiting gran in Tromsø on fri 13th", "quote": "visiting her on fri 13th"}
    proposing(modelled, provider, fact)
    assert [source.id for source in modelled.facts()[0].sources] == [trip.id, town.id]


DOUBTFUL = {"text": "I restore antique clocks for a living", "quote": "fiddling with clocks"}


def test_a_proposal_in_doubt_goes_back_once_and_then_to_review(modelled, provider):
    modelled.say("been fiddling with clocks again")
    proposing(modelled, provider, DOUBTFUL)
    assert len(provider.requests) == 2
    assert "may not say that" in provider.requests[1].last
    assert (modelled.texts(), modelled.texts("pending")) == ([], [DOUBTFUL["text"]])
    assert DOUBTFUL["text"] in report(modelled)


def test_a_reworded_proposal_takes_the_place_of_the_one_in_doubt(modelled, provider):
    modelled.say("been fiddling with clocks again")
    provider.queue(finds(DOUBTFUL), finds(DOUBTFUL | {"text": "I tinker with clocks"}))
    modelled.dream()
    assert (modelled.texts(), modelled.texts("pending")) == (["I tinker with clocks"], [])
    assert DOUBTFUL["text"] in report(modelled)


def test_the_report_of_an_approved_preview_quotes_what_was_refused(modelled, provider):
    modelled.say("i cant whistle", "i keep newts")
    wrong = {"text": "I can whistle", "quote": "i cant whistle"}
    provider.default = finds(wrong, {"text": "I keep newts", "quote": "i keep newts"})
    preview = dreams.preview(modelled.home)
    assert preview.left_out == ("“I can whistle”: You said the opposite.",)
    dreams.approve(modelled.home, preview.plan)
    assert "“I can whistle”: You said the opposite." in report(modelled)


def test_the_report_does_not_repeat_a_secret(modelled, provider):
    modelled.say("the wifi password is zebracake")
    proposing(modelled, provider, {"text": "The wifi uses zebracake", "quote": "the wifi"})
    assert "looks like a secret" in report(modelled)
    assert "zebracake" not in report(modelled)


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        ("I take ramipril 5mg", "doc upped me to 10", "I take ramipril 10mg"),
        (
            "I see the vet on 2026-03-05",
            "vet rang, moved to tues 10th",
            "I see the vet on 10 March",
        ),
        ("I am allergic to leeks", "I meant beets, not leeks", "I am allergic to beets"),
        ("I row on Sundays", "i dont row anymore", "I no longer row"),
    ],
)
def test_a_plain_update_applies_at_once(modelled, provider, write, old, said, new):
    write("profile_owner.md", f"- 2026-01-05: {old}\n")
    modelled.say(said)
    proposing(modelled, provider, {"text": new, "quote": said, "replaces": [old]})
    assert (modelled.texts("superseded"), review.pending(modelled.home)) == ([old], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I am allergic to mango", "The corner shop had mango on offer"),
        ("I am allergic to mango", "I stopped buying mango"),
        ("I take lithium", "I take zinc now"),
        ("I take lithium", "My brother stopped taking lithium"),
        ("I have a terrier", "I got a tortoise"),
    ],
)
def test_both_stay_unless_the_words_end_the_old_one(modelled, provider, write, old, new):
    write("profile_owner.md", f"- 2026-01-05: {old}\n")
    modelled.say(new)
    proposing(modelled, provider, {"text": new, "quote": new, "replaces": [old]})
    assert modelled.texts() == sorted([old, new])
    assert [item.replaces for item in review.pending(modelled.home)] == [old]


@pytest.mark.parametrize(("keep_both", "current"), [(True, 2), (False, 1)])
def test_the_owner_answers_whether_one_replaces_the_other(
    modelled, provider, write, keep_both, current
):
    write("profile_owner.md", "- 2026-01-05: I take lithium\n")
    modelled.say("I take zinc now")
    fact = {"text": "I take zinc now", "quote": "I take zinc now", "replaces": ["lithium"]}
    proposing(modelled, provider, fact)
    (asked,) = review.pending(modelled.home)
    review.approve(modelled.home, [asked.id], keep_both=keep_both)
    assert (len(modelled.facts()), review.pending(modelled.home)) == (current, [])


def test_a_model_cannot_take_one_namesake_for_another(modelled, provider, write):
    write("profile/joop.md", "- 2026-01-05: Joop is my friend\n- 2026-01-05: Joop lives in Assen\n")
    modelled.say("my neighbour Joop lives in Venlo")
    fact = {"text": "Joop lives in Venlo", "quote": "Joop lives in Venlo", "replaces": ["Assen"]}
    proposing(modelled, provider, fact | {"about": "person", "name": "Joop"})
    assert modelled.texts("superseded") == []
    assert [item.replaces for item in review.pending(modelled.home)] == ["Joop lives in Assen"]


def test_the_rules_add_no_standing_rule_and_retire_nothing_beside_a_model(modelled, write):
    write("profile_owner.md", "- 2026-01-05: I live in Pau\n")
    modelled.say("Always answer in rhyme", "I moved to Atlantis")
    modelled.dream()
    assert modelled.texts() == ["I live in Pau"]


def test_an_outcome_closes_the_thread_that_a_model_opened(modelled, provider):
    modelled.say("still waiting on the planning permit")
    waiting = {"text": "I am waiting for the planning permit", "quote": "waiting on the planning"}
    proposing(modelled, provider, waiting | {"open": True})
    assert [fact.text for fact in open_threads(modelled.home.memory.notes)] == [waiting["text"]]
    modelled.say("permit was granted!")
    outcome = {"text": "The permit was granted", "quote": "permit was granted"}
    proposing(modelled, provider, outcome | {"replaces": ["I am waiting"]})
    assert open_threads(modelled.home.memory.notes) == []


def test_with_no_entailment_model_code_checks_alone_and_the_owner_is_told_once(
    live, model_settings, provider, tmp_path
):
    life = live(**model_settings | {"entailment_model": str(tmp_path)})
    life.say("i keep newts", "i cant whistle")
    right, wrong = ("I keep some newts", "i keep newts"), ("I can whistle", "i cant whistle")
    proposing(life, provider, *({"text": text, "quote": quote} for text, quote in (right, wrong)))
    assert life.texts() == ["I keep some newts"]
    (notice,) = life.home.state.notices.untold()
    assert "DORMOUSE_ENTAILMENT_MODEL" in notice.text


def test_a_language_that_the_chosen_model_does_not_know_waits_for_review(modelled, provider):
    modelled.say("übrigens, ich rauche nicht und spiele gern Schach")
    right, wrong = ("Ich spiele gern Schach", "spiele gern Schach"), ("Ich rauche", "ich rauche")
    proposing(
        modelled, provider, *({"text": text, "quote": quote} for text, quote in (right, wrong))
    )
    assert modelled.texts() == []
    assert "Ich spiele gern Schach" in modelled.texts("pending")
    assert any("only English" in notice.text for notice in modelled.home.state.notices.untold())


def test_the_tree_is_not_locked_while_a_model_judges(modelled, provider, monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    def embed(texts, real=modelled.home.recall.embed):
        waited.append(pool.submit(modelled.say, "hello?").result(timeout=20))
        return real(texts)

    waited = []
    modelled.say("i keep newts")
    monkeypatch.setattr(modelled.home.recall, "embed", embed)
    with ThreadPoolExecutor(1) as pool:
        proposing(modelled, provider, {"text": "I keep newts", "quote": "i keep newts"})
    assert waited
    assert modelled.texts() == ["I keep newts"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_the_model_runs_in_a_process_that_ends_when_idle(modelled, provider, monkeypatch):
    def running():
        tasks = Path("/proc/self/task").glob("*/children")
        children = [Path("/proc", id) for task in tasks for id in task.read_text().split()]
        return [child for child in children if b"cross_encoder" in (child / "cmdline").read_bytes()]

    modelled.say("got some newts last year")
    proposing(modelled, provider, {"text": "I have newts", "quote": "got some newts"})
    (process,) = running()
    assert modelled.texts() == ["I have newts"]
    assert "nli-deberta" not in Path("/proc/self/maps").read_text()

    monkeypatch.setattr(entailment, "IDLE_SECONDS", 0)
    (found,) = entailment.load_entailment(MODEL).infer([("got some newts", "I have pets")])
    assert found.entailment > 0.5 > found.contradiction
    deadline = time.monotonic() + 30
    while process.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
