"""A real disk that is full or read-only, damaged databases, and no network."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.marks import in_soak

pytestmark = pytest.mark.slow


@pytest.fixture
def disk(tmp_path, monkeypatch):
    """A small file system of the test's own, with the home on it."""
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if not shutil.which("mount") or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small file system takes root on Linux")
    monkeypatch.setenv("DORMOUSE_HOME", str(folder / "home"))
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def texts(dormouse):
    return [fact["text"] for fact in dormouse("facts", "--json").json]


@pytest.mark.parametrize("free_kb", [48, *in_soak(0, 36, 64, 96)])
def test_a_full_disk_gets_one_line_and_loses_nothing(dormouse, disk, chat, hosted, free_kb):
    dormouse("remember", "I play the cello")
    spoil(disk, "full", free_kb)
    commands = [["remember", "I keep bees"], ["import", chat], ["dream", "--force"], ["chat"]]
    runs = [dormouse(*command, stdin="is my cello insured?\n") for command in commands]
    assert any(run.code for run in runs)
    for run in runs:
        assert run.code == 0 or "space" in run.err.splitlines()[-1]

    (disk / "filler").unlink()
    assert [dormouse(*command).code for command in commands] == [0, 0, 0, 0]
    for fact in ("I play the cello", "I keep bees", "I am allergic to kiwi"):
        assert texts(dormouse).count(fact) == 1


def test_a_read_only_home_gets_one_line(dormouse, disk):
    dormouse("remember", "I play the cello")
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    run = dormouse("remember", "I keep bees")
    (line,) = run.err.splitlines()
    assert (run.code, "writable" in line) == (1, True)
    subprocess.run(["mount", "-o", "remount,rw", disk], check=True)
    assert texts(dormouse) == ["I play the cello"]


@pytest.mark.parametrize("name", ["index.sqlite", "state.sqlite"])
@pytest.mark.parametrize("start", [0, 4096, 20_000])
def test_a_damaged_database_costs_no_memory(dormouse, settings, chat, name, start):
    dormouse("import", chat)
    dormouse("dream")
    before = texts(dormouse)
    file = settings.data_dir / name
    data = file.read_bytes()
    file.write_bytes(data[:start] + b"\xa5" * (len(data) - start))
    run = dormouse("recall", "what am I allergic to? where does Anouk live?")
    assert (run.code, "Ghent" in run.out, "damaged" in run.err) == (0, True, True)
    dormouse("dream", "--force")
    assert texts(dormouse) == before


@pytest.fixture
def offline():
    """Runs a command in a new process, since a download's address is read on import."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        variables = {**os.environ, "HF_ENDPOINT": f"http://127.0.0.1:{unused.getsockname()[1]}"}
        variables["DORMOUSE_SPACY_MODEL"] = "blank"

        def run(*command, stdin="", **more):
            arguments = [sys.executable, "-m", "dormouse", *command]
            return subprocess.run(
                arguments, input=stdin, env=variables | more, capture_output=True, text=True
            )

        yield run


@pytest.mark.soak
def test_with_no_network_a_first_recall_goes_by_keyword(offline, write, tmp_path):
    write("a.md", "- Anouk lives in Ghent\n")
    run = offline("recall", "where is Anouk?", HF_HUB_CACHE=str(tmp_path / "nothing-downloaded"))
    assert ("Ghent" in run.stdout, "keyword" in run.stderr) == (True, True)


@pytest.mark.soak
def test_with_no_network_all_goes_on_with_what_was_downloaded(offline, chat, tmp_path):
    first_start = {"HF_HUB_CACHE": str(tmp_path / "nothing-downloaded")}
    assert "keyword" in offline("import", chat, **first_start).stderr
    assert "Ghent" in offline("recall", "where is Anouk?", **first_start).stdout
    chatting = offline("chat", stdin="hello\n", **first_start)
    assert (chatting.returncode, "Traceback" in chatting.stderr) == (1, False)
    assert "download" in chatting.stderr

    subprocess.run([sys.executable, "-m", "dormouse", "import", chat], check=True)
    assert "kiwi" in offline("recall", "which fruit makes me ill?").stdout


def spoil(disk, trouble, free_kb=0):
    if trouble == "read-only":
        subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
        return
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as stream:
        stream.write(bytes(5 * 2**20))
    os.truncate(disk / "filler", (disk / "filler").stat().st_size - free_kb * 1024)


@pytest.mark.parametrize(("trouble", "free_kb"), [("full", 0), ("full", 36), ("read-only", 0)])
def test_no_command_that_only_reads_fails(
    dormouse, disk, hosted, tmp_path, monkeypatch, trouble, free_kb
):
    dormouse("remember", "I play the cello")
    dormouse("chat", stdin="what do I play?\n")
    calendar = tmp_path / "a.ics"
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    monkeypatch.setenv("DORMOUSE_CALENDARS", str(calendar))
    spoil(disk, trouble, free_kb)
    bare = "agenda brief facts history me pending reminders rules stats status todo usage why"
    commands = [[name] for name in bare.split()]
    commands += [["recall", "cello"], ["search", "cello"], ["agent", "recall", "cello"]]
    commands += [["forget", "cello", "--dry-run"]]
    runs = {" ".join(command): dormouse(*command) for command in commands}
    assert {command: run.err for command, run in runs.items() if run.code} == {}
    assert "Noted." in dormouse("chat", stdin="is my cello insured?\n").out


@pytest.mark.parametrize("trouble", ["full", "read-only"])
def test_a_disk_that_cannot_be_written_is_still_read_and_exported(
    dormouse, disk, tmp_path, trouble
):
    dormouse("remember", "I play the cello")
    spoil(disk, trouble)
    assert texts(dormouse) == ["I play the cello"]
    assert "cello" in dormouse("search", "cello").out
    assert dormouse("export", tmp_path / "out.zip").code == 0
    rescued = ("--home", tmp_path / "rescued")
    dormouse(*rescued, "import", tmp_path / "out.zip")
    assert "cello" in dormouse(*rescued, "history").out
