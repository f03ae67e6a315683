"""A kill at every write step of each operation that writes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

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


@pytest.fixture
def killed(dormouse, settings, tmp_path):
    """A way to run commands in each home that a killed command left, and in the finished one."""

    def homes(*command, stdin="", prepare=lambda: None):
        dormouse("status")
        prepare()
        out = tmp_path / "runs"
        script = Path(__file__).with_name("killing.py")
        arguments = [sys.executable, script, settings.home, out, stdin, *command]
        done = subprocess.run(arguments, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        *interrupted, finished = (Left(dormouse, home) for home in sorted(out.iterdir()))
        assert len(interrupted) >= 3
        return interrupted, finished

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
        return [f for f in files if word in f.name or word.encode() in f.read_bytes().lower()]


def test_a_killed_turn_keeps_what_it_journalled_and_the_next_one_works(killed, hosted):
    interrupted, finished = killed("chat", *NOW, stdin="my locker is number 14\n")
    assert "> Noted." in finished.journal()
    assert all("locker" in left.journal() for left in interrupted[1:])
    for left in interrupted:
        kept = "locker" in left.journal()
        assert left.run("chat", stdin="which is my locker?\n").out == "Noted.\n"
        assert ("number 14" in hosted.requests[-1].text) == kept


def test_a_killed_import_resumes(killed, chat):
    interrupted, finished = killed("import", chat)
    for left in interrupted:
        assert left.run("import", chat).code == 0
        assert left.journal() == finished.journal()
        assert "kiwi" in left.run("recall", "am I allergic to anything?").out


def check_that_a_hand_edit_wins(left):
    (left.home / ANOUK).parent.mkdir(exist_ok=True)
    (left.home / ANOUK).write_text("- Anouk keeps bees\n")
    assert "kept your version" in left.run("dream", "--force", *NOW).err
    about = " ".join(fact["text"] for fact in left.facts() if fact["path"] in ANOUK)
    assert "keeps bees" in about
    assert "Ghent" in about


def test_a_killed_dream_leaves_all_or_none_and_the_next_finishes(killed, dormouse, chat):
    dormouse("import", chat)
    interrupted, finished = killed("dream", *NOW)
    assert len(finished.facts()) >= 4
    # At the last step before a note is written, its content is committed and waits to be copied.
    unwritten = [left.home for left in interrupted if not (left.home / ANOUK).exists()][-1]
    edited = shutil.copytree(unwritten, unwritten.with_suffix(".edited"))
    check_that_a_hand_edit_wins(Left(dormouse, edited))
    for left in interrupted:
        assert left.facts() in ([], finished.facts())
        assert left.run("dream", "--force", *NOW).code == 0
        assert left.facts() == finished.facts()
        assert "Anouk" in (left.home / "memory/MEMORY.md").read_text()


def test_a_killed_undo_takes_back_all_or_none(killed, dormouse, chat):
    dormouse("import", chat)
    ids = [change["id"] for change in dormouse("dream", "--json", *NOW).json["changes"]]
    before = dormouse("facts", "--json").json
    interrupted, _ = killed("undo", *ids)
    for left in interrupted:
        assert left.facts() in (before, [])
        assert left.run("undo", *ids).code == 0
        assert left.facts() == []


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


def test_a_killed_upgrade_from_format_1_keeps_every_status(killed, write):
    def make_old():
        write(".dormouse/format", "1\n")
        for name in "abc":
            write(f"{name}.md", f"- Now {name}\n## History\n- Once {name}\n")

    interrupted, finished = killed("facts", prepare=make_old)
    assert [fact["status"] for fact in finished.facts()] == ["current", "superseded"] * 3
    for left in interrupted:
        assert left.facts() == finished.facts()
        assert (left.home / "memory/.dormouse/format").read_text() == "2\n"
