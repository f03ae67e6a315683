import re

import pytest

from dormouse.notes import dreams, facts, review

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

    telegram.press(shown, shown.buttons[0])
    telegram.wait(lambda: not review.pending(bot.home))


def test_a_receipt_follows_the_reply(bot, telegram, provider):
    provider.call("add_task", text="buy lamp oil")
    provider.say("Sure, buy lamp oil is on your list.")
    shown = telegram.ask("add buy lamp oil")
    assert shown.text == "Sure, buy lamp oil is on your list.\n\nAdded the task “buy lamp oil”"
    assert shown.buttons == ["Undo"]


def test_the_brief_is_offered_once_and_carries_the_digest(start, telegram, clock):
    bot = start(dream_model="none")
    replies = []
    for hours, said in ((48, "hello"), (1, "vet on 20 april"), (48, "hello"), (1, "hi")):
        replies.append(telegram.ask(said).text)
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


def test_a_long_list_is_one_message_that_loses_what_is_ticked(bot, telegram, write):
    write("Shopping.md", "".join(f"- [ ] jar {number}\n" for number in range(10, 30)))
    write("Loft.md", "- [ ] order boards\n")
    shown = telegram.ask("/todo shopping")
    assert shown.buttons == [f"☐ jar {number}" for number in range(10, 30)]

    shown = telegram.turn_page(shown, "☐ jar 17")
    assert "• jar 17" not in shown.text
    assert len(shown.buttons) == 19 + 1
    assert "• jar 17" in telegram.turn_page(shown, "Undo").text


def test_events_the_brief_and_threads_have_commands(bot, telegram, write):
    assert "every Tuesday, 17:00" in telegram.ask("/event judo tuesdays 5pm").text
    assert telegram.ask("/brief leave out tasks").buttons == ["Undo"]
    write("waiting.md", "- 2026-03-01: Waiting for the roof quote · open ^f0123456789ab\n")
    telegram.press(telegram.ask("/waiting"), "Close 1")
    assert telegram.reply().text == "Closed “Waiting for the roof quote”"
