"""The facts in every system prompt, and the owner's say in them."""

import json

import pytest

from dormouse.memory import changes, layout
from dormouse.notes import always

TRIVIA = [
    "The hall mirror came from a flea market",
    "Our recycling box is the blue one",
    "I keep the stamps in the dresser",
    "The kettle is a Bosch",
    "I take the long way past the bakery",
    "We repotted the fig in June",
]


@pytest.fixture
def household(write):
    write("profile_maren.md", "- I live in Bergen\n")
    write(
        "profile/sverre.md",
        "- Sverre whistles while he shaves\n- Sverre is my husband\n"
        "- Had a dangerous allergic reaction to cephalosporins\n",
    )
    write(
        "semantic/user/life.md",
        "".join(f"- {line}\n" for line in [*TRIVIA, "I cannot stand cruise ships", *TRIVIA[:1]]),
    )


def known(home, budget):
    return home.recall.always(budget, home.now(), wait=True)


def test_who_is_who_comes_first_then_health_then_dislikes(home, household):
    assert known(home, 110).text.splitlines() == [
        "- I live in Bergen",
        "- Sverre is my husband",
        "- Sverre: Had a dangerous allergic reaction to cephalosporins",
    ]
    assert known(home, 140).text.endswith("- I cannot stand cruise ships")
    assert all(known(home, 8000).text.count(line) == 1 for line in TRIVIA)


@pytest.mark.slow
def test_it_is_never_over_its_budget_and_zero_leaves_the_profile(home, household, write):
    write("profile_maren.md", "Call me Maren. " * 30 + "\n\n- I live in Bergen\n")
    assert all(len(known(home, budget).text) <= budget for budget in range(1, 500, 7))
    assert [fact.text for fact in known(home, 0).facts] == ["I live in Bergen"]


@pytest.mark.slow
def test_a_long_profile_does_not_crowd_out_an_allergy(home, household, write):
    write("profile_maren.md", "".join(f"- I once owned a bicycle, number {n}\n" for n in range(40)))
    assert "cephalosporins" in known(home, 400).text


def test_only_the_owners_current_facts_are_in_it(home, write):
    write("semantic/note/tasks.md", "- [ ] Renew my asthma prescription\n")
    write("agent-memory/scribe/notes.md", "- I am allergic to soap\n")
    write("semantic/reference/leaflet.md", "---\norigin: document\n---\n- I am allergic to tin\n")
    write("recipes/soup.md", "- Two leeks\n")
    write(
        "semantic/user/health.md",
        "- 2026-01-05: I am flying to Tromsø on 2026-01-20\n"
        "- 2026-01-05: I have been on insulin for diabetes since 2026-01-05\n"
        "## History\n- I am allergic to plums ^f000000000001\n"
        "## Pending review\n- I am allergic to figs ^f000000000002\n",
    )
    assert [fact.text[:22] for fact in known(home, 8000).facts] == ["I have been on insulin"]


def test_with_no_embedder_it_goes_by_where_a_fact_is_filed(without_embedder, household, write):
    write("semantic/user/health.md", "- Takes digoxin\n")
    assert "digoxin" in known(without_embedder, 70).text


@pytest.mark.slow
def test_the_system_prompt_carries_it_unchanged_and_the_block_does_not(household, talk, provider):
    talk("what is sverre allergic to")
    talk("and which kettle do we have?")
    first, second = provider.requests[0], provider.requests[-1]
    assert "cephalosporins" in first.system
    assert first.system == second.system
    assert json.dumps(first.body).count("cephalosporins") == 1


def test_the_command_gives_it_beside_the_block(household, dormouse, monkeypatch):
    monkeypatch.setenv("DORMOUSE_ALWAYS_BUDGET", "110")
    answer = dormouse("recall", "what is sverre like", "--json").json
    assert "cephalosporins" in answer["always"]
    assert "whistles" in answer["block"]
    assert "cephalosporins" not in answer["block"]


@pytest.mark.slow
def test_a_fact_can_be_pinned_or_kept_out_and_its_successor_is_too(home, household, dormouse):
    ids = {fact.text: fact.id for fact in home.memory.notes.facts()}
    assert dormouse("me", "--pin", ids["The kettle is a Bosch"]).code == 0
    assert dormouse("me", "--keep-out", ids["I cannot stand cruise ships"]).code == 0
    assert "Bosch" in known(home, 60).text
    assert "cruise" not in known(home, 8000).text
    assert "I cannot stand cruise ships (kept out)" in dormouse("me").out

    new = changes.add(layout.topic("user", "Life"), "I cannot stand any ship")
    home.memory.apply(
        [changes.supersede(always.about_owner(home).facts[-1:], new)], "owner", home.now()
    )
    assert "ship" not in known(home, 8000).text
    always.choose(home, new.facts[0].id, "auto")
    assert "any ship" in known(home, 8000).text


def test_asking_what_is_known_brings_what_did_not_fit(home, household, say):
    say("the bus was late again", 1)
    carried = known(home, 110)
    block = home.recall.recall(
        "what do u know about me", home.now(), always=carried, wait=True
    ).block
    assert all(line in block for line in [*TRIVIA, "cruise ships", "whistles"])
    assert "bus" not in block
