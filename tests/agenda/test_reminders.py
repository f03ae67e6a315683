from datetime import UTC, datetime

import pytest

from dormouse.agenda import reminder_log, reminders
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
    assert [each.status for each in reminders.upcoming(home)] == ["sent"]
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


def add_at(home, when, text):
    return reminders.add_scheduled(home, reminders.schedule_for(home, when), text)


def test_setting_one_twice_adds_nothing_and_an_unknown_number_is_refused(home):
    first = add_at(home, "Friday at 09:00", "Bank anrufen")
    assert add_at(home, "Friday 9am", "Bank anrufen") == first
    moved = reminders.move(home, 1, "2026-03-09 14:30")
    assert moved.describe() == "Mon 9 Mar 2026, 14:30: Bank anrufen"
    reminders.cancel(home, 1)
    assert reminders.upcoming(home) == []
    with pytest.raises(NotFoundError):
        reminders.cancel(home, 10**30)


def test_the_command_line_sets_lists_and_cancels(dormouse):
    now = ("--now", "2026-03-02T09:00")
    set_ = dormouse("remind", "every", "weekday", "at", "08:30", "to", "stretch", *now)
    assert "Tue 3 Mar 2026, 08:30, then every weekday at 08:30: stretch" in set_.out
    [listed] = dormouse("reminders", "--json", *now).json
    assert datetime.fromisoformat(listed["due"]) == datetime(2026, 3, 3, 7, 30, tzinfo=UTC)
    assert dormouse("reminders", "cancel", listed["id"], "--json").json["status"] == "cancelled"
    refused = dormouse("remind", "to stretch")
    assert (refused.code, refused.err.count("\n")) == (1, 1)


def test_a_snapshot_puts_a_reminder_and_its_log_back(home):
    nothing = reminders.snapshot(home, 1)
    reminder = reminders.add(home, "at 5pm to ring the vet")
    before, today = reminders.snapshot(home, 1), home.now().date()
    reminders.done(home, 1)
    reminders.restore(home, 1, before)
    assert (reminders.upcoming(home), reminder_log.between(home, today, today)) == ([reminder], [])
    reminders.restore(home, 1, nothing)
    assert reminders.snapshot(home, 1) == nothing == ""


def sent_over(home, clock, hours):
    times = []
    for _ in range(2 * hours):
        clock.advance(minutes=30)
        times += [f"{home.now():%d %H:%M}" for _ in deliver(home)]
    return times


@pytest.mark.parametrize(
    ("request_", "when"),
    [
        ("nag me at 5pm to descale the kettle", "17:00"),
        ("at 5pm to descale the kettle and nag me until its done", "17:00"),
        ("remind me at 5pm to descale the kettle, keep reminding me till i do it", "17:00"),
        ("pester me to descale the kettle until i've done it", "09:30"),
        ("me to descale the kettle until it’s done", "09:30"),
    ],
)
def test_a_request_to_be_nagged_is_understood(home, request_, when):
    reminder = reminders.add(home, request_)
    assert (reminder.insists, reminder.text) == (True, "descale the kettle")
    assert f"{reminder.due:%H:%M}" == when


def test_nagging_slows_down_keeps_to_waking_hours_and_stops_at_done(home, clock):
    reminders.add(home, "nag me at 5pm to descale the kettle")
    today = home.now().date()
    expected = ["02 17:00", "02 17:30", "02 18:30", "02 20:30", "03 08:00", "03 11:00"]
    assert sent_over(home, clock, 27) == expected
    assert len(reminder_log.between(home, today, home.now().date())) == 1
    assert reminders.meant_by_done(home, "the cake is done") is None
    reminders.done(home, reminders.meant_by_done(home, "Done!").id)
    assert sent_over(home, clock, 24) == []


def test_an_hourly_nag_ends_at_done_and_a_recipe_is_no_nag(home):
    reminder = reminders.add(home, "nag me every hour to send the form until its done")
    assert reminders.done(home, reminder.id).status == "done"
    assert reminders.add(home, "at 6 to bake until done").text == "bake until done"


def test_a_nag_that_was_missed_waits_for_the_morning(home, clock):
    reminders.add(home, "nag me at 10am to descale the kettle")
    sent_over(home, clock, 1)
    clock.advance(hours=16)
    assert sent_over(home, clock, 7) == ["03 08:00", "03 09:00"]


def test_a_repeat_that_insists_starts_afresh_each_time_until_it_is_told_to_stop(home, clock):
    reminders.add(home, "every day at 10am to take the tablet, nag me until its done")
    assert sent_over(home, clock, 2) == ["02 10:00", "02 10:30"]
    reminders.done(home, 1)
    assert sent_over(home, clock, 24) == ["03 10:00", "03 10:30"]
    reminders.insist(home, 1, on=False)
    assert sent_over(home, clock, 24) == ["04 10:00"]


@pytest.mark.parametrize(
    ("when", "daily"),
    [("every weekday", True), ("every 2 hours", True), ("mondays", False), ("every 3 days", False)],
)
def test_a_daily_reminder_is_known_by_its_rule(home, when, daily):
    add_at(home, when, "stretch")
    assert reminders.get(home, 1).is_daily is daily
