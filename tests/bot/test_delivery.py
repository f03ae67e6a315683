"""Nothing is lost on the way in or out."""

from dataclasses import replace

import pytest

from dormouse.bot.inbound import receive
from dormouse.errors import StorageError
from dormouse.notes.messages import hear
from tests.bot.harness import FAST
from tests.fakes.provider import Step
from tests.fakes.telegram import DROP, TOKEN, Refused

pytestmark = pytest.mark.slow


def echo(request):
    return Step("re " + request.last.split()[-1])


def test_messages_from_a_night_offline_are_answered_in_order(start, telegram, provider, clock):
    provider.default = echo
    for word in ("first", "second", "third"):
        telegram.say(word)
        clock.advance(hours=2)
    bot = start()

    assert [telegram.reply().text for _ in range(3)] == ["re first", "re second", "re third"]
    assert bot.journal() == ["first", "second", "third"]


def test_an_update_delivered_twice_gets_one_reply_and_one_entry(start, telegram):
    bot = start()
    telegram.ask("the boiler was serviced")
    telegram.redeliver(telegram.updates[0])
    telegram.ask("and the gutters")
    bot.stop()
    telegram.redeliver(telegram.updates[0])
    bot = start()
    telegram.ask("that is all")
    bot.settled(telegram)

    assert len(telegram.shown) == 3
    assert bot.journal() == ["the boiler was serviced", "and the gutters", "that is all"]


def test_a_lower_update_id_after_a_quiet_week_is_still_answered(start, telegram, clock):
    bot = start(replace(FAST, long_poll=1))
    telegram.ask("off on holiday")
    bot.settled(telegram)
    clock.advance(days=8)
    polls = len(telegram.called("getUpdates"))
    telegram.wait(lambda: len(telegram.called("getUpdates")) > polls)
    telegram.next_update_id = 7

    telegram.ask("back again")
    assert bot.journal() == ["off on holiday", "back again"]


def test_an_update_that_cannot_be_read_does_not_block_the_rest(bot, telegram):
    telegram.off_spec = True
    telegram.say(voice={"shape": "from a later Bot API"})
    telegram.say("still there?")
    telegram.wait(lambda: {"Noted."} < {shown.text for shown in telegram.shown})

    assert any("cannot read" in shown.text for shown in telegram.shown)


def test_long_code_and_many_emoji_arrive_whole(bot, telegram, provider, clock):
    code = "total += 1\n" * 200 + "x" * 5000 + "\n" + "print(total)\n" * 140 + "end"
    provider.say(f"```python\n{code}\n```")
    provider.say("🐭" * 5000)
    telegram.say("show me the script")
    bot.settled(telegram)
    parts = len(telegram.shown)
    telegram.say("and some mice")
    bot.settled(telegram)

    assert "".join(text for part in telegram.shown for text in part.styled("pre")) == code
    assert "".join(part.text for part in telegram.shown[parts:]) == "🐭" * 5000
    assert all(call.result for call in telegram.called("sendMessage"))


def test_a_bold_name_with_an_address_in_angle_brackets_arrives_whole(bot, telegram, provider):
    provider.say("🐭 Write to **Ines Duarte** <ines@example.org> & wait")
    reply = telegram.ask("who do I write to?")

    assert reply.text == "🐭 Write to Ines Duarte <ines@example.org> & wait"
    assert reply.styled("bold") == ["Ines Duarte"]


def test_after_a_400_one_plain_copy_is_sent(bot, telegram, provider):
    provider.say("**Ines** has [the map](https://example.org/map)")
    telegram.fail("sendMessage", 400)
    telegram.say("who has the map?")
    bot.settled(telegram)

    assert [(shown.text, shown.entities) for shown in telegram.shown] == [
        ("Ines has the map (https://example.org/map)", ())
    ]


def test_a_429_on_the_final_send_is_waited_out(bot, telegram, provider):
    provider.say("The whole answer.")
    telegram.fail("sendMessage", Refused(429, retry_after=1))
    telegram.say("tell me everything")
    bot.settled(telegram)

    refused, accepted = telegram.called("sendMessage")
    assert accepted.time - refused.time >= 1
    assert [shown.text for shown in telegram.shown] == ["The whole answer."]


def test_network_errors_are_retried(start, telegram, provider):
    for method in ("getMe", "getUpdates", "sendMessage"):
        telegram.fail(method, DROP, 500, 502)
    bot = start()
    telegram.say("are you there?")
    bot.settled(telegram)

    assert (len(telegram.shown), len(provider.requests)) == (1, 1)


def test_a_permanent_error_is_not_retried(bot, telegram, provider):
    provider.default = echo
    telegram.fail("sendMessage", Refused(403, "Forbidden: bot was blocked by the user"))
    telegram.say("one")
    bot.settled(telegram)

    assert telegram.ask("two").text == "re two"
    assert len(telegram.called("sendMessage")) == 2


