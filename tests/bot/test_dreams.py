import threading

import pytest

from dormouse.notes import dreams
from dormouse.notes.messages import hear


def facts(bot):
    return [fact.text for fact in bot.home.memory.notes.facts() if fact.status == "current"]


@pytest.mark.slow
def test_a_preview_changes_nothing_until_it_is_approved(start, telegram):
    bot = start(dream_model="none")
    hear(bot.home, "I am allergic to walnuts.")
    preview = telegram.ask("/dream preview")
    assert "• Added “I am allergic to walnuts”" in preview.text
    assert preview.styled("pre") == []
    telegram.press(preview, "Show the diff")
    assert "+- " in telegram.reply().styled("pre")[0]
    assert facts(bot) == []

    telegram.press_again(telegram.press(preview, "Approve"))
    bot.settled(telegram)
    assert len(telegram.unread) == 1
    assert "walnuts" in facts(bot)[0]


@pytest.mark.slow
def test_the_word_dream_works_like_the_command_and_a_rest_can_be_lifted(start, telegram):
    bot = start(dream_model="none")
    hear(bot.home, "I am allergic to walnuts.")
    assert telegram.ask("Consolidate memory.").buttons == ["Show the changes"]

    hear(bot.home, "I work at Brightwell.")
    telegram.press(telegram.ask("dream"), "Dream anyway")
    telegram.reply()
    assert len(facts(bot)) == 2


@pytest.mark.slow
def test_chat_goes_on_during_a_dream(bot, telegram, provider):
    hold = threading.Event()
    hear(bot.home, "I am allergic to walnuts.")
    provider.answer({"facts": []}, hold=hold)
    telegram.say("/dream")
    telegram.wait(lambda: provider.requests)

    assert telegram.ask("are you awake?").text == "Noted."
    assert telegram.unread == []
    hold.set()
    telegram.reply()


@pytest.mark.slow
def test_a_broken_job_is_told_once_and_stops_no_other(start, telegram, clock, monkeypatch):
    monkeypatch.setattr(dreams, "dream_if_due", lambda home: 1 / 0)
    bot = start()
    assert "The scheduled dream failed" in telegram.reply().text

    telegram.ask("/remind in 5 minutes to stretch")
    clock.advance(minutes=5)
    assert telegram.reply().text == "Reminder: stretch"
    bot.ticked(telegram)
