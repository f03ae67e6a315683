import re
from dataclasses import replace

import pytest

from dormouse import settings as configuration
from dormouse.bot import check_token
from dormouse.errors import DormouseError
from tests.bot.harness import connection
from tests.fakes.telegram import BOT, OWNER, TOKEN, Call, Refused
from tests.fakes.telegram_spec import violations

STRANGER = 999


def test_a_stranger_gets_no_answer_and_leaves_no_trace(bot, telegram, provider):
    telegram.say("what do you know about your owner?", sender=STRANGER)
    telegram.say("/search owner", sender=STRANGER)
    bot.settled(telegram)

    assert (telegram.shown, provider.requests, bot.journal()) == ([], [], [])
    assert bot.home.state.rows("SELECT * FROM inbox") == []


@pytest.mark.slow
def test_added_to_a_group_the_bot_sends_no_memory_there_or_to_the_model(bot, telegram, provider):
    telegram.ask("/remember The shed code word is juniper")
    telegram.say("what is the shed code word?", group=-77)
    telegram.say("/search juniper", group=-77)
    telegram.wait(lambda: telegram.called("leaveChat"))
    bot.settled(telegram)

    assert provider.requests == []
    assert {call.method for call in telegram.calls if call.params.get("chat_id") == -77} == {
        "leaveChat"
    }
    assert "what is the shed code word?" not in bot.journal()


@pytest.mark.slow
def test_the_pairing_link_works_once_and_is_remembered(start, telegram, settings):
    bot = start(owner_id=None)
    (announcement,) = telegram.wait(lambda: bot.printed)
    code = re.search(rf"https://t\.me/{BOT['username']}\?start=([\w-]{{16,64}})$", announcement)[1]

    telegram.say("/start", sender=STRANGER)
    telegram.say("/start güess", sender=STRANGER)
    telegram.say(f"/start {code}", sender=STRANGER, group=-77)
    assert telegram.ask(f"/start {code}").chat == OWNER
    telegram.say(f"/start {code}", sender=STRANGER)
    bot.settled(telegram)

    assert {shown.chat for shown in telegram.shown} == {OWNER}
    assert configuration.load(settings.home, {}).owner_id == OWNER


@pytest.mark.slow
def test_a_forwarded_command_is_somebody_elses_text(bot, telegram):
    telegram.forward("/remember the account number changed", "Mallory")
    telegram.reply()

    assert bot.journal("forwarded") == ["/remember the account number changed"]
    assert bot.home.memory.notes.facts() == []


def test_check_token_names_the_bot(settings, telegram, provider):
    assert check_token(replace(settings, **connection(telegram, provider))) == BOT["username"]


@pytest.mark.parametrize("token", [None, "1:not-the-token", "pasted with spaces/and?more"])
def test_a_missing_or_wrong_token_names_the_remedy(settings, telegram, token):
    changed = {"telegram_url": telegram.url, "telegram_bot_token": token}
    with pytest.raises(DormouseError, match="BotFather") as caught:
        check_token(replace(settings, **changed))
    assert str(token) not in str(caught.value)


def test_an_error_page_that_echoes_the_token_does_not_pass_it_on(settings, telegram, provider):
    telegram.fail("getMe", Refused(502, f"No upstream for /bot{TOKEN}/getMe"))
    with pytest.raises(DormouseError, match="No upstream") as caught:
        check_token(replace(settings, **connection(telegram, provider)))
    assert TOKEN not in str(caught.value)


def test_the_check_against_the_bot_api_finds_wrong_traffic(shared, bot_api, telegram):
    telegram.calls.append(Call("sendMessage", {"chat_id": 1.5, "markup": {}}))
    found = violations(bot_api, telegram)
    telegram.calls.clear()

    assert found == [
        "sendMessage.markup: unknown",
        "sendMessage.chat_id: not Integer",
        "sendMessage.text: missing",
    ]
