import json
import os
import shutil
import threading
import zipfile
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from dormouse import settings as configuration
from dormouse.agenda import reminders
from dormouse.archive import exports
from dormouse.errors import RefusedError, StorageError, UnreadableError
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import facts
from dormouse.notes.messages import hear
from dormouse.transfer.imports import import_path

pytestmark = pytest.mark.slow

KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture
def lived_in(open_home):
    home = open_home(owner_name="Inès", openai_api_key=KEY, dream_model="none")
    facts.remember(home, "I keep two beehives")
    facts.remember(home, "Ada plays the oboe", about="Ada")
    hear(home, "The smoker is in the shed")
    reminders.add(home, "every Friday at 9 to feed the bees")
    home.memory.tree.write("semantic/note/old.md", "- Café\r\n".encode("utf-16"))
    (home.settings.memory_dir / ".private").mkdir()
    (home.settings.memory_dir / ".private/diary.md").write_text("Unsaid")
    return home


@pytest.fixture
def other(tmp_path, clock):
    home = Home(configuration.load(tmp_path / "other"), clock)
    yield home
    home.close()


def files(home):
    root = home.settings.memory_dir
    found = (path for path in root.rglob("*") if path.is_file())
    return {str(path.relative_to(root)): path.read_bytes() for path in found}


@pytest.mark.parametrize("name", ["all.zip", "all.json", "unpacked"])
def test_an_empty_home_is_restored_whole(lived_in, other, tmp_path, name):
    path = lived_in.export(tmp_path / name, private=True).path
    if name == "unpacked":
        shutil.unpack_archive(path, path := tmp_path / "folder", "zip")
    assert import_path(other, path, dry_run=True).reminders == 1
    assert set(files(other)) == {".dormouse/format"}
    import_path(other, path)
    assert files(other) == files(lived_in)
    assert other.memory.history.latest() == lived_in.memory.history.latest()
    assert reminders.upcoming(other) == reminders.upcoming(lived_in)
    assert other.settings.owner_name == "Inès"
    assert "nothing new" in import_path(other, path).lines()[0]
    other.memory.undo([other.memory.history.latest()[0].change.id])
    assert not any("oboe" in fact.text for fact in other.memory.notes.facts())


@pytest.mark.parametrize("order", [sorted, reversed])
def test_a_json_export_with_reordered_keys_is_restored(lived_in, other, tmp_path, order):
    path = lived_in.export(tmp_path / "all.json", private=True).path
    keys = json.loads(path.read_bytes())
    path.write_text(json.dumps({key: keys[key] for key in order(keys)}, indent=2))
    assert import_path(other, path, embed=False).format == "a Dormouse export"
    assert files(other) == files(lived_in)


def test_an_export_made_while_facts_arrive_is_of_one_moment(lived_in, open_home, other, tmp_path):
    bot, busy, stop = open_home(), threading.Event(), threading.Event()

    def keep_remembering():
        for number in count():
            facts.remember(bot, f"Hive {number} has a queen")
            busy.set()
            if stop.wait(0.01):
                return

    writer = threading.Thread(target=keep_remembering)
    writer.start()
    busy.wait(30)
    path = lived_in.export(tmp_path).path
    stop.set()
    writer.join()
    import_path(other, path)
    memory = other.memory
    recorded = {fact.id for record in memory.history.latest() for fact in record.change.new_facts}
    assert recorded == {fact.id for fact in memory.notes.facts() if fact.sources}
    assert all(memory.source(fact) for fact in memory.notes.facts() if fact.sources)


def test_a_restore_cut_short_at_any_write_is_finished_by_the_next(
    lived_in, clock, tmp_path, monkeypatch
):
    path, replace = lived_in.export(tmp_path, private=True).path, Path.replace
    for writes in range(len(files(lived_in)) - 1):
        left = iter(range(writes))

        def dying(file, target, left=left):
            if next(left, None) is None:
                raise KeyboardInterrupt
            return replace(file, target)

        with closing(Home(configuration.load(tmp_path / f"home-{writes}"), clock)) as home:
            with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
                patched.setattr(Path, "replace", dying)
                import_path(home, path)
            import_path(home, path)
            assert files(home) == files(lived_in)
            assert home.memory.history.latest() == lived_in.memory.history.latest()


def test_an_export_holds_no_key_and_nothing_private_unasked(lived_in, tmp_path):
    hear(lived_in, f"my key is {KEY}")
    path = lived_in.export(tmp_path).path
    with zipfile.ZipFile(path) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"smoker" in everything
    assert KEY.encode() not in everything and b"Unsaid" not in everything
    assert path.stat().st_mode & 0o077 == 0
    with pytest.raises(RefusedError, match="overwrite nothing"):
        lived_in.export(path)


