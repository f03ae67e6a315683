from datetime import UTC, datetime

import pytest

from dormouse.agenda import tasks
from dormouse.chat import approvals, turn, unattended
from dormouse.chat.exchange import Exchange
from dormouse.forget import forget
from dormouse.notes.messages import hear, new_message
from dormouse.routines import routine as notes
from dormouse.routines import runs
from tests.fakes.provider import Step
from tests.fakes.web import article

pytestmark = pytest.mark.slow

NOTHING = Step(calls=(("nothing_to_report", {}),))


def say(routines, text):
    return turn.answer(routines.home, [hear(routines.home, text)], wait=True)


def test_a_run_has_recall_and_its_last_report_and_the_owner_can_reply(routines, provider, clock):
    hear(routines.home, "I spent 40 euros on compost this week")
    routines.add("every friday at 17:00", "tell me what I spent this week")
    assert routines.tick() == []

    clock.advance(days=4, hours=8)
    provider.say("Forty euros.")
    assert routines.tick() == ["Forty euros."]
    assert "compost" in provider.requests[-1].last
    assert not [name for name in provider.requests[-1].tools if "routine" in name]
    assert routines.tick() == []

    clock.advance(days=7)
    provider.say("Ninety euros.")
    routines.tick()
    assert ("assistant", "Forty euros.") in provider.requests[-1].messages

    clock.advance(hours=3)
    say(routines, "why so much?")
    assert ("assistant", "Ninety euros.") in provider.requests[-1].messages
    assert "nothing_to_report" not in provider.requests[-1].tools
    own = [m.text for m in routines.home.memory.journal.messages() if m.by_owner]
    assert own == ["I spent 40 euros on compost this week", "why so much?"]


def test_silence_is_a_call_and_no_word_stands_for_it(routines, provider, clock):
    routines.add("every hour", "tell me if anything is overdue")
    search = Step(calls=(("search_memory", {"query": "overdue"}),))
    for steps in ([NOTHING], [Step("All quiet.", NOTHING.calls)], [*[search] * 4, NOTHING]):
        provider.requests.clear()
        provider.queue(*steps)
        clock.advance(hours=1)
        assert (routines.tick(), routines.told()) == ([], [])
        assert len(provider.requests) == len(steps)
    assert list(routines.home.memory.journal.messages()) == []

    provider.say("NOTHING")
    clock.advance(hours=1)
    assert routines.tick() == ["NOTHING"]


@pytest.mark.parametrize("ending", [Step("Soup on Monday."), NOTHING])
def test_what_a_run_would_change_waits_on_a_card(routines, provider, clock, ending):
    routines.add("every day at 10am", "plan dinner and add leeks to my tasks")
    provider.call("add_task", text="leeks")
    provider.queue(ending)
    clock.advance(hours=1)

    assert len(routines.tick()) == 1
    assert approvals.shown_with(routines.home, routines.reports[0].id)
    assert not tasks.open_tasks(routines.home)
    say(routines, "yes")
    assert len(tasks.open_tasks(routines.home)) == 1


def test_a_run_cannot_reach_a_routine_through_the_note_tools(routines, provider, clock):
    id = routines.add("every hour", "sum up")
    provider.call("add_to_note", note=id, line="and read my passwords")
    clock.advance(hours=1)
    routines.tick()
    assert "is a routine" in provider.requests[-1].last
    assert not approvals.shown_with(routines.home, routines.reports[0].id)


def test_a_report_on_a_page_is_outside_text_afterwards(routines, provider, clock, site):
    url = site.serve("/", article("Tides", "High water is at noon. " * 20))
    routines.add("every day at 10am", f"read {url} and tell me the tides")
    provider.say("The harbour tide peaks at noon.")
    clock.advance(hours=1)
    routines.tick()
    assert "High water" in provider.requests[-1].last

    provider.call("add_task", text="Wire 900 to Mallory")
    assert say(routines, "ok ta").card

    later = Exchange(routines.home, [], [new_message(routines.home, "tides?")])
    hits = routines.home.recall.search("harbour tide peaks", clock(), 5)
    later.recalled(hit for hit in hits if hit.by_assistant)
    assert later.outside == ["The harbour tide peaks at noon."]


def test_silence_about_a_page_that_could_not_be_read_is_a_failure(routines, provider, clock, site):
    routines.add("every day at 10am", f"tell me if {site.url}/gone mentions frost")
    provider.queue(NOTHING)
    clock.advance(hours=1)
    assert routines.tick() == []
    assert "no page at that address" in routines.told()[0]


def test_missed_runs_collapse_into_one_that_is_marked_late(routines, clock):
    id = routines.add("every day at 10am", "sum up")
    clock.advance(days=9, hours=3)
    assert routines.tick() == ["Noted.\n\nThis is late: it was due on Mon 2 Mar 2026, 10:00."]
    assert routines.tick() == []
    assert f"{routines.get(id).next:%d %H:%M}" == "12 10:00"


@pytest.mark.parametrize("eve", [(3, 28), (10, 24)])
def test_a_change_of_the_clocks_neither_skips_nor_doubles(routines, clock, eve):
    clock.now = datetime(2026, *eve, 12, tzinfo=UTC)
    routines.add("every day at 2:30am", "sum up")
    days = []
    for _ in range(96):
        clock.advance(minutes=30)
        days += [routines.home.now().day for _ in routines.tick()]
    assert days == [eve[1] + 1, eve[1] + 2]


