"""The phone's calendar, on a real Radicale. The clock starts on Monday 2 March 2026, at 09:00."""

import logging
import re
import socket
from dataclasses import replace

import pytest

from dormouse.agenda import listing, phone, plans, reminders
from dormouse.bot.errors import without_secrets
from dormouse.chat import approvals
from dormouse.forget import forget
from tests.agenda.account import radicale_account

pytestmark = pytest.mark.slow


@pytest.fixture
def account(tmp_path):
    with radicale_account(tmp_path) as made:
        yield made


@pytest.fixture
def home(open_home, account):
    return open_home(timezone="Europe/London", **account.settings)


def sync(home):
    phone.sync(home, 60)


def tell(home, text):
    (change,) = plans.tell(home, text)
    sync(home)
    return change


def agenda(home, days=22):
    return [f"{item.day:%d} {item.line()}" for item in listing.ahead(home, days)]


def notes(home):
    return [fact.text for fact in home.memory.notes.facts() if fact.status == "current"]


def notices(home):
    return " ".join(notice.text for notice in home.state.notices.standing())


def told_once(home):
    (notice,) = home.state.notices.untold()
    home.state.notices.told(notice)
    sync(home)
    assert notices(home) == ""
    return notice.text


def test_saving_moving_undoing_and_cancelling_follow(home, account):
    tell(home, "vet on friday at 3pm")
    assert account.lines("DTSTART", "SUMMARY") == ["DTSTART:20260306T150000Z", "SUMMARY:Vet"]
    assert agenda(home) == ["06 15:00 Vet"]
    moved = tell(home, "vet moved to weds 4.15pm")
    assert account.lines("DTSTART") == ["DTSTART:20260304T161500Z"]
    approvals.undo(home, [moved.id])
    sync(home)
    assert account.lines("DTSTART") == ["DTSTART:20260306T150000Z"]
    tell(home, "vet is cancelled")
    sync(home)
    assert (account.events(), account.writes) == ({}, ["PUT", "PUT", "PUT", "DELETE"])


def test_a_series_is_one_event_with_its_skips(home, account):
    tell(home, "judo every tuesday 4.30pm")
    tell(home, "no judo this week")
    rule, skip = account.lines("RRULE"), account.lines("EXDATE")
    assert "BYDAY=TU" in rule[0]
    assert skip == ["EXDATE;TZID=Europe/London:20260303T163000"]
    assert len(account.events()) == 1


@pytest.mark.parametrize("days", [0, 30])
def test_forget_reaches_an_event_even_if_it_is_over_or_was_edited(
    home, account, clock, days, traces_of
):
    tell(home, "podiatrist on friday at 3pm")
    account.edit("T150000Z", "T140000Z")
    clock.advance(days=days)
    forget.forget(home, "podiatrist")
    sync(home)
    assert (account.events(), traces_of("podiatrist")) == ({}, [])


def test_what_is_over_stays_on_the_phone_as_it_was(home, account, clock, write):
    write("a.md", "- Viva on 2026-03-04\n- Old thing on 2026-01-05\n- Ann's birthday is 5 May\n")
    sync(home)
    assert account.lines("SUMMARY") == ["SUMMARY:Viva"]
    clock.advance(days=9)
    home.configure(timezone="Asia/Tokyo")
    sync(home)
    write("a.md", "")
    sync(home)
    assert (account.lines("SUMMARY"), account.writes) == (["SUMMARY:Viva"], ["PUT"])


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("T15", "T09", "T16", "T10"), "vet on 2026-03-06 at 09:00"),
        (("0306T16", "0306T18"), "vet on 2026-03-06 at 15:00-18:00"),
        (("0306T16", "0307T01"), "vet on 2026-03-06 at 15:00-01:00"),
        (("Vet", "Vet with Biscuit"), "Vet with Biscuit on 2026-03-06 at 15:00"),
        (
            (":20260306T15.*", ";VALUE=DATE:20260309", ":20260306T16.*", ";VALUE=DATE:20260312"),
            "vet from 2026-03-09 to 2026-03-11",
        ),
        (
            ("SUMMARY", "RRULE:FREQ=WEEKLY;COUNT=3\nSUMMARY"),
            "vet every Friday at 15:00, starting 2026-03-06, until 2026-03-20",
        ),
    ],
)
def test_an_edit_on_the_phone_becomes_a_change_to_the_notes(home, account, edit, expected):
    tell(home, "vet on friday at 3pm")
    account.edit(*edit)
    sync(home)
    sync(home)
    assert (notes(home), account.writes) == ([expected], ["PUT", "PUT"])
    assert notices(home) == ""
    assert not any(item.calendar for item in listing.ahead(home, 22))


