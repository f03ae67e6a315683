import threading
from zipfile import ZipFile

import pytest

from dormouse.chat import unattended
from dormouse.routines import runs
from tests.fakes.provider import Step

MONDAY, FRIDAY = "2026-03-02T09:00", "2026-03-06T17:00"


@pytest.fixture
def routine(dormouse, provider, monkeypatch):
    prices = {"DORMOUSE_PRICE_IN": "3", "DORMOUSE_PRICE_OUT": "15", "DORMOUSE_SPACY_MODEL": "blank"}
    for name, value in (provider.environment() | prices).items():
        monkeypatch.setenv(name, value)
    return lambda *arguments, now=MONDAY: dormouse("routine", *arguments, "--now", now, "--json")


@pytest.fixture
def id(routine):
    return routine("add", "every friday at 17:00", "sum up my week").json["id"]


def test_one_is_listed_paused_resumed_and_removed(routine, id):
    listed = {"id": id, "text": "sum up my week", "next": f"{FRIDAY}:00+01:00", "paused": False}
    assert routine("list").json == [listed]
    assert routine("pause", id).json == [listed | {"next": None, "paused": True}]
    assert routine("run", now=FRIDAY).json == []
    resumed = routine("resume", id, now="2026-03-10T09:00").json
    assert resumed == [listed | {"next": "2026-03-13T17:00:00+01:00"}]
    assert routine("remove", id).json == []
    assert "There is no routine" in routine("run", id).err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("now and then", "sum up"), "could not follow"),
        (("every day at 9", " "), "what the routine should do"),
        (("every friday at 17:00", "sum up my week"), "already"),
        (("every hour", "watch", "--watch", "the shop"), "one address"),
        (("every hour", "watch", "--watch", "example.org"), "turned off"),
    ],
)
def test_what_cannot_be_a_routine_is_refused(routine, id, arguments, cause):
    refused = routine("add", *arguments)
    assert (refused.code, cause in refused.err) == (1, True)
    assert len(routine("list").json) == 1


@pytest.mark.slow
def test_run_prints_what_is_due_once(routine, id, provider):
    provider.say("A quiet week.", usage=(1000, 100))
    expected = [{"id": id, "report": "A quiet week.", "cost_usd": 0.0045}]
    assert routine("run", now=FRIDAY).json == expected
    assert routine("run", now=FRIDAY).json == []

    provider.call("nothing_to_report")
    assert routine("run", id, now=FRIDAY).json[0]["report"] is None
    provider.fail(402)
    failed = routine("run", id, now=FRIDAY)
    assert (failed.code, failed.err.count("out of credit")) == (1, 1)


@pytest.mark.slow
def test_a_receipt_is_one_line_of_a_piped_chat(routine, dormouse, provider):
    provider.call("add_routine", when="every hour", text="sum up")
    (line,) = dormouse("chat", stdin="sum up evry hour\n").out.splitlines()
    assert "a month" in line


@pytest.mark.slow
def test_a_run_in_progress_is_not_started_again(routine, id, routines, provider, clock):
    started, release = threading.Event(), threading.Event()
    provider.queue(lambda _: started.set() or Step("A quiet week.", hold=release))
    clock.advance(days=4, hours=8)
    other = threading.Thread(target=routines.tick)
    other.start()
    assert started.wait(60)
    assert routine("run", now=FRIDAY).json == []
    release.set()
    other.join()
    assert (routine("run", now=FRIDAY).json, len(provider.requests)) == ([], 1)


@pytest.mark.slow
def test_a_report_that_was_paid_for_is_printed_after_a_kill(routine, id, routines, provider, clock):
    clock.advance(days=4, hours=8)
    runs.claim(routines.home, routines.get(id), 0.3)  # what a kill in mid-request leaves
    cost = unattended.run(routines.home, routines.get(id)).cost_usd

    assert routine("run", now=FRIDAY).json == [{"id": id, "report": "Noted.", "cost_usd": cost}]
    assert (len(provider.requests), runs.spent_usd(routines.home)) == (1, cost)


@pytest.mark.slow
def test_an_export_restores_it_with_its_schedule(routine, dormouse, tmp_path):
    routine("add", "every other friday at 17:00", "sum up")
    routine("run", now=FRIDAY)
    assert dormouse("export", file := tmp_path / "all.zip").code == 0
    assert any("memory/routines/" in name for name in ZipFile(file).namelist())

    other = ("--home", tmp_path / "other")
    assert dormouse(*other, "import", file).code == 0
    restored = dormouse(*other, "routine", "list", "--now", FRIDAY, "--json").json
    assert restored == routine("list", now=FRIDAY).json
    assert restored[0]["next"].startswith("2026-03-20")
