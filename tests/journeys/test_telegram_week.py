"""Days of use over Telegram, with the real clients, embedder and scheduler."""

import pytest

from dormouse.notes import dreams
from tests.bot.harness import RunningBot, connection
from tests.fakes.telegram import FakeTelegram

pytestmark = pytest.mark.slow


@pytest.fixture
def telegram(clock):
    with FakeTelegram(lambda: clock().timestamp()) as fake:
        yield fake


def test_a_fact_told_on_monday_reaches_the_prompt_on_friday(telegram, provider, open_home, clock):
    settings = connection(telegram, provider) | {"dream_model": "none"}
    with RunningBot(open_home(**settings)):
        telegram.ask("The vet says Biscuit must not have any chicken.")
        telegram.ask("The boiler inspection was cheaper than I feared.")

    clock.advance(days=4)
    with RunningBot(open_home(**settings)) as bot:
        bot.home.recall.sync()
        telegram.ask("Is poultry all right for Biscuit?")

    block = provider.requests[-1].last.partition("<memory>")[2].partition("</memory>")[0]
    assert "Biscuit must not have any chicken" in block
    assert "2026-03-02" in block


def test_the_scheduler_dreams_at_night_and_tells_in_the_morning(
    telegram, provider, open_home, clock
):
    home = open_home(**connection(telegram, provider), dream_model="none")
    with RunningBot(home) as bot:
        for text in ("I am allergic to walnuts.", "hello", "nice weather", "thanks", "good night"):
            telegram.ask(text)
            clock.advance(hours=1)
        bot.ticked(telegram)
        assert dreams.last_dream(home) is None

        clock.now = clock.now.replace(day=4, hour=3)
        (fact,) = telegram.wait(home.memory.notes.facts)
        assert "walnuts" in fact.text
        bot.ticked(telegram)
        assert telegram.unread == []

        clock.advance(hours=5, minutes=5)
        telegram.press(telegram.reply(), "Show the changes")
        changes = telegram.reply()
        assert "walnuts" in changes.text
        telegram.press(changes, "Undo 1")
        assert telegram.reply().text.startswith("Undone")
        assert home.memory.notes.facts() == []
        bot.ticked(telegram)
        assert telegram.unread == []
