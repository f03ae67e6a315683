"""/me shows what every prompt carries, and lets the owner change it."""

import pytest

from tests.bot.test_commands import press


@pytest.mark.slow
def test_a_fact_is_kept_out_and_then_pinned(bot, telegram):
    assert "Nothing yet" in telegram.ask("/me").text
    telegram.ask("/remember I am allergic to celery")
    assert "allergic to celery" in telegram.ask("/me").text

    press(telegram, telegram.ask("/me celery"), "Keep out 1")
    assert "celery" not in telegram.ask("/me").text

    press(telegram, telegram.ask("/me celery"), "Pin 1")
    assert "celery (pinned)" in telegram.ask("/me celery").text
    assert "allergic to celery" in telegram.ask("/me").text


def test_a_placeholder_is_shown_plainly_until_its_message_is_opened(bot, telegram):
    assert "is [secret]" in telegram.ask("/remember the shed padlock code is 3391").text
    found = telegram.ask("/search padlock")
    assert "is [secret]" in found.text
    assert "is 3391" in press(telegram, found, "Open 1").text
