"""/me shows what every prompt carries, and lets the owner change it."""

from tests.bot.test_commands import press


def test_a_fact_is_kept_out_and_then_pinned(bot, telegram):
    assert "Nothing yet" in telegram.ask("/me").text
    telegram.ask("/remember I am allergic to celery")
    assert "allergic to celery" in telegram.ask("/me").text

    press(telegram, telegram.ask("/me celery"), "Keep out 1")
    assert "celery" not in telegram.ask("/me").text

    press(telegram, telegram.ask("/me celery"), "Pin 1")
    assert "celery (pinned)" in telegram.ask("/me celery").text
    assert "allergic to celery" in telegram.ask("/me").text
