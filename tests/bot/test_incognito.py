"""The word "quokka" stands for whatever is said off the record. No byte of the home may hold it."""

import threading
from dataclasses import replace

import pytest

from dormouse.bot.handlers import COMMANDS
from dormouse.bot.inbound.incognito import MARK
from dormouse.chat import media
from dormouse.notes.messages import hear
from tests.bot.harness import FAST
from tests.fakes.documents import pdf
from tests.fakes.provider import Step

pytestmark = pytest.mark.slow


def stored(home):
    """Every file of memory, and the size of each table that is not the bot's own bookkeeping."""
    files = {f: f.read_bytes() for f in home.settings.memory_dir.rglob("*.md")}
    tables = {
        row[0] for row in home.state.rows("SELECT name FROM sqlite_master WHERE type='table'")
    }
    counted = tables - {"inbox", "incognito", "spend", "notices", "vars", "sqlite_sequence"}
    counted -= {"sent_messages"}  # every message's number
    return files, {name: len(home.state.rows(f"SELECT 1 FROM {name}")) for name in counted}


def test_it_recalls_follows_the_conversation_and_keeps_only_the_cost(
    start, telegram, provider, clock, traces_of
):
    bot = start(price_in=1, price_out=1)
    hear(bot.home, "my boiler needs a ceramic valve")
    bot.home.recall.recall("boiler", clock(), wait=True)  # A turn does not wait for the index.
    clock.advance(minutes=45)
    before = stored(bot.home)
    provider.default = Step("A quokka, then.")
    with telegram.together():
        telegram.say("/incognito")
        telegram.say("always call me quokka. dentist thurs 12th at 3 about my quokka tooth")
    assert "Telegram still holds" in telegram.reply().text
    assert telegram.reply().text == f"{MARK}\n\nA quokka, then."

    telegram.ask("what does my boiler need")
    assert all(word in provider.requests[-1].text for word in ("ceramic", "quokka tooth"))
    assert "is off" in telegram.ask("/incognito").text
    assert stored(bot.home) == before
    assert len(bot.home.state.rows("SELECT 1 FROM spend WHERE micros > 0")) == 2

    provider.default = Step("Hello.")
    assert telegram.ask("back again").text == "Hello."
    assert "quokka" not in provider.requests[-1].text
    assert traces_of("quokka") == []


def test_no_tool_and_no_command_stores_anything(bot, telegram, provider, traces_of):
    telegram.ask("hello")
    every_tool = provider.requests[-1].body["tools"]
    bot.settled(telegram)
    before = stored(bot.home)
    telegram.ask("/incognito")
    values = {"string": "quokka tomorrow at 9", "integer": 1}
    for tool in (each["function"] for each in every_tool):
        fields = tool["parameters"]["properties"].items()
        provider.call(tool["name"], **{k: values.get(v.get("type")) for k, v in fields})
        telegram.ask("quokka tomorrow at 9")
    for name in COMMANDS:
        reply = telegram.ask(f"/{name} quokka tomorrow at 9")
        assert (reply.text.startswith(MARK), reply.buttons) == (True, []), name

    assert "remember" not in provider.requests[-1].tools
    assert stored(bot.home) == before
    assert traces_of("quokka") == []


def test_files_and_forwards_are_read_and_not_kept(bot, telegram, provider, traces_of):
    document = telegram.upload(pdf("Quokka clinic results"), file_name="quokka.pdf")
    telegram.say(document=document, caption="/incognito what does this mean")
    assert "Incognito is on" in telegram.reply().text
    telegram.reply()
    assert "Quokka clinic results" in provider.requests[-1].last

    telegram.forward("quokka gossip", "Quokka Jones")
    assert telegram.reply().text.startswith(MARK)
    assert traces_of("quokka") == []


def test_a_later_edit_or_quote_of_it_is_not_kept(bot, telegram, provider, traces_of):
    telegram.ask("/incognito")
    provider.say("Quokka noted.")
    secret = telegram.say("quokka")
    reply = telegram.reply()
    telegram.ask("/incognito off")

    telegram.edit(secret, "quokka quokka")
    telegram.reply()
    assert telegram.ask("as for that", reply_to=reply).text == "Noted."
    assert traces_of("quokka") == []