@pytest.mark.parametrize("faults", [[400] * 2, [500] * 16])
def test_a_reply_that_telegram_never_takes_is_set_aside(start, telegram, provider, faults):
    start(replace(FAST, longest_retry=0.01))
    telegram.fail("sendMessage", *faults)
    notice = telegram.ask("one")
    assert "would not take" in notice.text

    telegram.press(notice, "Retry")
    assert telegram.reply().text == "Noted."
    assert len(provider.requests) == 1


def test_a_long_outage_of_telegram_is_waited_out(start, telegram):
    start(replace(FAST, longest_retry=0.01))
    telegram.ask("/start")
    telegram.fail("sendMessage", *[DROP] * 9)
    telegram.fail("getMe", *[DROP] * 20)

    assert telegram.ask("one").text == "Noted."


def test_a_server_with_only_the_basic_methods_still_gets_replies(start, telegram, provider):
    telegram.unsupported = {"setMyCommands", "sendChatAction", "sendMessageDraft"}
    provider.say("one two three four five", delay=0.05)
    start()

    assert telegram.ask("count to five").text == "one two three four five"
    assert {call.method for call in telegram.calls} >= telegram.unsupported


def test_repeated_409s_show_in_the_log_and_in_status(start, telegram, dormouse, caplog):
    conflict = Refused(409, "Conflict: terminated by other getUpdates request")
    telegram.chaos = lambda method: conflict if method == "getUpdates" else None
    telegram.say("anyone home?")
    bot = start()

    assert "Another program is polling" in telegram.reply().text
    assert "409 Conflict" in caplog.text
    assert "409 Conflict" in dormouse("status").out

    telegram.chaos = lambda method: None
    assert telegram.reply().text == "Noted."
    telegram.wait(lambda: not bot.home.state.notices.standing())


def test_a_message_that_always_fails_is_set_aside_and_can_be_retried(bot, telegram, monkeypatch):
    def allergic(home, text, **details):
        if text == "poison":
            raise RecursionError
        return hear(home, text, **details)

    monkeypatch.setattr(receive, "hear", allergic)
    with telegram.together():
        for text in ("before", "poison", "after"):
            telegram.say(text)
    bot.settled(telegram)
    (notice,) = [shown for shown in telegram.shown if shown.buttons]
    assert "set it aside" in notice.text
    assert bot.journal() == ["before", "after"]
    assert len(telegram.shown) == 3

    monkeypatch.undo()
    telegram.press(notice, "Retry")
    bot.settled(telegram)
    assert sorted(bot.journal()) == ["after", "before", "poison"]


def test_while_the_disk_is_full_messages_wait_and_the_owner_is_told_once(
    bot, telegram, monkeypatch
):
    tries = []

    def full(*_, **__):
        tries.append(1)
        raise StorageError("No space left on device. Free some.")

    monkeypatch.setattr(receive, "hear", full)
    assert "No space left" in telegram.ask("keep this").text
    telegram.wait(lambda: len(tries) > 6)
    monkeypatch.undo()

    assert telegram.reply().text == "Noted."
    assert bot.journal() == ["keep this"]


def test_a_provider_outage_gives_one_notice_and_a_retry_button(bot, telegram, provider, clock):
    provider.default = Step("Overloaded", status=503)
    notice = telegram.ask("first")
    clock.advance(minutes=1)
    telegram.say("second")
    bot.settled(telegram)
    assert telegram.shown == [notice]
    assert "2 messages" in notice.text

    provider.default = Step("Here again.")
    telegram.press(notice, "Retry")
    assert [telegram.reply().text, telegram.reply().text] == ["Here again."] * 2
    assert bot.journal() == ["first", "second"]


def test_a_handled_update_leaves_no_text_in_the_inbox(bot, telegram):
    reply = telegram.ask("the spare key is with Oskar")
    telegram.ask("thank Oskar for me", reply_to=reply)
    bot.settled(telegram)

    assert "Oskar" not in str([tuple(row) for row in bot.home.state.rows("SELECT * FROM inbox")])


def test_the_token_does_not_reach_the_chat(bot, telegram, provider):
    provider.say(f"It is {TOKEN}, see [here](https://example.org/{TOKEN})")
    telegram.ask("what is your token?")

    assert TOKEN not in str([call.params for call in telegram.calls])


def test_a_reply_cut_off_between_its_parts_goes_on_where_it_stopped(start, telegram, provider):
    provider.say("a" * 4000 + "\n\n" + "b" * 4000)
    telegram.chaos = lambda method: 500 if method == "sendMessage" and telegram.shown else None
    bot = start(replace(FAST, shutdown_grace=0))
    telegram.say("two pages, please")
    telegram.wait(lambda: len(telegram.called("sendMessage")) > 1)
    bot.stop()
    telegram.chaos = lambda method: None
    start().settled(telegram)

    assert [shown.text[0] for shown in telegram.shown] == ["a", "b"]
    assert len(provider.requests) == 1