def test_the_phone_wins_over_a_move_that_was_not_sent_and_reminders_follow(home, account):
    tell(home, "vet on friday at 3pm")
    reminders.add(home, "an hour before the vet to find the basket")
    plans.tell(home, "vet moved to weds 4pm")
    account.edit("0306T", "0310T")
    sync(home)
    assert agenda(home) == ["10 14:00 Reminder: find the basket", "10 15:00 Vet"]
    assert account.lines("DTSTART") == ["DTSTART:20260310T150000Z"]
    assert "Your change to “Vet” (Wed 4 Mar, 16:00) was dropped" in told_once(home)


def test_a_deletion_on_the_phone_cancels_and_can_be_undone(home, account):
    tell(home, "vet on friday at 3pm")
    account.delete()
    sync(home)
    assert (agenda(home), account.events()) == ([], {})
    approvals.undo(home, [home.state.rows("SELECT id FROM changes ORDER BY number")[-1][0]])
    sync(home)
    assert account.lines("SUMMARY") == ["SUMMARY:Vet"]


def test_an_event_that_was_edited_on_the_phone_outlives_a_cancellation(home, account):
    tell(home, "vet on friday at 3pm")
    account.edit("0306T", "0310T")
    tell(home, "vet is cancelled")
    assert [(item.day.day, bool(item.calendar)) for item in listing.ahead(home, 22)] == [(10, True)]
    assert "so it is not cancelled" in told_once(home)


def test_a_place_added_on_the_phone_neither_blocks_a_move_nor_is_lost(home, account):
    tell(home, "vet on friday at 3pm")
    account.edit("SUMMARY", "LOCATION:Mill Lane\nSUMMARY")
    tell(home, "vet moved to weds 4pm")
    assert account.lines("DTSTART", "LOC") == ["DTSTART:20260304T160000Z", "LOCATION:Mill Lane"]


def test_one_time_of_a_series_is_skipped_and_another_moved_on_the_phone(home, account):
    tell(home, "judo every tuesday 4.30pm")
    (uid,) = account.lines("UID")
    account.edit(
        "END:VEVENT",
        f"EXDATE;TZID=Europe/London:20260303T163000\nEND:VEVENT\nBEGIN:VEVENT\n{uid}\nSUMMARY:Judo\n"
        "RECURRENCE-ID;TZID=Europe/London:20260310T163000\nDTSTART:20260312T170000Z\n"
        "DTEND:20260312T180000Z\nEND:VEVENT",
    )
    sync(home)
    sync(home)
    assert agenda(home) == ["12 17:00 Judo", "17 16:30 Judo (every Tuesday)"]
    assert len(account.lines("DTSTART")) == 2
    assert account.lines("RECURRENCE-ID") == []


def test_a_repeat_that_notes_cannot_express_is_left_to_the_calendar(home, account):
    tell(home, "judo every tuesday 4.30pm")
    account.edit("RRULE.*", "RRULE:FREQ=MONTHLY;BYMONTHDAY=3,11,20")
    sync(home)
    assert (notes(home), [line[:2] for line in agenda(home)]) == ([], ["03", "11", "20"])
    forget.forget(home, "judo")
    sync(home)
    assert account.events() == {}


def test_a_write_made_offline_is_sent_later_once(home, account, open_home):
    account.is_down = True
    tell(home, "vet on friday at 3pm")
    assert "not up to date" in notices(home)
    account.is_down = False
    restarted = open_home(timezone="Europe/London", **account.settings)
    sync(restarted)
    sync(restarted)
    assert (account.writes, notices(restarted)) == (["PUT"], "")


