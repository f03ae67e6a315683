import os
import shutil
import zipfile
from contextlib import closing
from dataclasses import replace

import pytest

from dormouse import settings as configuration
from dormouse.agenda import reminders
from dormouse.archive import backups
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import facts
from dormouse.notes.messages import hear
from dormouse.transfer.imports import import_path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return "\n".join(f"{name} {archive.read(name)!r}" for name in archive.namelist()).lower()


def backup_line(dormouse):
    return next(check for check in dormouse("status", "--json").json if check["name"] == "Backup")


@pytest.fixture
def hosted(provider, monkeypatch):
    for name, value in provider.environment().items():
        monkeypatch.setenv(name, value)


def test_a_new_home_has_a_backup_and_status_never_calls_none_ok(
    dormouse, hosted, monkeypatch, settings
):
    assert backup_line(dormouse)["ok"]
    shutil.rmtree(settings.home / "backups")
    monkeypatch.setenv("DORMOUSE_BACKUP_FOLDER", str(settings.home.parent / "unplugged/backups"))
    assert not backup_line(dormouse)["ok"]


def test_a_command_that_writes_makes_one_and_one_that_reads_does_not(dormouse, settings):
    dormouse("facts")
    assert not (settings.home / "backups").exists()
    dormouse("remember", "I keep bees")
    (backup,) = (settings.home / "backups").iterdir()
    shutil.rmtree(settings.memory_dir)
    assert str(backup) in dormouse("facts").err
    dormouse("import", backup)
    assert "I keep bees" in dormouse("facts").out


def test_incognito_text_is_in_none(dormouse, hosted, open_home):
    assert dormouse("chat", "--incognito", stdin="the xanthic plan\n").code == 0
    assert "xanthic" not in unzipped(open_home().backups.make_if_due().path)


def test_they_come_daily_and_rotate_without_touching_other_files(open_home, clock, tmp_path):
    home = open_home(backup_folder=tmp_path / "backups", backups_kept=2)
    made = []
    for _ in range(8):
        made.append(home.backups.make_if_due())
        (tmp_path / "backups/dormouse-mine.zip").touch()
        clock.advance(hours=12)
    assert [bool(each) for each in made] == [True, False] * 4
    kept = {path.name for path in (tmp_path / "backups").iterdir()}
    assert kept == {made[4].path.name, made[6].path.name, "dormouse-mine.zip"}
    assert home.backups.all() == [made[6], made[4]]


def test_one_is_made_early_once_memory_has_doubled(home, write):
    home.backups.make_if_due()
    write("a.md", "- I keep bees\n")
    assert "bees" in unzipped(home.backups.make_if_due().path)
    write("b.md", "- Tea\n")
    assert home.backups.make_if_due() is None


def test_those_in_the_home_are_bounded_in_size(home, clock, write, monkeypatch):
    monkeypatch.setattr(backups, "_ROOM_IN_HOME", 250_000)
    monkeypatch.setattr(backups, "_ATTACHMENTS_IN_HOME", 150_000)
    for name in ("a.jpg", "b.jpg"):
        write(name, os.urandom(100_000))
    for _ in range(5):
        home.backups.make_if_due()
        clock.advance(days=1)
    assert len(home.backups.all()) == 3
    assert ["b.jpg" in notice.text for notice in home.state.notices.standing()] == [True]


def test_a_failure_is_told_once_and_tried_again(open_home, clock, tmp_path):
    home = open_home(backup_folder=tmp_path / "drive/backups")
    assert home.backups.make_if_due() is None
    assert ["backup failed" in notice.text for notice in home.state.notices.untold()] == [True]
    (tmp_path / "drive").mkdir()
    clock.advance(hours=1)
    assert home.backups.make_if_due()
    assert home.state.notices.standing() == []


def test_homes_that_share_a_folder_keep_their_own(open_home, clock, tmp_path):
    home = open_home(backup_folder=tmp_path / "shared", backups_kept=1)
    hear(home, "xanthe rang")
    first = home.backups.make_if_due()
    copy = shutil.copytree(home.settings.home, tmp_path / "copy")
    with closing(Home(replace(home.settings, home=copy), clock)) as other:
        assert other.backups.make_if_due()
        forget.forget(other, "xanthe")
        clock.advance(days=1)
        assert other.backups.make_if_due()
    assert len(list((tmp_path / "shared").iterdir())) == 2
    assert "xanthe" in unzipped(first.path)


