"""`dormouse run` as a process: signals, crashes and what it prints."""

import logging
import signal
import threading
from dataclasses import replace

import pytest

from dormouse.bot.errors import redacted_logging
from tests.bot.harness import environment, journal, program
from tests.fakes.provider import KEY
from tests.fakes.telegram import PATIENCE, TOKEN, Refused

pytestmark = pytest.mark.slow


def test_killed_between_fetch_and_reply_it_answers_after_a_restart(telegram, provider, start):
    provider.say("Never finished", hold=threading.Event())
    with program(telegram, provider):
        telegram.say("did the parcel come?")
        telegram.wait(lambda: provider.requests and not telegram.unconfirmed)
    bot = start()
    bot.settled(telegram)

    assert [shown.text for shown in telegram.shown] == ["Noted."]
    assert bot.journal() == ["did the parcel come?"]


def test_sigterm_finishes_the_current_turn_and_the_log_is_discreet(telegram, provider, open_home):
    hold = threading.Event()
    provider.say("Finished after all", hold=hold)
    telegram.fail("getUpdates", *[Refused(400, f"Bad gateway for /bot{TOKEN}/")] * 2)
    with program(telegram, provider, DORMOUSE_MODEL_KEY=KEY) as process:
        telegram.say("a private remark")
        telegram.wait(lambda: provider.requests)
        process.send_signal(signal.SIGTERM)
        hold.set()
        output, _ = process.communicate(timeout=PATIENCE)

    assert process.returncode == 0
    assert "Finished after all" in [shown.text for shown in telegram.shown]
    assert journal(open_home(), "assistant") == ["Finished after all"]
    assert "Bad gateway" in output
    assert not any(secret in output for secret in (TOKEN, KEY, "private remark", "Traceback"))


def test_a_second_run_on_one_home_refuses_to_start(bot, telegram, provider, dormouse, monkeypatch):
    telegram.ask("/help")
    for name, value in environment(telegram, provider).items():
        monkeypatch.setenv(name, value)
    second = dormouse("run")

    assert second.code == 1
    assert "already running" in second.err
    assert telegram.ask("still listening?").text == "Noted."


def test_a_rejected_token_ends_the_run_with_one_line(telegram, provider):
    with program(telegram, provider, TELEGRAM_BOT_TOKEN="1:revoked-yesterday") as process:
        output, _ = process.communicate(timeout=PATIENCE)

    assert process.returncode == 1
    (line,) = output.splitlines()
    assert "BotFather" in line
    assert "revoked-yesterday" not in line


def test_a_traceback_gives_the_place_but_not_the_words_or_the_token(settings, capsys):
    words = "something private"
    with redacted_logging(replace(settings, telegram_bot_token=TOKEN)):
        try:
            int(words)
        except ValueError:
            logging.getLogger("any.library").exception("GET /bot%s failed", TOKEN)
    log = capsys.readouterr().err

    assert all(part in log for part in ("failed", "test_program.py", "ValueError"))
    assert not any(secret in log for secret in (words, TOKEN))
