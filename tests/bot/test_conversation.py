import threading
from dataclasses import replace

import pytest

from tests.bot.harness import FAST

pytestmark = pytest.mark.slow


def drafts(telegram):
    return [call.params["text"] for call in telegram.called("sendMessageDraft")]


def test_typing_shows_and_the_reply_streams_as_drafts(bot, telegram, provider):
    hold = threading.Event()
    provider.say("Bring **both** tents", hold=hold)
    telegram.say("what do I bring?")
    telegram.wait(lambda: drafts(telegram) and telegram.called("sendChatAction"))
    assert (drafts(telegram), telegram.shown) == (["Bring"], [])
    hold.set()
    bot.settled(telegram)

    assert [shown.text for shown in telegram.shown] == ["Bring both tents"]


def test_a_burst_is_one_turn(bot, telegram, provider):
    with telegram.together():
        for text in ("so", "about the allotment", "can we swap plots?"):
            telegram.say(text)
    bot.settled(telegram)

    (request,) = provider.requests
    assert "about the allotment" in request.text
    assert "can we swap plots?" in request.last
    assert len(telegram.shown) == 1


def test_the_rest_of_a_burst_replaces_an_answer_that_has_not_begun(bot, telegram, provider):
    provider.ignores_stream = True
    provider.say("Too early", hold=threading.Event())
    provider.say("To both")
    telegram.say("one more thing")
    telegram.wait(lambda: provider.requests)
    telegram.say("the ferry is at six")
    bot.settled(telegram)

    assert [shown.text for shown in telegram.shown] == ["To both"]
    assert bot.journal("assistant") == ["To both"]
    assert bot.journal() == ["one more thing", "the ferry is at six"]


def test_a_paste_that_telegram_split_is_one_turn(start, telegram, provider):
    bot = start(replace(FAST, rest_of_paste=60))
    telegram.say("clause " * 580)
    telegram.wait(lambda: not telegram.unconfirmed)
    telegram.say("and the signature")
    bot.settled(telegram)

    assert (len(provider.requests), len(telegram.shown)) == (1, 1)


def test_an_edit_is_a_revision_that_recall_uses(bot, telegram, provider, clock):
    message = telegram.say("my locker is number 41")
    telegram.reply()
    telegram.edit(message, "my locker is number 14")
    bot.settled(telegram)
    assert telegram.unread == []
    clock.advance(days=2)
    telegram.ask("which number is my locker?")

    assert "number 14" in provider.requests[-1].text
    assert "number 41" not in provider.requests[-1].text


def test_an_edit_that_removes_a_facts_quote_says_that_it_waits(bot, telegram, provider):
    provider.call("remember", fact="My bicycle is a green tandem", quote="is a green tandem")
    message = telegram.say("my bicycle is a green tandem")
    telegram.reply()
    telegram.edit(message, "my bicycle is a red one")

    assert "waits for review" in telegram.reply().text


def test_an_edited_command_does_not_run_again(bot, telegram):
    message = telegram.say("/remember I take the early train")
    telegram.reply()
    telegram.edit(message, "/remember I take the late train")
    bot.settled(telegram)

    assert telegram.unread == []
    assert len(bot.home.memory.notes.facts()) == 1


def test_a_reply_to_an_earlier_message_brings_it_as_context(bot, telegram, provider, clock):
    provider.say("Try quince paste with the manchego.")
    earlier = telegram.ask("what goes with cheese?")
    clock.advance(days=30)
    telegram.ask("ok", reply_to=earlier)

    assert "quince paste" in provider.requests[-1].last


def test_new_starts_a_fresh_session(bot, telegram, provider):
    telegram.ask("pretend to be a pirate")
    telegram.ask("/new")
    telegram.ask("hello")

    assert "pirate" not in provider.requests[-1].text


def test_a_forward_keeps_its_origin(bot, telegram, provider):
    telegram.forward("rehearsal moves to the chapel", "Wanda Kos")
    telegram.reply()

    assert (bot.journal(), bot.journal("forwarded")) == ([], ["rehearsal moves to the chapel"])
    assert "Wanda Kos" in provider.requests[-1].last


def test_the_address_behind_a_link_is_kept(bot, telegram):
    link = {"type": "text_link", "offset": 5, "length": 4, "url": "https://example.org/recipe"}
    telegram.ask("cook this", entities=[link])

    assert bot.journal() == ["cook this\nhttps://example.org/recipe"]