def test_one_named_by_an_earlier_version_is_rotated_only_by_its_own_home(
    open_home, clock, tmp_path
):
    home = open_home(backup_folder=tmp_path, backups_kept=1)
    ours = home.export(tmp_path / "dormouse-backup-20260101T000000Z.zip").path
    with closing(Home(configuration.load(tmp_path / "other"), clock)) as other:
        theirs = other.export(tmp_path / "dormouse-backup-20260102T000000Z.zip").path
    home.backups.make_if_due()
    assert (ours.exists(), theirs.exists()) == (False, True)


@pytest.mark.parametrize("error_days", [900, -900])
def test_a_wrong_clock_does_not_evict_the_newest_real_ones(open_home, clock, error_days):
    home, made = open_home(backups_kept=3), []
    for step in (1, error_days, 1, -error_days, 1):
        clock.advance(days=step)
        made.append(home.backups.make_if_due())
    assert home.backups.all() == [made[4], made[3], made[0]]


def test_private_folders_are_backed_up_and_an_export_names_what_it_lacks(home, write, tmp_path):
    private = [write(f"{at}.private/diary.md", "Unsaid") for at in ("", "health/")]
    write(".drafts/a.md", "Hidden")
    write(".obsidian/app.json", "{}")
    backup = home.backups.make_if_due()
    assert [".drafts" in notice.text for notice in home.state.notices.standing()] == [True]
    exported = home.export(tmp_path)
    assert [line.split()[2] for line in exported.warnings] == [
        *("memory/.drafts:", "memory/.private:", "memory/health/.private:")
    ]
    assert "unsaid" not in unzipped(exported.path)
    shutil.rmtree(home.settings.memory_dir)
    import_path(home, backup.path, embed=False)
    assert [file.read_text() for file in private] == ["Unsaid"] * 2


def test_forget_rewrites_every_backup_and_keeps_all_else_in_them(home, clock, write, tmp_path):
    facts.remember(home, "Xanthe owes me", "Xanthe")
    facts.remember(home, "I keep bees")
    reminders.add(home, "every Friday at 9 to ring Xanthe")
    gone = [
        write("trips/rome with xanthe.md", "- Nice lift\n- Xanthe paid\n"),
        write("xanthe.jpg", b"\xff\xd8"),
        write("week.md.bak", "- Xanthe\n"),
        write(".private/diary.md", "Saw Xanthe.\n\nSlept well.\n"),
    ]
    oldest = home.backups.make_if_due().path
    for file in gone:
        file.unlink()
    clock.advance(days=1)
    hear(home, "xanthe rang")
    home.backups.make_if_due()
    (damaged := oldest.with_name("dormouse-backup-20250101T000000Z.zip")).write_text("xanthe")
    (killed := oldest.with_name(f".dormouse-{oldest.name}.part")).write_text("xanthe")

    forget.forget(home, "Xanthe")
    assert not damaged.exists() and not killed.exists()
    assert ["xanthe" in unzipped(backup.path) for backup in home.backups.all()] == [False] * 2
    with closing(Home(configuration.load(tmp_path / "new"), clock)) as new:
        import_path(new, oldest, embed=False)
        assert sorted(fact.text for fact in facts.listed(new)) == ["I keep bees", "Nice lift"]
        assert len(new.memory.history.latest()) == 1
        assert "Slept well" in (new.settings.memory_dir / ".private/diary.md").read_text()


def test_a_long_phrase_goes_from_a_backup_that_alone_has_it(home, write):
    phrase = "the one two three four five six seven eight nine xanthic plan"
    note = write("a.md", f"- {phrase}\n- Tea\n")
    backup = home.backups.make_if_due()
    note.unlink()
    preview = forget.preview(home, phrase)
    assert preview.backups == ("memory/a.md",)
    forget.forget(home, phrase, shown=preview.shown)
    assert "xanthic" not in unzipped(backup.path) and "- tea" in unzipped(backup.path)


def test_a_disconnected_folder_is_named_and_reached_later(open_home, clock, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    home = open_home(backup_folder=drive / "backups")
    hear(home, "xanthe rang")
    backup = home.backups.make_if_due()
    drive.rename(tmp_path / "unplugged")
    assert "until it is connected" in forget.forget(home, "xanthe").lines()[-1]
    (tmp_path / "unplugged").rename(drive)
    clock.advance(days=1)
    home.backups.make_if_due()
    assert "xanthe" not in unzipped(backup.path)