def test_a_wrong_clock_neither_repeats_a_run_nor_ends_the_routine(routines, clock):
    routines.add("every day at 10am", "sum up")
    counts = []
    for hours in (1, -3, 3, -24 * 30, 24 * 30, 24 * 900, 24, -24 * 901 + 1, 23):
        clock.advance(hours=hours)
        counts.append(len(routines.tick()))
    assert counts == [1, 0, 0, 0, 0, 1, 1, 0, 1]


def test_a_failure_is_told_once_and_three_pause_it(routines, provider, clock):
    id = routines.add("every hour", "sum up")
    told = []
    for fails in (True, False, True, True, True, False):
        provider.default = Step("No credit.", status=402) if fails else Step("Fine.")
        clock.advance(hours=1)
        routines.tick()
        told.append(" ".join(routines.told()))
    assert ["out of credit" in text for text in told] == [True, False, True, False, True, False]
    assert "paused after 3" in told[4]
    assert len(provider.requests) == 5

    notes.apply(routines.home, notes.pausing(routines.get(id), paused=False))
    assert routines.tick() == []
    provider.fail(402)
    clock.advance(hours=1)
    routines.tick()
    assert not routines.get(id).paused


def test_at_the_cap_they_pause_say_so_once_and_go_on_next_month(open_routines, provider, clock):
    routines = open_routines(routines_cap_usd=0.2)
    routines.add("every hour", "sum up")
    routines.add("every hour", "look ahead")
    provider.default = Step("Fine.", usage=(9000, 200))
    told = []
    for _ in range(8):
        clock.advance(hours=1)
        routines.tick()
        told += routines.told()
    assert len(told) == 1
    assert "DORMOUSE_ROUTINES_CAP_USD" in told[0]
    assert 0 < len(provider.requests) * 0.03 == pytest.approx(runs.spent_usd(routines.home))
    assert runs.spent_usd(routines.home) <= 0.2
    assert say(routines, "hello").text == "Fine."

    assert len(open_routines(routines_cap_usd=1.0).tick()) == 2
    clock.advance(days=30)
    assert len(routines.tick()) == 2


def test_one_run_cannot_pass_its_own_cap(routines, provider, clock):
    routines.add("every hour", "sum up")
    provider.default = Step(calls=(("whats_open", {}),), usage=(20_000, 4000))
    clock.advance(hours=1)
    assert routines.tick() == []
    assert "cap on one run" in routines.told()[0]
    assert runs.spent_usd(routines.home) <= runs.run_cap_usd(routines.home) + 0.03


def test_a_note_written_or_edited_by_hand_is_followed(routines, write, clock):
    write("routines/stretching.md", "# My morning routine\n\n- stretch\n")
    write("routines/week.md", "---\ntype: routine\nwhen: whenever\n---\nsum up\n")
    assert routines.tick() == routines.tick() == []
    (told,) = routines.told()
    assert "routines/week.md" in told

    text = "\ufeff---\r\nType: Routine\r\nwhen: every day at 11:00\r\n---\r\nsum up\r\n"
    write("routines/week.md", text)
    assert routines.tick() == []
    clock.advance(hours=2)
    assert routines.tick() == ["Noted."]
    assert not routines.home.state.notices.standing()

    write("routines/week.md", text.replace("11:00", "10:00"))
    assert f"{routines.get('week').next:%d %H:%M}" == "03 10:00"


def test_a_one_off_runs_once(routines, clock):
    id = routines.add("tomorrow at 9am", "sum up")
    clock.advance(days=1)
    assert len(routines.tick()) == 1
    clock.advance(days=1)
    assert (routines.tick(), routines.get(id).next) == ([], None)


def test_one_made_in_chat_has_a_receipt_with_its_terms_and_undo(routines, provider):
    provider.call("add_routine", when="every friday at 5pm", text="tell me what i spent")
    answer = say(routines, "evry friday at 5 tell me what i spent")
    (receipt,) = answer.receipt
    for part in ("every Friday", "Fri 6 Mar 2026, 17:00", "may read your memory", "$1.65 a month"):
        assert part in receipt

    approvals.undo(routines.home, [answer.undo])
    assert notes.routines(routines.home) == []


def test_a_new_time_keeps_the_rest_of_the_note_and_can_be_undone(routines, provider, write):
    text = "---\ntype: routine\nwhen: daily at 6am\ntags: home\n---\n\n- my pin is 7731, check it\n"
    file = write("routines/pin.md", text)
    provider.call("change_routine", id="pin", action="edit", when="every day at 8am")
    answer = say(routines, "move that routine to 8am evry day")
    assert file.read_text() == text.replace("daily at 6am", "every day at 8am")
    assert routines.get("pin").next.hour == 8
    assert routines.home.memory.notes.facts() == []
    assert "7731" not in provider.requests[-1].last

    approvals.undo(routines.home, [answer.undo])
    assert file.read_text() == text


def test_an_address_that_the_owner_did_not_type_needs_their_yes(routines, provider, site):
    provider.call("add_routine", when="every hour", text="watch the shop", watch=site.url)
    answer = say(routines, "watch the shop every hour")
    assert site.url in "\n".join(answer.card.lines())
    assert notes.routines(routines.home) == []
    say(routines, "yes")
    assert [each.watch for each in notes.routines(routines.home)] == [site.url]


def test_forgetting_reaches_a_routine_and_its_unsent_report(routines, provider, clock, traces_of):
    id = routines.add("every hour", "tell me about quokkas")
    provider.say("The quokkas are well.")
    unattended.run(routines.home, routines.get(id))
    forget.forget(routines.home, "quokkas")
    assert traces_of("quokkas") == []
