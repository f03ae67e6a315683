"""/view, and the page's links back to the bot."""

import re

import pytest

from dormouse.agenda import tasks
from dormouse.notes.facts import remember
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


@pytest.mark.slow
def test_a_link_corrects_a_task_and_after_a_tap_a_phone_number(bot, telegram):
    def answer(change, text):
        return telegram.ask(text, reply_to=telegram.ask(f"/start c{change.facts[0].id}"))

    answer(tasks.add(bot.home, "by milk"), "buy milk")
    assert [task.text for task in tasks.open_tasks(bot.home)] == ["buy milk"]

    (saved,) = remember(bot.home, "phone 07700 900123", "Bo", verified=True).changes
    telegram.press(answer(saved, "phone 07700 900456"), "Save as verified")
    bot.settled(telegram)
    found = bot.home.memory.notes.get(saved.path).facts
    assert [fact.text for fact in found if fact.status == "current"] == ["phone 07700 900456"]
