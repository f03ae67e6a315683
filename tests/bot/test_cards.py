"""Cards, receipts and secrets, as Telegram shows them."""

import pytest

from dormouse.agenda import listing
from dormouse.memory.secrets import PLACEHOLDER
from tests.fakes.telegram_spec import violations

pytestmark = pytest.mark.slow


@pytest.fixture
def card(bot, telegram, provider):
    for what, day in (("Gala", "04"), ("Quiz", "05"), ("Raffle", "06")):
        provider.call("save_event", what=what, when=f"2026-03-{day}")
    provider.say("Three dates from the club.")
    telegram.forward("Gala 4 March, quiz 5 March, raffle 6 March", "Club")
    return telegram.reply()


def agenda(bot):
    return [item.title for item in listing.ahead(bot.home)]


def test_one_is_left_out_the_rest_are_added_and_all_is_undone(bot, telegram, card):
    assert "Do these 3 things?\n1. Add the event “Gala”, Wed 4 Mar" in card.text
    telegram.press(card, "Leave out 2")
    telegram.wait(lambda: "Do these 2 things?" in card.text)
    assert card.text.startswith("Three dates from the club.")
    telegram.press(card, "Do all")
    receipt = telegram.reply()
    assert agenda(bot) == ["Gala", "Raffle"]
    telegram.press(receipt, "Undo")
    assert "Undone" in telegram.reply().text
    assert agenda(bot) == []


def test_a_typed_yes_is_the_tap(bot, telegram, card):
    assert telegram.ask("yep").text.startswith("Added the event “Gala”")
    telegram.press(card, "Do all")
    assert "answered already" in telegram.reply().text
    assert len(agenda(bot)) == 3


def test_a_yes_after_something_else_is_not_unless_it_replies_to_the_card(bot, telegram, card):
    telegram.ask("/usage")
    telegram.ask("yes")
    assert agenda(bot) == []
    telegram.say("yes", reply_to=card)
    telegram.reply()
    assert len(agenda(bot)) == 3


def test_a_secret_comes_back_as_it_was_typed_and_a_reply_to_it_does_not_send_it(
    bot, telegram, provider
):
    telegram.ask("router password is *k9_`x`_zebu*")
    provider.say(f"It is **{PLACEHOLDER.search(provider.requests[-1].last)[0]}**")
    shown = telegram.ask("whats the router pw")
    assert shown.styled("code") == ["*k9_`x`_zebu*"]
    telegram.say("ta", reply_to=shown)
    telegram.reply()
    assert "zebu" not in str([request.body for request in provider.requests])


def test_the_traffic_is_within_the_bot_api(shared, bot_api, telegram, card):
    """The other tests check this too, but only where the specification is at hand."""
    assert violations(bot_api, telegram) == []
