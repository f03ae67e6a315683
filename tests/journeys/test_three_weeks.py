"""Three weeks over Telegram on a moved clock. The model only ever says "Noted."."""

import pytest

from tests.bot.harness import RunningBot, connection
from tests.fakes.telegram import FakeTelegram

pytestmark = pytest.mark.slow


def test_a_plan_is_made_moved_briefed_reminded_and_past(provider, open_home, clock):
    with FakeTelegram(lambda: clock().timestamp()) as telegram:
        settings = connection(telegram, provider) | {"dream_model": "none", "digest": False}
        with RunningBot(open_home(**settings)) as bot:
            live_three_weeks(bot, telegram, provider, clock)


def live_three_weeks(bot, telegram, provider, clock):
    def at(day, hour, minute=0):
        clock.now = clock.now.replace(day=day, hour=hour, minute=minute)

    def quiet():
        bot.ticked(telegram)
        return telegram.unread == []

    made = telegram.ask("ines has the orthodontist on thurs 12th at 3.40")
    assert "Thu 12 Mar, 15:40" in made.text
    telegram.press(made, "Brief me at 07:00")
    assert "is on, at 07:00" in telegram.reply().text
    assert "brief" not in telegram.ask("Ugo's birthday is 22 March").text
    assert "Thu 12 Mar 2026, 14:40" in telegram.ask("/remind 1h before the orthodontist").text

    at(5, 7)
    assert quiet()

    at(9, 12)
    assert "15:40 Ines has the orthodontist" in telegram.ask("/week").text
    moved = telegram.ask("orthodontist rang, moved to weds 18th 4.15")
    assert "Wed 18 Mar 2026, 15:15" in moved.text

    at(12, 14, 45)
    assert quiet()

    at(16, 7)
    brief = telegram.reply().text
    assert "Sun 22 Mar: Ugo's birthday" in brief
    assert "Wed 18 Mar: 16:15 Ines has the orthodontist" in brief
    assert quiet()

    asked = len(provider.requests)
    at(18, 7)
    assert "16:15 Ines has the orthodontist" in telegram.reply().text.split("Coming up")[0]
    at(18, 15, 15)
    assert telegram.reply().text.endswith("Ines has the orthodontist: Wed 18 Mar, 16:15")
    assert len(provider.requests) == asked

    provider.call("set_morning_brief", when="off")
    assert "Turned off the morning brief" in telegram.ask("no more morning messages pls").text
    at(22, 7)
    assert quiet()

    at(23, 9)
    telegram.ask("what should i cook")
    assert "orthodontist" not in provider.requests[-1].text.lower()
    assert "Nothing is on" in telegram.ask("/week").text
