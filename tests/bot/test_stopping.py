import threading

import pytest

from tests.fakes.telegram import OWNER


def first_draft(telegram):
    return telegram.wait(lambda: telegram.called("sendMessageDraft"))[0].params


@pytest.mark.slow
@pytest.mark.parametrize("how", ["button", "command"])
def test_stop_ends_a_reply_and_keeps_what_was_written(bot, telegram, provider, how):
    provider.say("and on " * 1000, delay=0.02)
    telegram.say("go on for ever")
    draft = first_draft(telegram)
    assert draft["can_stop"]
    assert (
        "stopped_message_generation" in telegram.called("getUpdates")[0].params["allowed_updates"]
    )
    if how == "button":
        telegram.stop_draft(draft["draft_id"])
    else:
        telegram.say("/stop")
    bot.settled(telegram)

    (reply,) = telegram.shown
    assert reply.text.startswith(draft["text"] or "and") and reply.text.endswith("Stopped.")


@pytest.mark.slow
def test_a_stop_for_another_draft_or_chat_is_ignored(bot, telegram, provider):
    provider.say("Bring both tents", hold=(hold := threading.Event()))
    telegram.say("what do we need?")
    draft_id = first_draft(telegram)["draft_id"]
    telegram.stop_draft(draft_id + 1)
    telegram.stop_draft(draft_id, sender=OWNER + 1)
    telegram.wait(lambda: not telegram.unconfirmed)
    hold.set()

    assert telegram.reply().text == "Bring both tents"
