import pytest

from dormouse.errors import StorageError
from dormouse.home import Home
from dormouse.notes.messages import hear


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", [["forget", "kiwi"], ["dream"], ["import", "{chat}"]])
@pytest.mark.parametrize("has_notes", [False, True])
def test_a_dry_run_on_a_new_home_writes_nothing(dormouse, tmp_path, chat, command, has_notes):
    if has_notes:
        (tmp_path / "home/memory").mkdir(parents=True)
        (tmp_path / "home/memory/a.md").write_text("- I like kiwi\n")
    before = contents(tmp_path)
    run = dormouse(*(part.format(chat=chat) for part in command), "--dry-run")
    assert run.code == 0, run.err
    assert contents(tmp_path) == before
    assert ("I like kiwi" in run.out) == (has_notes and command[0] == "forget")


def test_a_home_opened_read_only_refuses_to_change_memory(home, settings):
    hear(home, "soup")
    before, reader = contents(settings.memory_dir), Home(settings, read_only=True)
    with pytest.raises(StorageError, match="dry run"):
        hear(reader, "tea")
    reader.close()
    assert contents(settings.memory_dir) == before
