"""The agenda through chat. The clock starts on Monday 2 March 2026, at 09:00."""

import pytest

from dormouse.agenda import brief, listing, open_items, reminders
from dormouse.notes import dreams

pytestmark = pytest.mark.slow


def days(home):
    return [f"{item.day:%d} {item.time:%H:%M}" for item in listing.ahead(home, 22)]


def test_a_model_saves_skips_moves_and_ends_a_series(talk, provider):
    provider.call("save_event", what="Judo", when="tuesdays starting 2026-03-02 16:30")
    assert talk("judo los martes a las 4.30").receipt == (
        "Added the event “Judo”, every Tuesday, 16:30, starting Tue 3 Mar",
    )
    provider.call("cancel_event", event="judo", day="2026-03-03")
    assert talk("esta semana no").receipt == ("Cancelled the event “Judo” on Tue 3 Mar only",)
    provider.call("move_event", event="judo", when="2026-03-12 17:00", old_day="2026-03-10")
    talk("y la siguiente el jueves a las 5")
    assert days(talk.home) == ["12 17:00", "17 16:30"]

    provider.call("move_event", event="judo", when="every friday starting 2026-03-16")
    talk("luego los viernes")
    assert days(talk.home) == ["12 17:00", "20 16:30"]
    provider.call("cancel_event", event="judo every friday")
    talk("lo dejamos")
    assert days(talk.home) == []


def test_with_no_tool_call_repeats_and_a_rule_for_the_brief_are_kept(talk):
    assert len(talk("judo every tuesday 4.30 and chess saturdays at 9").changes) == 2
    talk("no judo this week")
    assert days(talk.home)[:2] == ["07 09:00", "10 16:30"]
    talk("always put the hens in my brief on mondays")
    assert brief.compose(talk.home).sections["You asked for"] == ["The hens"]


def test_a_dream_leaves_a_series_and_what_was_skipped_as_they_are(talk):
    talk("I have judo every tuesday at 4.30")
    talk("no judo this week")
    before = days(talk.home)
    dreams.dream(talk.home, force=True)
    assert days(talk.home) == before == ["10 16:30", "17 16:30"]


def test_a_model_changes_the_brief_and_takes_it_back(talk, provider):
    for show, lines in ((True, ["You asked for", "• The hens"]), (False, [])):
        provider.call("change_brief", what="the hens", show=show, days="every Monday")
        assert talk("hens, mondays").undo
        assert brief.compose(talk.home).lines() == lines


def test_open_threads_are_listed_and_closed_with_no_approval(talk, provider, write):
    write("owed.md", "- 2025-11-01: Quillon owes me 900, due 2025-12-01 · open ^f000000000001\n")
    provider.call("whats_open")
    talk("who owes me")
    assert "overdue since Mon 1 Dec" in provider.requests[-1].last
    provider.call("close_thread", thread="Quillon")
    answer = talk("quillon paid!")
    assert (bool(answer.undo), answer.card, open_items.threads(talk.home)) == (True, None, [])


def test_a_typed_done_ends_the_nagging(talk, provider, clock):
    provider.call("set_reminder", when="3pm EST", text="ring Ugo", insist=True)
    assert "21:00 (15:00 EST)" in talk("nag me at 3pm est to ring ugo").receipt[0]
    clock.advance(hours=12)
    reminders.mark_sent(talk.home, reminders.due(talk.home)[0])
    talk("done")
    assert reminders.upcoming(talk.home) == []


def test_a_reminder_that_has_gone_out_can_be_made_to_insist(talk, provider, clock):
    reminders.add(talk.home, "at 10am to ring Ugo")
    clock.advance(hours=1)
    reminders.mark_sent(talk.home, reminders.due(talk.home)[0])
    provider.call("set_nagging", number=1, on=True)
    talk("nag me about that")
    assert reminders.get(talk.home, 1).describe().endswith("10:30: ring Ugo (until it is done)")


def test_a_standing_rule_about_the_brief_takes_effect_or_is_refused(talk, provider):
    provider.call("add_rule", quote="always make my brief rhyme")
    assert not talk("always make my brief rhyme").changes
    provider.call("add_rule", quote="never put tasks in my brief")
    assert talk("never put tasks in my brief").receipt == (
        "Added the rule “Leave tasks out of the brief”",
    )


@pytest.mark.slow
@pytest.mark.parametrize("said", ["coffee today 3.20", "petrol 40 on sat"])
def test_what_is_counted_is_not_also_an_event(talk, said):
    assert [change.kind for change in talk(said).changes] == ["record"]


@pytest.mark.slow
def test_somebody_elses_spending_is_not_counted(talk):
    assert not talk("olu spent £12 on lunch").changes