def test_a_home_in_use_keeps_its_own_and_gains_the_rest(lived_in, other, tmp_path):
    facts.remember(other, "Ada has a lurcher", about="Ada")
    reminders.add(other, "tomorrow to walk the dog")
    before = files(other)["profile/ada.md"]
    import_path(other, lived_in.export(tmp_path).path)
    assert files(other)["profile/ada.md"] == before
    known = " ".join(fact.text for fact in other.memory.notes.facts())
    assert all(word in known for word in ("lurcher", "oboe", "beehives"))
    assert len(reminders.upcoming(other)) == 2
    assert any("smoker" in message.text for message in other.memory.journal.messages())


def test_an_older_export_brings_back_nothing_that_was_deleted(lived_in, tmp_path):
    path = lived_in.export(tmp_path).path
    lived_in.memory.tree.write("profile/ada.md", None)
    assert "profile/ada.md" in import_path(lived_in, path).lines()[-1]
    assert not any("oboe" in fact.text for fact in lived_in.memory.notes.facts())


@pytest.mark.parametrize("moved", [False, True])
def test_what_was_typed_and_then_deleted_stays_deleted(lived_in, other, tmp_path, write, moved):
    gone = ["soup.md", "scan.pdf", ".private/diary.md"]
    for name in (*gone, "week.md"):
        write(name, f"Of {name}.\n\n- Gym\n- Swim\n")
    path, before = lived_in.export(tmp_path, private=True).path, files(lived_in)
    import_path(home := other if moved else lived_in, path)
    for name in gone:
        (home.settings.memory_dir / name).unlink()
    home.memory.tree.write("week.md", b"Of week.md.\n\n- Gym\n")
    pruned = files(home)
    summary = import_path(home, path).lines()[-1]
    assert files(home) == pruned
    assert all(name in summary for name in (*gone, "week.md"))
    import_path(home, path, wanted=["all"])
    assert files(home) == before


def test_a_later_export_of_another_home_still_brings_its_typed_notes(
    lived_in, other, tmp_path, write
):
    import_path(other, lived_in.export(tmp_path / "first.zip").path)
    write("soup.md", "Lentils.\n")
    import_path(other, lived_in.export(tmp_path / "second.zip").path)
    assert files(other)["soup.md"] == b"Lentils.\n"


def test_a_restore_does_not_say_that_memory_is_gone(dormouse, lived_in, open_home, tmp_path):
    path = lived_in.export(tmp_path).path
    shutil.rmtree(lived_in.settings.memory_dir)
    assert open_home().backups.make_if_due() is None
    restored = dormouse("import", path)
    assert (restored.code, "gone or empty" in restored.err + dormouse("facts").err) == (0, False)


def test_a_deleted_note_or_line_comes_back_as_often_as_it_is_asked_for(lived_in, tmp_path):
    path, before = lived_in.export(tmp_path).path, files(lived_in)
    tree = lived_in.memory.tree
    (hives,) = (fact for fact in lived_in.memory.notes.facts() if "beehives" in fact.text)
    for _ in range(2):
        tree.write("profile/ada.md", None)
        tree.write(hives.path, before[hives.path].replace(hives.written.encode(), b""))
        import_path(lived_in, path, wanted=["Ada"])
        assert files(lived_in)["profile/ada.md"] == before["profile/ada.md"]
        assert lived_in.memory.notes.fact(hives.id) is None
        import_path(lived_in, path, wanted=["all"])
        assert files(lived_in)[hives.path] == before[hives.path]


def test_a_lost_memory_is_reported_and_restored_each_time(dormouse, lived_in, tmp_path):
    path, before = lived_in.export(tmp_path, private=True).path, files(lived_in)
    for _ in range(2):
        shutil.rmtree(lived_in.settings.memory_dir)
        assert "gone or empty" in dormouse("facts").err
        assert dormouse("remember", "I row").code == dormouse("export", tmp_path / "x").code == 1
        assert not lived_in.settings.memory_dir.exists()
        import_path(lived_in, path)
        assert files(lived_in) == before


def test_one_bad_or_huge_file_is_named_and_costs_nothing_else(lived_in, other, tmp_path, write):
    write("episodic/2026-01-01.md", bytes(500))
    write("zeroed.md", bytes(500))
    os.truncate(write("film.mp4", b""), 600 * 2**20)
    os.truncate(write("talk.wav", b""), 3 * 2**20)
    (lived_in.settings.memory_dir / "vault").symlink_to(tmp_path)
    exported = lived_in.export(tmp_path)
    restored = import_path(other, exported.path)
    for name in ("2026-01-01.md", "zeroed.md", "film.mp4", "vault"):
        assert name in str(exported.warnings) and name in str(restored.warnings)
    assert other.memory.notes.facts() == lived_in.memory.notes.facts()
    assert files(other)["talk.wav"] == bytes(3 * 2**20)


