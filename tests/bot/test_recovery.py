"""Parts that fail or are rate-limited carry on by themselves."""

import threading
from dataclasses import replace

import pytest

from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.inbound.poller import Poller
from dormouse.bot.inbound.worker import Worker
from dormouse.bot.outbound import client
from dormouse.bot.parts import Intervals
from dormouse.errors import StorageError
from tests.bot.harness import FAST
from tests.fakes.telegram import PROGRESS_LIMITS

pytestmark = pytest.mark.slow


def drafts(telegram):
    return [call.params["text"] for call in telegram.called("sendMessageDraft") if call.result]


def test_progress_never_passes_telegrams_limits(monkeypatch):
    limit, made = client.RateLimit(), []
    for tick in range(2000):
        monkeypatch.setattr(client, "monotonic", lambda tick=tick: tick / 20)
        made += [tick / 20] * limit.take()
    for calls, seconds in PROGRESS_LIMITS:
        assert all(b - a > seconds for a, b in zip(made, made[calls:], strict=False))
    assert len(made) > 100


def test_a_fast_stream_is_not_refused_for_flooding(start, telegram, provider):
    bot = start(replace(FAST, draft=0.01))
    provider.say("word " * 60, delay=0.02)
    telegram.ask("go on")
    bot.settled(telegram)
    assert drafts(telegram)
    assert telegram.flooded == 0


def test_streaming_resumes_after_a_429_and_a_stalled_draft_is_kept_alive(start, telegram, provider):
    start(replace(FAST, draft_refresh=0.1))
    telegram.fail("sendMessageDraft", 429)
    hold = threading.Event()
    provider.say("Bring both", hold=hold)
    telegram.say("what do I bring?")
    telegram.wait(lambda: len(drafts(telegram)) >= 2)
    hold.set()

    refused, resumed, *_ = telegram.called("sendMessageDraft")
    assert resumed.time - refused.time >= 1
    assert telegram.reply().text == "Bring both"


def test_a_slow_command_backs_off_while_storage_fails(start, telegram, monkeypatch):
    waits = []

    def full(*_):
        raise StorageError("No space left on device. Free some.")

    with monkeypatch.context() as broken:
        broken.setattr(Intervals, "backoff", lambda _, failures: waits.append(failures) or 0.01)
        broken.setattr(Inbox, "count_attempt", full)
        start()
        assert "No space left" in telegram.ask("/status").text
        telegram.wait(lambda: len(waits) >= 4)

    assert waits[:4] == [1, 2, 3, 4]
    assert "Model" in telegram.reply().text


@pytest.mark.parametrize(("part", "step"), [(Poller, "_poll"), (Worker, "_step")])
def test_a_part_that_crashes_is_reported_restarted_and_cleared(
    start, telegram, monkeypatch, part, step
):
    original, healed = getattr(part, step), threading.Event()

    async def crashing(self):
        if not healed.is_set():
            raise ZeroDivisionError
        await original(self)

    monkeypatch.setattr(part, step, crashing)
    bot = start(replace(FAST, slow_jobs=1))
    assert "is being restarted" in telegram.reply().text
    healed.set()

    assert telegram.ask("still there?").text == "Noted."
    telegram.wait(lambda: not bot.home.state.notices.standing())
