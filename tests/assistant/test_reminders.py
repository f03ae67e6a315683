from datetime import UTC, datetime

import pytest

from dormouse.assistant import reminders
from dormouse.assistant.agenda.reminder_tools import ReminderTools
from dormouse.errors import NotFoundError, RefusedError


def deliver(home):
    due = reminders.due(home)
    for each in due:
        reminders.mark_sent(home, each)
    return due


def test_a_reminder_survives_a_restart_and_goes_out_once(open_home, clock):
    reminder = reminders.add(open_home(), "on Friday at 9 to call Priya")
    assert (
        reminders.confirmation(reminder) == "I will remind you on Fri 6 Mar 2026, 09:00: call Priya"
    )
    home = open_home()
    clock.advance(days=4, seconds=-1)
    assert deliver(home) == []
    clock.advance(seconds=1)
    assert reminders.due(home) == reminders.due(home)
    assert [due.message for due in deliver(home)] == ["Reminder: call Priya"]
    assert deliver(open_home()) == []


def test_after_a_long_sleep_a_repeat_comes_once_and_says_that_it_is_late(home, clock):
    reminders.add(home, "every day at 10:00 to stretch")
    clock.advance(days=5)
    [due] = deliver(home)
    assert "late: it was due on Mon 2 Mar 2026, 10:00" in due.message
    assert [reminder.when for reminder in reminders.upcoming(home)] == ["Sat 7 Mar 2026, 10:00"]


@pytest.mark.parametrize(
    ("start", "hour", "expected"),
    [
        ("2026-03-27T22:00Z", "08:30", ["28 08:30", "29 08:30", "30 08:30"]),
        ("2026-10-23T21:00Z", "08:30", ["24 08:30", "25 08:30", "26 08:30"]),
        ("2026-03-27T22:00Z", "02:30", ["28 02:30", "29 03:30", "30 02:30"]),
        ("2026-10-23T21:00Z", "02:30", ["24 02:30", "25 02:30", "26 02:30"]),
        ("2026-03-27T22:00Z", "00:00", ["28 00:00", "29 00:00", "30 00:00"]),
    ],
)
def test_on_a_utc_host_a_daily_reminder_fires_once_a_day_across_a_clock_change(
    home, clock, start, hour, expected
):
    clock.now = datetime.fromisoformat(start)
    reminders.add(home, f"every day at {hour} to take the tablet")
    fired = []
    for _ in range(2 * 64):
        clock.advance(minutes=30)
        fired += [(f"{home.now():%d %H:%M}", due.late) for due in deliver(home)]
    assert fired == [(time, False) for time in expected]


def test_in_a_new_zone_a_repeat_keeps_its_hour_and_a_single_one_its_moment(open_home, clock):
    home = open_home()
    reminders.add(home, "every day at 09:30 to stretch")
    reminders.add(home, "tomorrow at 17:00 to dial in")
    clock.advance(minutes=30)
    assert len(deliver(home)) == 1
    abroad = open_home(timezone="America/New_York")
    assert [reminder.when for reminder in reminders.upcoming(abroad)] == [
        "Tue 3 Mar 2026, 09:30",
        "Tue 3 Mar 2026, 11:00",
    ]


def test_a_clock_that_jumps_a_year_ahead_and_back_uses_up_no_reminder(home, clock):
    reminders.add(home, "every day at 10:00 to stretch")
    reminders.add(home, "today at 11:00 to dial in")
    clock.advance(days=365)
    deliver(home)
    clock.advance(days=-365)
    assert deliver(home) == []
    clock.advance(hours=2)
    assert [due.reminder.text for due in deliver(home)] == ["stretch", "dial in"]


def test_snooze_brings_it_back_and_done_ends_it(home, clock):
    reminder = reminders.add(home, "in 5 minutes tea")
    clock.advance(minutes=5)
    deliver(home)
    assert [each.status for each in reminders.today(home)] == ["sent"]
    reminders.snooze(home, reminder.id, "1 hour")
    clock.advance(hours=1)
    assert [due.late for due in deliver(home)] == [False]
    reminders.done(home, reminder.id)
    assert reminders.snooze(home, reminder.id).status == "done"
    assert reminders.upcoming(home) == []


def test_snoozing_or_finishing_a_repeat_leaves_its_schedule(home, clock):
    reminder = reminders.add(home, "every day at 09:30 to stretch")
    clock.advance(minutes=30)
    deliver(home)
    reminders.snooze(home, reminder.id)
    clock.advance(minutes=10)
    assert len(deliver(home)) == 1
    assert reminders.done(home, reminder.id).when == "Tue 3 Mar 2026, 09:30"


def test_a_move_keeps_whatever_it_does_not_mention(home):
    reminder = reminders.add(home, "on Friday at 16:15 to call")
    assert reminders.move(home, reminder.id, "Thursday").when == "Thu 5 Mar 2026, 16:15"
    assert reminders.move(home, reminder.id, "to 11").when == "Thu 5 Mar 2026, 11:00"


def test_a_move_does_not_silently_end_a_repeat(home):
    reminder = reminders.add(home, "every Monday at 18:00 bins")
    with pytest.raises(RefusedError, match="repeats every Monday"):
        reminders.move(home, reminder.id, "tomorrow")
    assert reminders.move(home, reminder.id, "every Tuesday").repeats == "every Tuesday at 18:00"


def test_one_that_is_moved_while_being_sent_is_still_due_at_its_new_time(home, clock):
    reminder = reminders.add(home, "in 1 minute tea")
    clock.advance(minutes=1)
    [due] = reminders.due(home)
    reminders.move(home, reminder.id, "in 2 hours")
    reminders.mark_sent(home, due)
    clock.advance(hours=2)
    assert len(deliver(home)) == 1


def test_a_model_sets_moves_and_cancels_and_a_repeated_call_adds_nothing(home):
    tools = ReminderTools(home)
    set_reminder, list_reminders = tools.set_reminder, tools.list_reminders
    move_reminder, cancel_reminder = tools.move_reminder, tools.cancel_reminder
    assert set_reminder("Friday at 09:00", "Bank anrufen") == set_reminder(
        "Friday 9am", "Bank anrufen"
    )
    move_reminder(1, "2026-03-09 14:30")
    assert list_reminders() == "1. Mon 9 Mar 2026, 14:30: Bank anrufen"
    cancel_reminder(1)
    assert list_reminders() == "There are no reminders."
    with pytest.raises(NotFoundError):
        cancel_reminder(10**30)


def test_the_command_line_sets_lists_and_cancels(dormouse):
    now = ("--now", "2026-03-02T09:00")
    set_ = dormouse("remind", "every", "weekday", "at", "08:30", "to", "stretch", *now)
    assert "Tue 3 Mar 2026, 08:30, then every weekday at 08:30: stretch" in set_.out
    [listed] = dormouse("reminders", "--json", *now).json
    assert datetime.fromisoformat(listed["due"]) == datetime(2026, 3, 3, 7, 30, tzinfo=UTC)
    assert dormouse("reminders", "cancel", listed["id"], "--json").json["status"] == "cancelled"
    refused = dormouse("remind", "to stretch")
    assert (refused.code, refused.err.count("\n")) == (1, 1)
