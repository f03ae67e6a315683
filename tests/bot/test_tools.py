"""/tools, signing in, and an outside call's card, on Telegram."""

import re

import httpx2
import pytest

from tests.fakes.mcp_server import FakeServer, tool
from tests.fakes.oauth_server import oauth_server

pytestmark = pytest.mark.slow


def sign_in_question(telegram):
    """The scheduler's notice that a sign-in is needed may come first."""
    shown = telegram.ask("/tools login shop")
    return shown if "http" in shown.text else telegram.reply()


def test_a_server_is_added_signed_in_to_allowed_and_removed(bot, telegram, provider):
    with oauth_server() as shop:
        assert "/tools login shop" in telegram.ask(f"/tools add shop {shop.url}").text
        question = sign_in_question(telegram)
        landing = httpx2.get(re.search(r"http\S+", question.text)[0]).headers["location"]
        telegram.say("http://127.0.0.1:8976/wrong", reply_to=question)
        assert "Signing in failed" in telegram.reply().text
        telegram.say(landing, reply_to=question)
        assert "stock: How many are left." in telegram.reply().text

        shop.access.clear()  # so the token must be refreshed
        provider.call("shop_stock", item="clay")
        card = telegram.ask("any clay left")
        assert card.text.endswith('Run stock on shop?\n  item: "clay"')
        telegram.press(card, "Always allow")
        assert "Ran stock on shop" in telegram.reply().text
        assert "7 of clay" in provider.requests[-1].last
        assert "stock (always allowed)" in telegram.ask("/tools").text

        assert "did not understand" in telegram.ask("/tools remove").text
        assert telegram.ask("/tools Remove shop").text == "Removed shop."
        assert "No server" in telegram.ask("/tools").text


def test_a_card_longer_than_a_message_is_shown_whole(bot, telegram, provider, settings, tmp_path):
    FakeServer(settings.home, tmp_path / "mail", "mail", [tool("send", "", body="string")])
    body = "*2026-03-05*<b>" * 400
    provider.call("mail_send", body=body)
    parts = [telegram.ask("mail it").text]
    while not parts[-1].endswith('<b>"'):
        parts.append(telegram.reply().text)
    assert body in "".join(parts)


def test_a_pasted_address_signs_in_and_is_neither_journalled_nor_sent(bot, telegram, provider):
    with oauth_server() as shop:
        telegram.ask(f"/tools add shop {shop.url}")
        link = re.search(r"http\S+", sign_in_question(telegram).text)[0]
        landing = httpx2.get(link).headers["location"]
        assert "Signed in" in telegram.ask(f"here {landing.removeprefix('http://')}").text
        assert "No sign-in waits" in telegram.ask(landing).text
    assert (bot.journal(), provider.requests) == ([], [])


@pytest.mark.parametrize("is_tapped", [True, False])
def test_stop_ends_the_wait_for_a_hung_call(bot, telegram, provider, settings, tmp_path, is_tapped):
    mail = FakeServer(settings.home, tmp_path / "mail", "mail", [tool("send", "")])
    mail.set(fault="hangs at tools/call")
    provider.call("mail_send")
    card = telegram.ask("mail it")
    if is_tapped:
        telegram.press(card, "Run")
    else:
        telegram.say("yes")
    telegram.wait(lambda: mail.calls)
    assert "may not have run: send on mail. You stopped the wait." in telegram.ask("/stop").text
