import pytest

from dormouse.errors import RefusedError, UnreadableError
from dormouse.transfer.imports import import_path

pytestmark = pytest.mark.slow


def notes(home):
    return {note.path: note.text for note in home.memory.notes.all()}


@pytest.mark.parametrize(
    ("files", "kind", "paths"),
    [
        (
            {
                "memory/MEMORY.md": "# Index\n- [Ada](profile/ada.md)\n",
                "memory/profile_ines.md": "- Keeps bees\n",
                "memory/profile/ada.md": "- Plays oboe\n",
                "memory/semantic/project/hive.md": "- Two hives\n",
                "memory/episodic/2026-01-02.md": "- Fed the bees\n",
            },
            "Xantham",
            {
                "profile_ines.md",
                "profile/ada.md",
                "semantic/project/hive.md",
                "semantic/note/episodic/2026-01-02.md",
            },
        ),
        (
            {
                "MEMORY.md": "- [Tabs](tabs.md) — no tabs\n",
                "tabs.md": "---\nmetadata:\n  type: feedback\n---\nNo tabs.\n",
            },
            "Claude Code",
            {"semantic/feedback/tabs.md"},
        ),
        (
            {
                "MEMORY.md": "- Keeps bees\n",
                "memory/2026-01-02.md": "- Fed the bees\n",
                "memory/people/ada.md": "---\ntype: person\n---\n- Plays oboe\n",
            },
            "OpenClaw",
            {"semantic/note/MEMORY.md", "semantic/note/2026-01-02.md", "profile/ada.md"},
        ),
        (
            {
                "Garden/Bee log.MD": "Fed them",
                ".obsidian/x.md": "no",
                ".private/y.md": "no",
                "a.png": b"\x89",
            },
            "markdown",
            {"semantic/note/Garden/Bee log.md"},
        ),
    ],
)
def test_each_tools_notes_go_where_they_belong_once(home, folder, files, kind, paths):
    source = folder(files)
    assert import_path(home, source).format == f"{kind} notes"
    assert set(notes(home)) == paths
    assert import_path(home, source.rename(source.with_name("renamed"))).notes == 0


def test_a_note_saved_another_way_is_the_same_note(home, folder):
    source = folder({"cafe.md": "- Café at 5 €\r\n".encode("utf-16"), "junk.md": b"\0\1\2\3" * 9})
    result = import_path(home, source)
    assert notes(home) == {"semantic/note/cafe.md": "- Café at 5 €\n"}
    assert result.skipped[0].places == ("junk.md",)
    assert import_path(home, folder({"cafe.md": "- Café at 5 €\n".encode("cp1252")})).notes == 0


def test_an_existing_note_is_never_overwritten(home, folder):
    home.memory.tree.write("semantic/note/bees.md", b"- Mine\n")
    import_path(home, folder({"Bees.md": "- Theirs\n"}))
    assert notes(home) == {
        "semantic/note/bees.md": "- Mine\n",
        "semantic/note/Bees-2.md": "- Theirs\n",
    }


def test_a_changed_note_brings_only_its_new_lines_and_not_those_deleted_here(home, folder):
    import_path(home, folder({"bees.md": "## Hives\n- Two hives\n- One is weak\n"}))
    home.memory.tree.write("semantic/note/bees.md", b"## Hives\n- Two hives\n")
    import_path(
        home, folder({"bees.md": "## Hives\n- Two hives\n- One is weak\n- Bought a third\n"})
    )
    assert notes(home) == {
        "semantic/note/bees.md": "## Hives\n- Two hives\n",
        "semantic/note/bees-2.md": "## Hives\n\n- Bought a third\n",
    }


def test_what_was_forgotten_does_not_come_back(dormouse, settings, folder):
    said = '{"time": "2026-01-02T10:00", "role": "owner", "text": "Quillon rang"}\n'
    source = folder(
        {
            "log.md": "- Quillon owes me\n- Fed the bees\n",
            "chat.jsonl": said,
            "letter.txt": "Dear Quillon",
        }
    )
    letter = folder({}) / "letter.txt"
    for path in (source, letter):
        assert dormouse("import", path).code == 0
    assert dormouse("forget", "quillon", "--yes").code == 0
    folder({"log.md": "- Quillon owes me\n- Fed the bees\n- Took honey\n"})
    assert dormouse("import", source, "--json").json["notes"] == 1
    assert dormouse("import", letter, "--json").json["notes"] == 0
    files = [path for path in settings.home.rglob("*") if path.is_file()]
    assert not [path for path in files if b"quillon" in path.read_bytes().lower()]