def test_it_ends_after_an_idle_hour_with_a_notice(bot, telegram, clock):
    telegram.ask("/incognito")
    clock.advance(minutes=59)
    telegram.ask("quokka")
    clock.advance(minutes=59)
    bot.ticked(telegram)
    clock.advance(minutes=1)
    assert "Incognito is off" in telegram.reply().text
    bot.ticked(telegram)

    assert telegram.ask("on the record").text == "Noted."
    assert bot.journal() == ["on the record"]
    assert "was not on" in telegram.ask("/incognito off").text


def test_a_restart_is_announced_and_does_not_end_it(start, telegram, provider, traces_of):
    bot = start(replace(FAST, shutdown_grace=0))
    telegram.ask("/incognito")
    provider.say("one two", hold=threading.Event())
    telegram.say("quokka one")
    telegram.wait(lambda: provider.requests)
    bot.stop()
    start()

    said = " ".join(telegram.reply().text for _ in range(2))
    assert "still on" in said
    assert "Send it again" in said
    assert telegram.ask("quokka two").text.startswith(MARK)
    assert traces_of("quokka") == []


def test_what_was_sent_before_the_notice_of_its_end_is_not_kept(start, telegram, clock, traces_of):
    bot = start()
    telegram.ask("/incognito")
    bot.stop()
    clock.advance(hours=3)
    telegram.say("quokka, while the machine was off")
    clock.advance(hours=3)
    telegram.chaos = lambda method: 500 if method == "getUpdates" else None
    bot = start(replace(FAST, longest_retry=0.05))
    assert "Incognito is off" in telegram.reply().text
    bot.ticked(telegram)
    telegram.chaos = lambda method: None

    assert telegram.reply().text.startswith(MARK)
    assert traces_of("quokka") == []


def test_a_command_delivered_twice_switches_once(bot, telegram):
    telegram.ask("/incognito")
    telegram.redeliver(telegram.updates[0])
    assert telegram.ask("quokka").text.startswith(MARK)


def test_the_terminal_keeps_nothing_either(dormouse, provider, monkeypatch, traces_of):
    for name, value in provider.environment().items():
        monkeypatch.setenv(name, value)
    lines = "my quokka bites\n/remember quokka\n/search quokka\n/incognito off\nhello\n"
    run = dormouse("chat", "--incognito", stdin=lines)

    assert run.out.startswith("[incognito] Noted.\n")
    assert run.out.endswith("\nNoted.\n")
    assert "/remember is not available" in run.err
    assert traces_of("quokka") == []
    assert traces_of("hello")


@pytest.mark.parametrize(
    "text",
    [
        "off the record: my quokka bit someone",
        "dont save this but my quokka bit someone",
        "/incognito, I want to ask about my quokka",
        "/Incognito: quokka trouble",
    ],
)
def test_it_starts_in_the_message_that_asks_for_it(bot, telegram, provider, traces_of, text):
    assert "Incognito is on" in telegram.ask(text).text
    assert telegram.reply().text.startswith(MARK)
    assert "quokka" in provider.requests[-1].last
    assert telegram.ask("and the quokka is fine").text.startswith(MARK)
    assert "is off" in telegram.ask("back on the record").text
    assert traces_of("quokka") == []


@pytest.mark.slow
def test_it_can_be_asked_for_in_a_language_with_no_folder(start, telegram, provider, traces_of):
    bot = start(languages=("fr",))
    assert bot.home.recall.embedder_within(300)
    telegram.say("n'enregistre pas ce message, mon quokka est malade")
    telegram.wait(lambda: any(shown.text.startswith(MARK) for shown in telegram.shown))
    assert "n'enregistre pas ce message, mon quokka" in provider.requests[-1].last
    assert traces_of("quokka") == []


def test_a_voice_note_can_ask_for_it(bot, telegram, provider, traces_of, monkeypatch):
    monkeypatch.setattr(media, "transcribe", lambda *_: "Off the record, my quokka bit someone.")
    telegram.say(voice=telegram.upload(b"sound", duration=2))
    assert "Incognito is on" in telegram.reply().text
    assert telegram.reply().text.startswith(MARK)
    assert traces_of("quokka") == []


def test_a_forward_cannot_ask_for_it(bot, telegram):
    telegram.forward("off the record: the rent goes up", "Agent")
    assert not telegram.reply().text.startswith(("Incognito", MARK))
