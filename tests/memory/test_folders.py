"""A folder that is synced, damaged, renamed or locked."""

import os
import shutil
from contextlib import closing

import pytest

from dormouse.errors import StorageError
from dormouse.memory import MemoryStore, changes, layout
from dormouse.memory.files import lock
from dormouse.state import State


def texts(memory):
    return [fact.text for fact in memory.notes.facts()]


@pytest.mark.parametrize(
    "name",
    [
        "ada 2",
        "ada (1)",
        "ada-LAPTOP",
        "ada-DESKTOP-4F2K",
        "ada (Jo's conflicted copy 2026-03-01)",
        "ada.sync-conflict-20260301-101500-ABCDEFG",
    ],
)
def test_a_conflict_copy_is_named_and_never_written(memory, adding, apply, clock, name):
    apply(adding(layout.person("Ada"), "Ada rows"))
    copy = shutil.copy(memory.tree.root / "profile/ada.md", memory.tree.root / f"profile/{name}.md")
    assert [note.path for note in memory.notes.named("Ada")] == ["profile/ada.md"]
    assert texts(memory) == ["Ada rows"]
    assert [name in problem for problem in memory.problems()] == [True]
    place = layout.Place(f"profile/{name}.md", "Ada", layout.PERSON)
    assert memory.apply([adding(place, "Ada sings")], "dream", clock()).refused
    assert "sings" not in copy.read_text()


def test_a_numbered_note_of_its_own_is_no_copy(memory, write):
    write("lesson.md", "# Lesson\n- Scales\n")
    write("lesson 2.md", "# Lesson\n- Chords\n")
    write("profile/ann.md", "# Ann\n- Rows\n")
    write("profile/ann-Marie.md", "# Ann-Marie\n- Sings\n")
    assert (len(texts(memory)), memory.problems()) == (4, [])


def test_both_sides_of_a_merge_conflict_wait_and_the_note_is_not_written(
    memory, write, adding, clock
):
    text = "- Rows\n<<<<<<< HEAD\n- In Oban\n=======\n- In Perth\n>>>>>>> main\n- Sings\n"
    file = write("ada.md", text)
    (note,) = memory.notes.all()
    assert [f.status for f in note.facts] == ["current", "pending", "pending", "current"]
    assert (note.prose, "ada.md" in memory.problems()[0]) == ([], True)
    assert memory.apply([adding(note.place, "Ada skis")], "dream", clock()).refused
    assert file.read_text() == text


def test_both_sides_of_a_conflict_in_the_journal_are_messages(memory, say, write):
    first, second = say("one"), say("two")
    title, ours, theirs, _ = memory.tree.read(first.path).split("\n\n")
    write(first.path, f"{title}\n\n<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> main\n\n")
    day = memory.journal.day(first.day)
    assert (day.messages, day.loose) == ([first, second], ())


@pytest.mark.parametrize(
    ("damage", "kept"),
    [
        (lambda data: bytes(len(data)), []),
        (lambda data: data + bytes(4096), ["café"]),
        (lambda data: data.replace(b"caf", b"ca\0f"), ["café"]),
        (lambda data: data + "é".encode()[:1], ["café"]),
    ],
)
def test_a_damaged_day_is_set_aside_and_no_message_is_lost(memory, say, write, damage, kept):
    path = say("café").path
    damaged = damage(memory.tree.read_bytes(path))
    write(path, damaged)
    assert path in memory.problems()[0]
    say("next")
    assert [message.text for message in memory.journal.messages()] == [*kept, "next"]
    assert list(map(memory.tree.read_bytes, memory.tree.damaged_files())) == [damaged]
    assert path in memory.problems()[0]


@pytest.mark.parametrize("name", ["format", "forgotten", "filed", "dreamt/days"])
def test_zeroed_metadata_stops_nothing(settings, state, write, adding, clock, name):
    write(f".dormouse/{name}", bytes(64))
    memory = MemoryStore(settings.memory_dir, state)
    change = adding(layout.owner(), "I row")
    assert memory.apply([change], "dream", clock(), dreamt=memory.journal.undreamt()).applied


def test_symlinks_and_files_left_in_icloud_are_named(memory, write, tmp_path):
    write("notes/.ada.md.icloud", b"")
    for name in ("profile", "episodic"):
        (memory.tree.root / name).symlink_to(tmp_path)
    named = sorted(problem.split()[0] for problem in memory.problems())
    assert named == ["episodic", "notes/ada.md", "profile"]


@pytest.mark.parametrize("new_path", ["profile/ada-king.md", "people/old/ada.md"])
def test_changes_are_undone_in_a_note_that_was_renamed(memory, adding, apply, new_path):
    first = apply(adding(layout.person("Ada"), "Ada lives in Oban"))
    before = memory.tree.read(first.path)
    moving = adding(layout.person("Ada"), "Ada lives in Perth")
    second = apply(changes.supersede(memory.notes.facts(), moving))
    third = apply(changes.set_field(memory.notes.all()[0], "pinned", True))
    os.renames(memory.tree.root / first.path, memory.tree.root / new_path)
    memory.undo([second.id, third.id])
    assert [(note.path, note.text) for note in memory.notes.all()] == [(new_path, before)]


def test_nothing_is_written_where_a_missing_drive_was(memory, say, tmp_path):
    say("one")
    memory.tree.root.rename(tmp_path / "unplugged")
    memory.tree.root.mkdir()
    with pytest.raises(StorageError, match="Reconnect"):
        say("two")
    assert "gone or empty" in memory.problems()[0]
    (tmp_path / "unplugged").replace(memory.tree.root)
    say("two")
    assert [message.text for message in memory.journal.messages()] == ["one", "two"]


def test_a_deleted_state_is_reported(tmp_path):
    path = tmp_path / "data" / "state.sqlite"
    with closing(State(path)) as state:
        assert state.notices.untold() == []
    shutil.rmtree(path.parent)
    with closing(State(path)) as state:
        assert "reminders" in state.notices.untold()[0].text


def test_a_held_lock_names_its_holder_and_reads_go_on(memory, settings, state, say, monkeypatch):
    message = say("one")
    monkeypatch.setattr(lock, "TIMEOUT", 0.05)
    with memory.tree.lock():
        other = MemoryStore(settings.memory_dir, state)
        assert list(other.journal.messages()) == [message]
        with pytest.raises(StorageError, match=f"process {os.getpid()}"):
            other.tree.write("a.md", b"")


def test_the_owner_is_told_of_a_conflict_copy_once(memory, state, write):
    for name in ("ada", "ada 2"):
        write(f"profile/{name}.md", "- Rows\n")
    memory.announce_problems()
    (notice,) = state.notices.untold()
    assert "ada 2.md" in notice.text
    state.notices.told(notice)
    memory.announce_problems()
    assert state.notices.untold() == []
