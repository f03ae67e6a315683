"""When dreams run, and what a crash does to them."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from dormouse.notes import dreams
from tests.fakes.provider import Step


def at(life, local):
    life.clock.now = datetime.fromisoformat(local).replace(tzinfo=ZoneInfo("Europe/Berlin"))
    return dreams.dream_if_due(life.home)


def test_a_dream_is_due_in_the_window_once_there_are_five_sessions(life):
    life.sessions(4)
    assert "there had been 4" in at(life, "2026-03-03T02:00").reason
    life.clock.advance(hours=8)
    life.sessions(1)
    assert not at(life, "2026-03-03T15:00").ran
    assert not at(life, "2026-03-04T01:59").ran
    assert at(life, "2026-03-04T02:00").ran


def test_a_missed_night_is_made_up_at_the_first_chance(life):
    life.sessions(5)
    assert at(life, "2026-03-03T09:30").ran
    life.sessions(5)
    assert at(life, "2026-03-04T09:10").ran


@pytest.mark.slow
@pytest.mark.parametrize("first", ["2026-03-26", "2026-10-22"])
def test_dreams_neither_drift_nor_skip_a_night_across_a_clock_change(life, first):
    life.clock.now = datetime.fromisoformat(f"{first}T10:07").replace(tzinfo=UTC)
    started = []
    for _ in range(6):
        noon = life.clock.now
        life.sessions(5)
        while life.clock.now < noon + timedelta(hours=23, minutes=30):
            life.clock.advance(minutes=20)
            if dreams.dream_if_due(life.home).ran:
                started.append(life.home.now())
        life.clock.now = noon + timedelta(days=1)
    assert [(when.date() - started[0].date()).days for when in started] == list(range(6))
    assert all(time(2) <= when.time() < time(3, 30) for when in started)


def test_the_window_may_open_before_midnight(live):
    life = live(dream_model="none", dream_from=time(23), dream_until=time(1))
    life.sessions(5)
    assert not at(life, "2026-03-02T22:00").ran
    assert at(life, "2026-03-03T00:30").ran


def test_no_dream_starts_within_23_hours_unless_forced(life):
    assert life.dream().ran
    life.clock.advance(hours=22, minutes=59)
    resting = dreams.dream(life.home)
    assert (resting.ran, resting.resting) == (False, True)
    assert dreams.dream(life.home, force=True).ran


def test_a_preview_neither_needs_a_rest_nor_starts_one(life):
    assert dreams.preview(life.home).ran
    assert dreams.dream(life.home).ran
    assert dreams.preview(life.home).ran


def test_a_clock_that_was_once_years_ahead_does_not_stop_dreams(life):
    life.clock.advance(days=4000)
    life.dream()
    life.clock.advance(days=-4001)
    life.sessions(5)
    assert at(life, "2026-03-03T03:00").ran


def test_twenty_restarts_at_three_give_one_dream(life, live):
    life.sessions(5)
    restarts = [at(live(dream_model="none"), f"2026-03-03T03:{n:02}") for n in range(20)]
    assert [outcome.ran for outcome in restarts] == [True] + [False] * 19


def test_a_lost_database_does_not_lift_the_rest_of_a_paid_dream(live, model_settings, settings):
    first = live(**model_settings)
    first.dream()
    first.home.close()
    (settings.data_dir / "state.sqlite").write_bytes(b"garbage" * 1000)
    assert dreams.dream(live(**model_settings).home).resting


@pytest.mark.slow
def test_a_killed_dream_keeps_whole_batches_and_its_spend_and_blocks_nothing(
    live, model_settings, provider
):
    life = live(**model_settings)
    life.say("I live in Pau", "rain. " * 1000)
    life.clock.advance(hours=1)
    life.say("wind. " * 1000, "I love ska")

    def kill(_):
        os.kill(process.pid, signal.SIGKILL)
        return Step(data={"facts": []})

    provider.queue(Step(data={"facts": []}), kill)
    variables = {f"DORMOUSE_{key.upper()}": str(value) for key, value in model_settings.items()}
    command = [
        "-c",
        "from dormouse.cli import main; main()",
        "dream",
        "--now",
        str(life.home.now()),
    ]
    process = subprocess.Popen([sys.executable, *command], env=os.environ | variables)
    assert process.wait(120) == -signal.SIGKILL
    assert (life.texts(), len(life.waiting())) == (["I live in Pau"], 2)

    spent = life.home.ledger.statement().spent_usd
    assert "cap" in dreams.dream(live(**model_settings, dream_cap_usd=spent).home).reason
    outcome = dreams.dream(life.home, force=True)
    assert outcome.ran
    assert life.texts() == ["I live in Pau", "I love ska"]
