import re

import pytest

from dormouse.assistant import dreams
from dormouse.assistant.notes import facts, review

pytestmark = pytest.mark.slow


def test_help_leads_with_the_commands_of_daily_use(bot, telegram):
    every_day = telegram.ask("/help").text.split("\n\n")[1]
    assert re.findall(r"^/(\w+)", every_day, re.M)[:4] == ["today", "week", "remind", "todo"]
    assert len(every_day.splitlines()) == 1 + 8


def test_the_model_opens_a_forget_preview_and_only_the_button_erases(bot, telegram, provider):
    facts.remember(bot.home, "I owe Quillon forty euros")
    provider.call("preview_forget", phrase="Quillon")
    preview = telegram.ask("pls forget everything about quillon")
    assert "I owe Quillon forty euros" in preview.text
    assert bot.home.memory.notes.facts()

    assert "Erased" in telegram.turn_page(preview, "Erase").text
    assert bot.home.memory.notes.facts() == []


def test_the_model_shows_what_waits_and_only_the_button_approves(bot, telegram, provider):
    (change,) = facts.remember(bot.home, "I keep three hens").changes
    review.flag(bot.home, change.facts[0].id)
    provider.call("approve_pending")
    shown = telegram.ask("yeah approve that hen thing")
    assert review.pending(bot.home)

    telegram.press(shown, "Approve 1")
    assert "Approved" in telegram.reply().text


def test_a_receipt_does_not_repeat_the_reply(bot, telegram, provider):
    provider.call("add_task", text="buy lamp oil")
    provider.say("Sure, buy lamp oil is on your list.")
    shown = telegram.ask("add buy lamp oil")
    assert shown.text == "Sure, buy lamp oil is on your list.\n\nSaved."
    assert shown.buttons == ["Undo"]


def test_the_brief_is_offered_once_and_carries_the_digest(start, telegram, clock):
    bot = start(dream_model="none")
    replies = []
    for hours in (48, 1, 48, 1):
        replies.append(telegram.ask("hello").text)
        clock.advance(hours=hours)
    assert ["brief" in reply for reply in replies] == [False, True, False, False]

    assert "on, at 06:45" in telegram.ask("/brief 6.45").text
    telegram.ask("I am allergic to walnuts.")
    clock.now = clock.now.replace(day=8, hour=3)
    telegram.wait(lambda: any("walnuts" in f.text for f in bot.home.memory.notes.facts()))
    telegram.wait(lambda: dreams.last_dream(bot.home).status != "running")
    clock.now = clock.now.replace(hour=6, minute=45)
    brief = telegram.reply()
    assert brief.text.startswith("Overnight")
    assert "Show the changes" in brief.buttons
    clock.advance(hours=3)
    bot.ticked(telegram)
    assert telegram.unread == []
