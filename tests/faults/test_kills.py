"""A kill at every write step of each operation that writes."""

import multiprocessing
import os
import shutil
import signal
import zipfile
from pathlib import Path

import pytest

from tests.faults import killing

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not hasattr(os, "fork"), reason="the runs are forked"),
]

ANOUK = "memory/profile/anouk.md"
NOW = ("--now", "2026-01-09T12:00+01:00")


@pytest.fixture(autouse=True)
def _keywords_only(monkeypatch, tmp_path):
    """A model loaded in each of a hundred runs would take minutes, and it writes no memory."""
    (tmp_path / "no-embedder").mkdir()
    monkeypatch.setenv("DORMOUSE_EMBEDDER", str(tmp_path / "no-embedder"))
    monkeypatch.setenv("DORMOUSE_SPACY_MODEL", "blank")
    monkeypatch.setenv("DORMOUSE_ENTAILMENT_MODEL", "none")


@pytest.fixture(params=[4, pytest.param(1, marks=pytest.mark.soak)], ids=["sampled", "every"])
def killed(request, dormouse, settings, tmp_path):
    """A way to run commands in each home that a killed command left, and in the finished one."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(killing.PRELOADED)

    def homes(*command, stdin="", prepare=lambda: None, stride=request.param):
        dormouse("status")
        prepare()
        interrupted = []
        while True:
            step = 1 + stride * len(interrupted)
            copy = shutil.copytree(settings.home, tmp_path / f"run-{step}")
            arguments = ["--home", str(copy), *(str(part).format(home=copy) for part in command)]
            run = processes.Process(
                target=killing.run, args=(step, {**os.environ}, stdin, arguments)
            )
            run.start()
            run.join()
            if run.exitcode != -signal.SIGKILL:
                assert run.exitcode == 0 and interrupted
                return interrupted, Left(dormouse, copy)
            interrupted.append(Left(dormouse, copy))

    return homes


class Left:
    def __init__(self, dormouse, home):
        self.home = home
        self.run = lambda *command, **more: dormouse("--home", home, *command, **more)

    def facts(self):
        return self.run("facts", "--json").json

    def journal(self):
        return "".join(day.read_text() for day in sorted(self.home.glob("memory/episodic/*.md")))

    def holds(self, word):
        files = (file for file in self.home.rglob("*") if file.is_file())
        return [f for f in files if word in f.name or word.encode() in content(f).lower()]


def content(file):
    if file.suffix != ".zip":
        return file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        return b"".join(name.encode() + archive.read(name) for name in archive.namelist())


@pytest.mark.slow
def test_a_killed_turn_keeps_what_it_journalled_and_the_next_one_works(killed, hosted):
    interrupted, finished = killed("chat", *NOW, stdin="my locker is number 14\n")
    assert "> Noted." in finished.journal()
    assert all("locker" in left.journal() for left in interrupted[1:])
    for left in interrupted:
        kept = "locker" in left.journal()
        assert left.run("chat", stdin="which is my locker?\n").out == "Noted.\n"
        assert ("number 14" in hosted.requests[-1].text) == kept


@pytest.mark.slow
def test_a_killed_import_resumes(killed, chat):
    interrupted, finished = killed("import", chat)
    for left in interrupted:
        assert left.run("import", chat).code == 0
        assert left.journal() == finished.journal()
        assert "kiwi" in left.run("recall", "am I allergic to anything?").out


def test_a_hand_edit_wins_over_a_commit_that_was_cut_short(dormouse, settings, chat, monkeypatch):
    def dying(file, target, replace=Path.replace):
        if target == settings.home / ANOUK:
            raise KeyboardInterrupt
        return replace(file, target)

    dormouse("import", chat)
    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", dying)
        assert dormouse("dream", *NOW).code
    (settings.home / ANOUK).write_text("- Anouk keeps bees\n")
    assert "kept your version" in dormouse("dream", "--force", *NOW).err
    about = " ".join(f["text"] for f in dormouse("facts", "--json").json if f["path"] in ANOUK)
    assert "keeps bees" in about
    assert "Ghent" in about


@pytest.mark.slow
def test_a_killed_dream_leaves_all_or_none_and_the_next_finishes(killed, dormouse, chat):
    dormouse("import", chat)
    interrupted, finished = killed("dream", *NOW)
    assert len(finished.facts()) >= 4
    for left in interrupted:
        assert left.facts() in ([], finished.facts())
        assert left.run("dream", "--force", *NOW).code == 0
        assert left.facts() == finished.facts()
        assert "Anouk" in (left.home / "memory/MEMORY.md").read_text()


@pytest.mark.slow
def test_a_killed_undo_takes_back_all_or_none(killed, dormouse, chat):
    dormouse("import", chat)
    ids = [change["id"] for change in dormouse("dream", "--json", *NOW).json["changes"]]
    before = dormouse("facts", "--json").json
    interrupted, _ = killed("undo", *ids)
    for left in interrupted:
        assert left.facts() in (before, [])
        assert left.run("undo", *ids).code == 0
        assert left.facts() == []


@pytest.mark.slow
def test_a_killed_forget_is_either_not_begun_or_finished_by_the_next_start(killed, dormouse, chat):
    dormouse("import", chat)
    dormouse("dream", *NOW)
    before = dormouse("facts", "--json").json
    interrupted, finished = killed("forget", "Anouk", "--yes")
    for left in interrupted:
        if left.facts() == before:
            assert left.run("forget", "Anouk", "--yes").code == 0
        assert left.facts() == finished.facts()
        assert left.holds("anouk") == []
        assert any(file.suffix == ".zip" for file in left.holds("kiwi"))


@pytest.mark.slow
def test_a_killed_export_leaves_no_file_or_a_whole_one(killed, dormouse):
    dormouse("remember", "I keep bees")
    interrupted, finished = killed("export", "{home}/all.zip", stride=1)
    assert b"bees" in content(finished.home / "all.zip")
    for left in interrupted:
        assert all(b"bees" in content(file) for file in left.home.rglob("all.zip"))


@pytest.mark.slow
def test_a_killed_upgrade_from_format_1_keeps_every_status(killed, write):
    def make_old():
        write(".dormouse/format", "1\n")
        for name in "abc":
            write(f"{name}.md", f"- Now {name}\n## History\n- Once {name}\n")

    interrupted, finished = killed("facts", prepare=make_old)
    assert [fact["status"] for fact in finished.facts()] == ["current", "superseded"] * 3
    for left in interrupted:
        assert left.facts() == finished.facts()
        assert (left.home / "memory/.dormouse/format").read_text() == "3\n"
