import time
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

pytestmark = pytest.mark.slow


def test_a_reminder_needs_no_model_and_is_confirmed_with_its_time(bot, telegram, provider, clock):
    assert "Fri 6 Mar 2026, 09:00" in telegram.ask("/remind on Friday at 9 to water the figs").text
    clock.advance(days=4)
    reminder = telegram.reply()
    assert reminder.text == "Reminder: water the figs"

    telegram.turn_page(reminder, "Snooze 1 hour")
    clock.advance(hours=1)
    again = telegram.turn_page(telegram.reply(), "Done")

    assert (again.text, again.buttons) == ("Done: water the figs", [])
    assert "no reminders" in telegram.ask("/reminders").text
    assert provider.requests == []


def test_a_reminder_missed_while_down_says_that_it_is_late(start, telegram, clock):
    bot = start()
    telegram.ask("/remind in 20 minutes to take the bread out")
    bot.stop()
    clock.advance(hours=5)
    start()

    assert "late" in telegram.reply().text


@pytest.mark.parametrize("seconds", [-3600, 600])
def test_jobs_go_on_after_the_machines_clock_jumps(bot, telegram, monkeypatch, seconds):
    class Jumped(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + timedelta(seconds=seconds)

    bot.ticked(telegram)
    for module in ("apscheduler.schedulers.base", "dormouse.bot.scheduler"):
        monkeypatch.setattr(f"{module}.datetime", Jumped)
    monkeypatch.setattr(
        "dormouse.bot.scheduler.time", SimpleNamespace(time=lambda: time.time() + seconds)
    )

    bot.ticked(telegram)


def test_a_reminder_that_telegram_refused_is_sent_once_the_owner_is_back(bot, telegram, clock):
    telegram.ask("/remind in 20 minutes to take the bread out")
    telegram.fail("sendMessage", 403)
    clock.advance(minutes=20)
    telegram.wait(lambda: len(telegram.called("sendMessage")) == 2)
    telegram.say("/start")

    assert "Reminder: take the bread out" in {telegram.reply().text, telegram.reply().text}


def test_reminders_are_moved_and_cancelled_with_buttons(bot, telegram):
    telegram.ask("/remind tomorrow at 8 to post the form")
    listing = telegram.ask("/reminders")
    telegram.press(listing, "Move 1")
    assert "Thu 5 Mar 2026, 17:00" in telegram.ask("Thursday 17:00", reply_to=telegram.reply()).text

    telegram.press(listing, "Cancel 1")
    assert telegram.reply().text == "Cancelled: post the form"
    assert "no reminders" in telegram.ask("/reminders").text


def test_the_model_can_set_a_reminder(bot, telegram, provider):
    provider.call("set_reminder", when="Friday at 09:00", text="ring the vet")
    telegram.ask("remind me on Friday at 9 to ring the vet")

    assert "Fri 6 Mar 2026, 09:00: ring the vet" in telegram.ask("/reminders").text


@pytest.mark.parametrize("eve", [(2026, 3, 28), (2026, 10, 24)])
def test_a_daily_reminder_fires_once_at_local_time_across_a_clock_change(
    start, telegram, clock, eve
):
    zone = ZoneInfo("Europe/Berlin")
    clock.now = datetime(*eve, tzinfo=UTC)
    bot = start()
    telegram.ask("/remind every day at 08:30 to feed the starter")
    for days in range(3):
        due = (datetime(*eve, 8, 30, tzinfo=zone) + timedelta(days)).astimezone(UTC)
        clock.now = due - timedelta(minutes=1)
        bot.ticked(telegram)
        assert telegram.unread == []
        clock.now = due
        assert telegram.reply().text == "Reminder: feed the starter"
        clock.now = due + timedelta(hours=1)
        bot.ticked(telegram)
        assert telegram.unread == []


def test_timezone_changes_the_zone_and_refuses_an_unknown_one(bot, telegram):
    assert "Asia/Tokyo, where it is 17:00" in telegram.ask("/timezone asia/tokyo").text
    assert "not a known time zone" in telegram.ask("/timezone Atlantis").text
    assert bot.home.settings.timezone == "Asia/Tokyo"