def test_a_lost_reply_is_not_taken_for_an_edit_on_the_phone(home, account):
    account.loses = "PUT"
    tell(home, "vet on friday at 3pm")
    tell(home, "vet moved to weds 4pm")
    assert account.lines("DTSTART") == ["DTSTART:20260304T160000Z"]
    account.loses = "DELETE"
    approvals.undo(home, [tell(home, "vet is cancelled").id])
    sync(home)
    assert account.lines("DTSTART") == ["DTSTART:20260304T160000Z"]


def test_a_home_that_lost_its_state_makes_no_duplicates(home, account):
    tell(home, "vet on friday at 3pm")
    with home.state.transaction() as db:
        db.execute("DELETE FROM caldav_events")
    tell(home, "viva on thursday at 10am")
    assert (len(account.events()), account.writes) == (2, ["PUT", "PUT"])


def test_no_secret_is_written_and_a_move_on_the_phone_keeps_it(home, account, write):
    write("a.md", "- Cabin on 2026-03-06 at 15:00 wifi password is tulip-9-Rain\n")
    sync(home)
    assert account.lines("SUMMARY") == ["SUMMARY:Cabin wifi password is …"]
    account.edit("0306T", "0307T")
    sync(home)
    assert notes(home) == ["Cabin wifi password is tulip-9-Rain on 2026-03-07 at 15:00"]
    assert agenda(home)[0].startswith("07 15:00")
    assert "tulip" not in agenda(home)[0]


def test_a_wrong_password_is_reported_and_shown_nowhere(open_home, account, caplog):
    caplog.set_level(logging.DEBUG)
    home = open_home(**account.settings | {"caldav_password": "wrong-heron-77"})
    tell(home, "vet on friday at 3pm")
    assert "refused the user or the password" in notices(home)
    assert "heron" not in notices(home) + caplog.text


def test_with_several_calendars_none_is_guessed(home, account, open_home):
    account.http.request("MKCALENDAR", account.url.replace("home", "work"))
    tell(home, "vet on friday at 3pm")
    assert account.url in without_secrets(notices(home), home.settings)
    assert account.writes == []
    sync(open_home(**account.settings | {"caldav_url": account.url.rstrip("/")}))
    assert account.lines("SUMMARY") == ["SUMMARY:Vet"]
    tell(home, "vet is cancelled")  # The account's address now means the one that is in use.
    assert account.events() == {}


def test_an_account_with_no_calendar_is_given_one(home, account):
    account.http.delete(account.url)
    tell(home, "vet on friday at 3pm")
    account.url = account.url.replace("home", "dormouse")
    assert account.lines("SUMMARY") == ["SUMMARY:Vet"]


def test_a_server_that_never_answers_is_not_waited_for(open_home, account):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        home = open_home(**account.settings | {"caldav_url": url})
        plans.tell(home, "vet on friday at 3pm")
        phone.send_changes(home)
        listing.refresh(home, wait_for_phone=False)
        assert (agenda(home), notices(home)) == (["06 15:00 Vet"], "")
    sync(home)
    assert "cannot be reached" in notices(home)


@pytest.fixture
def chat(talk, account):
    talk.home.settings = replace(talk.home.settings, timezone="Europe/London", **account.settings)
    return talk


def test_another_event_is_moved_only_after_a_yes_and_undo_puts_it_back(chat, account, provider):
    account.add("Budget review", "DTSTART:20260304T100000Z", "DTEND:20260304T103000Z")
    sync(chat.home)
    provider.call("move_event", event="budget review", when="2026-03-05")
    assert chat("move the budget review to thurs").card.lines() == [
        "Move the event “Budget review” in your calendar, Wed 4 Mar, 10:00-10:30, "
        "to Thu 5 Mar, 10:00-10:30?"
    ]
    sync(chat.home)
    assert account.lines("DTSTART") == ["DTSTART:20260304T100000Z"]
    answer = chat("yes")
    sync(chat.home)
    assert account.lines("DTS", "DTE")[::2] == [
        "DTEND:20260305T103000Z",
        "DTSTART:20260305T100000Z",
    ]
    approvals.undo(chat.home, [answer.undo])
    sync(chat.home)
    assert (account.lines("DTSTART"), notes(chat.home)) == (["DTSTART:20260304T100000Z"], [])