def test_a_note_that_a_crash_zeroed_is_restored(lived_in, tmp_path, write):
    path, before = lived_in.export(tmp_path).path, lived_in.memory.notes.facts()
    write("profile/ada.md", bytes(300))
    import_path(lived_in, path)
    assert lived_in.memory.notes.facts() == before


@pytest.mark.parametrize("name", ["all.zip", "all.json"])
def test_an_export_that_does_not_read_back_is_not_kept(lived_in, tmp_path, monkeypatch, name):
    def failing_disk(descriptor):
        os.pwrite(descriptor, b"rot" * 100, 400)

    monkeypatch.setattr(os, "fsync", failing_disk)
    with pytest.raises(StorageError, match="read back"):
        lived_in.export(tmp_path / name)
    assert [file.name for file in tmp_path.iterdir()] == ["home"]


def test_the_lock_is_free_while_an_export_is_packed(lived_in, open_home, tmp_path, monkeypatch):
    bot, write_zip = open_home(), exports.write_zip

    def chatting_meanwhile(*arguments):
        hear(bot, "still here")
        return write_zip(*arguments)

    monkeypatch.setattr(exports, "write_zip", chatting_meanwhile)
    assert lived_in.export(tmp_path).files


def test_a_restore_after_a_forget_brings_the_rest_without_the_words(lived_in, tmp_path, write):
    old = write("week.md", "- Gym\n- Xanthe owes me\n")
    path = lived_in.export(tmp_path).path
    old.unlink()
    forget.forget(lived_in, "xanthe")
    import_path(lived_in, path, wanted=["week"])
    assert old.read_text() == "- Gym\n"


def test_a_format_1_export_keeps_every_facts_status(other, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "old.zip", "w") as archive:
        archive.writestr("dormouse.json", '{"dormouse_export": 1}')
        archive.writestr("memory/.dormouse/format", "1\n")
        archive.writestr("memory/a.md", "- Rows\n## History\n- Skis\n")
    import_path(other, path)
    assert [fact.status for fact in other.memory.notes.facts()] == ["current", "superseded"]


@pytest.mark.parametrize("word", ["oboe", "café", "feed"])
def test_an_older_export_brings_back_nothing_that_was_forgotten(dormouse, lived_in, tmp_path, word):
    path = dormouse("export", tmp_path, "--json").json["path"]
    assert dormouse("forget", word, "--yes").code == 0
    assert dormouse("import", path).code == 0
    memory = lived_in.memory
    kept = [*memory.notes.all(), *memory.journal.messages(), *reminders.upcoming(lived_in)]
    assert not any(word in each.text.lower() for each in kept)


@pytest.mark.parametrize("name", ["all.zip", "all.json"])
def test_a_cut_off_export_restores_nothing(lived_in, other, tmp_path, name):
    path = lived_in.export(tmp_path / name).path
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(UnreadableError, match="damaged"):
        import_path(other, path)
    assert set(files(other)) == {".dormouse/format"}


@pytest.mark.parametrize(
    ("whole", "broken", "cause"),
    [
        ('"text": ', '"txt": ', "damaged"),
        ('"text": ', '"text": null, "was": ', "damaged"),
        ('"path": ', '"path": "", "was": ', "damaged"),
        ('"dormouse_export": 2', '"dormouse_export": null', "damaged"),
        ('"dormouse_export": 2', '"dormouse_export": 3', "newer Dormouse"),
    ],
)
def test_an_export_with_a_part_missing_is_refused_for_that_cause(
    dormouse, lived_in, other, tmp_path, whole, broken, cause
):
    file = tmp_path / "all.json"
    assert dormouse("export", file).code == 0
    file.write_bytes(broken.encode().join(file.read_bytes().rsplit(whole.encode(), 1)))
    with pytest.raises(UnreadableError, match=cause):
        import_path(other, file)
    assert other.memory.notes.facts() == []


def test_situations_pages_and_the_reminder_log_are_restored_and_forgotten(
    lived_in, other, tmp_path, traces_of
):
    lived_in.recall.note_situations(lived_in.memory.notes.facts()[0], ["visiting xanthe"])
    lived_in.memory.tree.write(
        "page.md", b"---\norigin: document\nurl: a.example/xanthe\n---\nHi\n"
    )
    with lived_in.state.transaction() as db:
        db.execute("INSERT INTO reminder_log VALUES (1, '2026-02-27T08:00:00+00:00', NULL)")
    path = lived_in.export(tmp_path).path
    for _ in range(2):
        import_path(other, path)
    for table in ("situations", "reminder_log"):
        rows = [list(map(tuple, h.state.rows(f"SELECT * FROM {table}"))) for h in (lived_in, other)]
        assert rows[0] == rows[1] != []
    forget.forget(lived_in, "xanthe")
    import_path(lived_in, path)
    assert traces_of("xanthe") == []
