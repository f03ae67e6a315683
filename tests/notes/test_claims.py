from datetime import date

import pytest

from dormouse.admin import stats
from dormouse.chat import turn
from dormouse.errors import RefusedError
from dormouse.notes import facts
from dormouse.notes.links import claims
from dormouse.notes.messages import hear


@pytest.fixture
def home(open_home):
    return open_home(owner_name="Tove")


@pytest.fixture
def notes(write):
    write(
        "profile_tove.md",
        "- 2026-02-01: I work at Fjordline\n- I am allergic to walnuts and shellfish\n"
        "- I don't drink coffee\n- Rows on Saturdays\n- My doctor is Dr Aas\n- I was at the vet\n"
        "\n## History\n- 2025-03-01: I work at Nordkap ^f000000000001\n",
    )
    write(
        "profile/ines.md",
        "- 2026-01-05: Ines lives in Porto\n- Plays the cello\n- Ines's brother keeps bees\n"
        "- Ines owes Marek 40 euros\n- Ines might buy a boat\n- Ines used to smoke\n",
    )
    write("profile/marek.md", "- Marek's rent is 900\n- Marek says Ines hates olives\n")
    write("semantic/project/heron.md", "- Heron launches after Easter\n\nHeron runs on Postgres.\n")
    write("semantic/note/tasks.md", "- [ ] Renew my passport\n")
    write("agent-memory/helper/notes.md", "- Marek owns a tractor\n")


VERDICTS = {
    "supported": [
        "I work at Fjordline",
        "Tove works at Fjordline",
        "is it true that ines lives in porto?",
        "Ines plays the cello",
        "I am allergic to shellfish",
        "I do not drink coffee",
        "I row on Saturdays",
        "I used to work at Nordkap",
        "Heron runs on Postgres",
        "Ines owes Marek 40 euros",
    ],
    "contradicted": [
        "I work at Nordkap",
        "I drink coffee",
        "Ines lives in Lisbon",
        "Ines doesn't play the cello",
        "I am not allergic to walnuts",
        "Ines smokes",
        "Marek's rent is 950",
        "Heron launches before Easter",
    ],
    "unknown": [
        "I live in Porto",
        "Marek lives in Porto",
        "Ines keeps bees",
        "Ines plays the drums",
        "Marek owes Ines 40 euros",
        "Ines owes Marek 400 euros",
        "Ines bought a boat",
        "Marek hates olives",
        "I renewed my passport",
        "I am allergic to cats",
        "Ines",
        "I am a doctor",
        "I am a vet",
    ],
    "unconfirmed": ["Marek owns a tractor"],
}


@pytest.mark.slow
def test_each_claim_gets_the_verdict_that_the_notes_bear_out(home, notes):
    expected = {claim: verdict for verdict, listed in VERDICTS.items() for claim in listed}
    assert {claim: claims.check(home, claim).verdict for claim in expected} == expected


def test_a_superseded_fact_and_its_successor_count_against_with_dates_and_sources(home, clock):
    old = facts.remember(home, "I live in Bergen").changes[0].facts[0]
    clock.advance(days=30)
    facts.correct(home, old.id, "I live in Tromsø")
    checked = claims.check(home, "I live in Bergen")
    assert (checked.verdict, checked.supporting) == ("contradicted", ())
    assert [(f.day, f.caution, f.source) for f in checked.opposing] == [
        (date(2026, 4, 1), "", "I live in Tromsø"),
        (date(2026, 3, 2), "superseded on 2026-04-01", "I live in Bergen"),
    ]
    assert claims.check(home, "I live in Tromsø").verdict == "supported"


def test_messages_count_before_any_dream(home, clock):
    hear(home, "I live in Bergen")
    clock.advance(days=30)
    hear(home, "big news, I moved to Oslo")
    checked = claims.check(home, "I live in Bergen")
    assert checked.verdict == "mixed"
    assert checked.opposing[0].day > checked.supporting[0].day


def test_questions_replies_and_other_peoples_words_prove_nothing_about_the_owner(home):
    hear(home, "do I own a kayak?")
    hear(home, "Tove owns a kayak", origin="assistant", speaker="Dormouse")
    hear(home, "I own a kayak", origin="forwarded", speaker="Marek")
    assert claims.check(home, "I own a kayak").verdict == "unknown"
    checked = claims.check(home, "Marek owns a kayak")
    assert (checked.verdict, checked.supporting[0].caution) == (
        "unconfirmed",
        "forwarded from Marek",
    )


def test_what_is_merely_related_is_shown_as_such(notes, dormouse):
    said = dormouse("check", "Ines keeps bees").out
    assert said.startswith("I found no stored evidence")
    assert "Related, but" in said and "brother keeps bees" in said and "For:" not in said


def test_with_nothing_stored_it_says_so(dormouse, home):
    assert dormouse("check", "the moon is cheese", "--json").json == {
        "claim": "the moon is cheese",
        "verdict": "unknown",
        **{side: [] for side in ("supporting", "opposing", "related")},
    }
    with pytest.raises(RefusedError):
        claims.check(home, " ")


def test_stats_count_what_is_stored(home, notes, write, dormouse):
    assert "Messages: 0 on 0 days" in dormouse("stats").out
    write(".private/diary.md", "- Not counted\n")
    turn.revise(home, hear(home, "helo"), "hello")
    counted = stats.stats(home)
    assert (counted.messages, counted.first_day) == (1, date(2026, 3, 2))
    assert (counted.notes, counted.people, counted.projects) == (6, 2, 1)
    assert (counted.facts, counted.superseded, counted.open_tasks) == (17, 1, 1)
    assert dormouse("stats", "--json").json["agents"] == {"helper": 1}