def test_one_day_of_another_series_is_cancelled_or_moved(chat, account, provider):
    account.add("Choir", "DTSTART:20260303T190000Z", "DURATION:PT2H", "RRULE:FREQ=WEEKLY")
    sync(chat.home)
    for name, arguments in [
        ("cancel_event", {"day": "2026-03-03"}),
        ("move_event", {"old_day": "2026-03-10", "when": "2026-03-11 18:00"}),
        ("move_event", {"old_day": "2026-03-11", "when": "2026-03-12"}),
    ]:
        provider.call(name, event="choir", **arguments)
        assert chat("change choir").card
        chat("yes")
        sync(chat.home)
    assert [line[:14] for line in agenda(chat.home)] == [
        "12 18:00\u201320:00",
        "17 19:00\u201321:00",
    ]


def test_an_approved_change_yields_to_a_later_edit_on_the_phone(chat, account, provider):
    account.add("Budget review", "DTSTART:20260304T100000Z")
    sync(chat.home)
    provider.call("cancel_event", event="budget review")
    chat("cancel budget review")
    account.edit("0304T", "0305T")
    chat("yes")
    sync(chat.home)
    assert account.lines("DTSTART") == ["DTSTART:20260305T100000Z"]
    assert "changed there meanwhile" in notices(chat.home)


def test_the_server_has_a_change_when_the_command_exits(dormouse, account, provider, monkeypatch):
    model = {"model": "compatible:fake", "model_url": provider.url, "timezone": "Europe/London"}
    for name, value in (account.settings | model).items():
        monkeypatch.setenv(f"DORMOUSE_{name.upper()}", value)
    said = dormouse("chat", stdin="dentist tmrw 3pm\noptician on friday 9am\n").out
    assert account.lines("SUMMARY") == ["SUMMARY:Dentist", "SUMMARY:Optician"]
    dormouse("undo", re.search(r"/undo (\w+)", said)[1])
    assert account.lines("SUMMARY") == ["SUMMARY:Optician"]
    dormouse("forget", "optician", "--yes")
    assert account.events() == {}


def test_what_is_in_the_calendar_is_not_saved_again(chat, account, provider):
    account.add("Budget review", "DTSTART:20260304T100000Z")
    sync(chat.home)
    provider.call("save_event", what="Budget review", when="2026-03-04 10:00")
    chat("budget review on weds at 10am")
    assert "in the phone's calendar already" in provider.requests[-1].last
    assert notes(chat.home) == []
    provider.call("save_event", what="Budget review", when="2026-03-04 15:00")
    chat("another budget review on weds at 3pm")
    sync(chat.home)
    assert len(account.events()) == 2


def test_a_note_of_what_is_in_the_calendar_is_not_written_and_goes_with_it(chat, account, provider):
    account.add("Budget review", "DTSTART:20260304T100000Z")
    tell(chat.home, "budget review on weds at 10am")
    assert len(account.events()) == 1
    provider.call("cancel_event", event="budget review")
    chat("cancel budget review")
    chat("yes")
    sync(chat.home)
    assert (account.events(), notes(chat.home)) == ({}, [])


@pytest.mark.parametrize("with_a_tool", [True, False])
def test_a_series_ends_with_its_moved_time(chat, account, provider, with_a_tool):
    tell(chat.home, "judo every tuesday 4.30pm")
    (uid,) = account.lines("UID")
    account.edit(
        "END:VEVENT",
        f"END:VEVENT\nBEGIN:VEVENT\n{uid}\nSUMMARY:Judo\nDTSTART:20260312T170000Z\n"
        "RECURRENCE-ID;TZID=Europe/London:20260310T163000\nEND:VEVENT",
    )
    tell(chat.home, "viva on friday at 6pm")
    if with_a_tool:
        provider.call("cancel_event", event="judo")
    answer = chat("cancel judo" if with_a_tool else "no more judo")
    sync(chat.home)
    assert "and Thu 12 Mar" in answer.receipt[0]
    assert account.lines("SUMMARY") == ["SUMMARY:Viva"]