def test_links_in_a_folder_are_not_followed(home, folder, tmp_path):
    source = folder({"a.md": "- Here\n"})
    (tmp_path / "outside.md").write_text("- Elsewhere\n")
    (source / "b.md").symlink_to(tmp_path / "outside.md")
    (source / "loop").symlink_to(source)
    assert import_path(home, source).skipped[0].places == ("b.md", "loop")
    assert set(notes(home)) == {"semantic/note/a.md"}


def test_an_archive_cannot_write_outside_the_home(home, zipped, tmp_path):
    escapes = ["../../../out.md", f"{tmp_path}/out.md", "..\\out.md", "C:/out.md"]
    result = import_path(home, zipped({"in.md": "- Fine\n", **dict.fromkeys(escapes, "- Out\n")}))
    assert (result.notes, result.skipped[0].count) == (1, 4)
    assert not list(tmp_path.rglob("out.md"))


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (lambda: {"a.md": b" " * 40 * 2**20}, "would unpack to 40 MB"),
        (lambda: {"a/" * 40 + "a.md": "x"}, "nested over 32"),
        (lambda: {"inner.zip": "PK"}, "import the zip inside"),
    ],
)
def test_an_archive_past_a_limit_is_refused(home, zipped, members, cause):
    with pytest.raises(UnreadableError, match=cause):
        import_path(home, zipped(members()))


def test_a_linked_folder_is_searched_as_it_changes_and_never_written(dormouse, folder):
    vault = folder({"bees.md": "- Two hives\n"})
    assert dormouse("import", vault, "--link", "--json").json["notes"] == 1
    assert dormouse("import", vault, "--link", "--json").json["notes"] == 0
    folder({"bees.md": "- The smoker is in the blue shed\n"})
    assert "blue shed" in dormouse("recall", "where is the smoker?", "--json").json["block"]
    assert [path.name for path in vault.iterdir()] == ["bees.md"]


@pytest.mark.parametrize("link", [False, True])
def test_a_home_is_not_imported_into_itself(home, link):
    with pytest.raises(RefusedError, match="this home's memory"):
        import_path(home, home.settings.home, link=link)


@pytest.mark.parametrize(
    "stray",
    [
        {"messages": [{"role": "user", "content": "hi"}]},
        {"mapping": {"a": 1}},
        {"time": "soon", "text": "hi"},
        {"id": 1, "messages": [{"id": 1, "date_unixtime": 1768906800, "from": "A", "text": "hi"}]},
    ],
)
def test_no_json_file_beside_the_notes_costs_a_note(home, folder, stray):
    source = folder({"data.json": stray, "bees.md": "- Two hives\n", "Garden/kale.md": "- Sown\n"})
    assert import_path(home, source).notes == 2


def test_a_file_that_was_sent_in_a_telegram_chat_is_not_a_note(home, folder):
    said = {"id": 1, "date_unixtime": 1768906800, "from": "Ben", "text": "my cv"}
    source = folder({"result.json": {"id": 1, "messages": [said]}, "files/cv.md": "- I am Ben\n"})
    assert import_path(home, source).notes == 0


CALENDAR = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Dentist\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n"


def test_a_calendar_is_not_stored_and_the_owner_is_told_how_to_subscribe(home, save, folder):
    with pytest.raises(UnreadableError, match="DORMOUSE_CALENDARS"):
        import_path(home, save("cal.ics", CALENDAR))
    assert notes(home) == {}
    (skipped,) = import_path(home, folder({"bees.md": "- Two hives\n"})).skipped
    assert "subscribe" in skipped.reason and skipped.places == ("cal.ics",)


@pytest.mark.parametrize("what", [["chat.jsonl"], ["bees.md"], ["."], [".", "--link"]])
def test_a_dry_run_does_not_create_a_new_home(dormouse, folder, tmp_path, what):
    said = {"time": "2026-01-02T10:00", "role": "owner", "text": "Fed the bees"}
    source, new = folder({"bees.md": "- Two hives\n", "chat.jsonl": said}), tmp_path / "new"
    run = dormouse("--home", new, "import", source / what[0], *what[1:], "--dry-run")
    assert run.code == 0 and "would add 1" in run.out
    assert not new.exists()
