from datetime import date

import pytest

from dormouse.agenda import open_items, tasks
from dormouse.errors import NotFoundError, RefusedError
from dormouse.notes import facts, people, review
from dormouse.notes.messages import hear


def test_a_remembered_fact_is_important_sourced_and_not_dreamt_again(home):
    facts.remember(home, "I have a scan tomorrow")
    (fact,) = facts.listed(home)
    assert (fact.text, fact.source) == ("I have a scan on 2026-03-03", "I have a scan tomorrow")
    assert home.memory.notes.fact(fact.id).has("important")
    assert home.memory.journal.undreamt() == []
    assert facts.remember(home, "I have a scan tomorrow").lines() == ["I know that already."]


def test_contact_details_wait_for_verification_and_a_refusal_keeps_nothing(home, traces_of):
    with pytest.raises(facts.ContactRefused, match="phone number"):
        facts.remember(home, "Her number is 06 5550 1423", "Anouk")
    assert traces_of("5550 1423") == []
    facts.remember(home, "Her number is 06 5550 1423", "Anouk", verified=True)
    (fact,) = home.memory.notes.facts()
    assert (fact.section, fact.has("verified")) == ("How to address", True)


def test_a_secret_is_never_filed(home):
    for verified in (False, True):
        facts.remember(home, "Her password is otter99", "Anouk", verified=verified)
    (note,) = home.memory.notes.named("Anouk")
    assert "Her password is [secret:m" in note.text and "otter99" not in note.text


def test_a_correction_names_the_facts_that_it_may_have_made_stale(home, write):
    write("profile/anouk.md", "- Anouk lives in Ghent\n- Anouk cycles along the Ghent canals\n")
    saved = facts.correct(home, home.memory.notes.facts()[0].id, "Anouk lives in York")
    assert [fact.text for fact in saved.stale] == ["Anouk cycles along the Ghent canals"]


def test_two_people_of_one_name_have_a_card_each(home, write):
    write("profile/sam-lee.md", "---\nname: Sam Lee\n---\n- Plays the oboe\n")
    write("profile/sam-ortiz.md", "---\nname: Sam Ortiz\n---\n- Fixes bikes\n")
    assert [card.lines() for card in people.who(home, "sam")] == [
        ["Sam Lee", "Who they are:", "• Plays the oboe"],
        ["Sam Ortiz", "Who they are:", "• Fixes bikes"],
    ]
    with pytest.raises(RefusedError, match="Say which"):
        facts.remember(home, "Moved house", "Sam")
    with pytest.raises(NotFoundError, match="Sam Lee"):
        people.who(home, "Will")


def test_what_a_session_says_of_someone_waits_for_review_once_it_has_ended(home, clock):
    hear(home, "My cousin Anouk lives in Ghent")
    assert not people.notice_ended_sessions(home)
    clock.advance(minutes=31)
    assert people.notice_ended_sessions(home)
    assert not people.notice_ended_sessions(home)
    assert {item.path for item in review.pending(home)} == {"profile/anouk.md"}


def test_a_flagged_fact_can_be_rejected_and_the_history_says_who_and_why(home, write):
    write("a.md", "- The bins go out on Monday\n")
    (fact,) = home.memory.notes.facts()
    review.flag(home, fact.id, "The council changed it.")
    review.reject(home, [fact.id])
    assert facts.listed(home) == []
    assert [(e.kind, e.author, e.reason) for e in review.history(home)] == [
        ("reject", "owner", "Rejected in review."),
        ("hold", "owner", "The council changed it."),
    ]


def test_today_has_every_open_task_and_what_is_ahead(home, write):
    tasks.add(home, "file the tax return by tomorrow")
    write(
        "semantic/project/loft.md",
        "- [ ] Order boards (due 2026-02-01)\n- [x] Measure\n"
        "- The builder comes on 2026-04-20\n- The survey was on 2026-01-05\n",
    )
    write("profile/anouk.md", "- Anouk's birthday is 9 March\n- Her son's birthday is 1 August\n")
    assert open_items.today(home).lines() == [
        "Due",
        "• Order boards (loft; overdue since Sun 1 Feb)",
        "Tasks",
        "• file the tax return (due 2026-03-03)",
        "Coming up",
        "• Mon 9 Mar: Anouk's birthday",
        "• Mon 20 Apr: The builder comes",
    ]
    tasks.archive(home, "Loft")
    assert [task.due for task in tasks.open_tasks(home)] == [date(2026, 3, 3)]


def test_a_repeated_task_and_an_ambiguous_tick_are_refused(home):
    tasks.add(home, "call the vet")
    tasks.add(home, "call the bank")
    with pytest.raises(RefusedError, match="already"):
        tasks.add(home, "call the bank")
    with pytest.raises(RefusedError, match="Say which"):
        tasks.tick(home, "call")


def test_the_profile_takes_the_owners_name_once_it_is_known(home):
    facts.remember(home, "I live in Porto")
    home.configure(owner_name="Inês")
    assert [(n.path, n.name) for n in home.memory.notes.all()] == [("profile_inês.md", "Inês")]
    assert [fact.text for fact in home.memory.notes.standing().profile] == ["I live in Porto"]


def test_a_fact_stays_under_its_heading_through_review_and_correction(home, write):
    write("profile/anouk.md", "## Sensitivities\n- Her divorce\n")
    (fact,) = home.memory.notes.facts()
    review.flag(home, fact.id)
    review.approve(home, [fact.id])
    facts.correct(home, fact.id, "Her separation")
    assert [(f.section, f.text) for f in home.memory.notes.facts()] == [
        ("Sensitivities", "Her separation"),
        ("History", "Her divorce"),
    ]
