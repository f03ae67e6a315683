"""/view, and the page's links back to the bot."""

import re

import pytest

from tests.bot.test_commands import press
from tests.fakes.telegram import BOT, OWNER


@pytest.mark.slow
def test_the_page_is_sent_after_a_tap_and_its_links_bring_up_cards(bot, telegram):
    def facts():
        return [(fact.text, fact.status) for fact in bot.home.memory.notes.facts()]

    telegram.ask("/remember The boat is at berth twelve")
    warning = telegram.ask("/view")
    assert "Telegram will store" in warning.text
    assert not any(shown.document for shown in telegram.shown)
    page = press(telegram, warning, "Send it").document.decode()
    telegram.reply()
    assert not list(bot.home.settings.home.rglob("*.html"))
    correct, erase = re.findall(rf'https://t\.me/{BOT["username"]}\?start=([\w-]{{1,64}})"', page)

    telegram.say(f"/start {erase}", sender=OWNER + 1)
    question, preview = telegram.ask(f"/start {correct}"), telegram.ask(f"/start {erase}")
    assert "berth twelve" in question.text and "berth twelve" in preview.text
    assert facts() == [("The boat is at berth twelve", "current")]
    assert {shown.chat for shown in telegram.shown} == {OWNER}

    assert "Undo" in telegram.ask("The boat is sold", reply_to=question).buttons
    assert "changed or erased" in telegram.ask(f"/start {correct}").text
    telegram.press(telegram.ask(f"/start {erase}"), "Erase")
    bot.settled(telegram)
    assert facts() == [("The boat is sold", "current")]
    assert "changed or erased" in telegram.ask(f"/start {erase}").text
    assert "I am Dormouse" in telegram.ask("/start elsewhere").text
