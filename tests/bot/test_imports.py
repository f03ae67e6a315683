"""A history sent to the bot shows its progress, can be stopped, and goes on after a restart."""

import json
import threading

import pytest

from dormouse.bot.handlers import archives
from dormouse.recall.index import backlog
from dormouse.recall.index.vectors import VectorIndexer
from dormouse.transfer.imports import messages

DAYS = 10


@pytest.fixture
def history(telegram):
    lines = (
        {"time": f"2025-01-{day:02}T10:00", "speaker": "Sam", "role": "owner", "text": f"day {day}"}
        for day in range(1, DAYS + 1)
    )
    return telegram.upload("\n".join(map(json.dumps, lines)).encode(), file_name="old.jsonl")


@pytest.fixture
def held(monkeypatch):
    """Makes each call of a function wait for a permit, so that a test can stop the work midway."""
    permits = threading.Semaphore(0)

    def hold(owner, name):
        function = getattr(owner, name)

        def waiting(*arguments, **options):
            permits.acquire()
            return function(*arguments, **options)

        monkeypatch.setattr(owner, name, waiting)
        return permits

    yield hold
    permits.release(10_000)


@pytest.mark.slow
def test_a_slow_import_shows_its_progress_and_can_be_stopped(bot, telegram, history, held):
    permits = held(messages, "journal_day")
    permits.release(3)
    progress = telegram.ask(document=history)
    telegram.wait(lambda: "Writing the journal: 30%" in progress.text)
    assert telegram.called("sendMessage")[0].params["disable_notification"]

    telegram.press(progress, "Stop")
    telegram.wait(lambda: telegram.called("editMessageReplyMarkup"))
    permits.release(100)
    assert "Send the file again" in telegram.reply().text
    telegram.wait(lambda: progress.text == "The import has ended.")
    assert len(bot.journal()) == 4

    telegram.say(document=history)
    telegram.wait(lambda: any("added 6 messages" in shown.text for shown in telegram.shown))


@pytest.mark.slow
def test_embedding_can_be_paused_and_goes_on_after_a_restart(
    start, telegram, history, held, monkeypatch
):
    monkeypatch.setattr(archives, "_WORTH_SHOWING", 0)
    monkeypatch.setattr(backlog, "_MOST_ROWS", 1)
    permits, bot = held(VectorIndexer, "embed_next"), start()

    def status():
        return [shown for shown in telegram.shown if "by meaning" in shown.text]

    telegram.say(document=history)
    telegram.wait(lambda: any("added 10 messages" in shown.text for shown in telegram.shown))
    permits.release(2)
    (progress,) = telegram.wait(lambda: bot.home.recall.health().embedded == 2 and status())
    assert "searchable by keyword" in progress.text

    telegram.press(progress, "Pause")
    telegram.wait(lambda: progress.buttons == ["Go on"])
    telegram.press(progress, "Go on")
    telegram.wait(lambda: progress.buttons == ["Pause"])
    telegram.press(progress, "Pause")
    telegram.wait(lambda: progress.buttons == ["Go on"])
    permits.release(10_000)
    bot.stop()
    assert bot.home.recall.health().embedded == 2
    bot.home.close()

    restarted = start()
    telegram.wait(lambda: progress.text == "Everything is now searchable by meaning.")
    assert (status(), progress.buttons) == ([progress], [])
    assert restarted.home.recall.health().embedded == DAYS
