import os
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from dormouse.errors import RefusedError, StorageError
from dormouse.lang.encoding import one_line
from dormouse.memory import MemoryStore, changes, layout

NOTE = "---\nname: Zoë\naliases: [Zo]\n---\n\n# Zoë\n- 2026-03-03: Runs the café\n"


def texts(memory):
    return [fact.text for fact in memory.notes.facts()]


@pytest.mark.parametrize(
    "saved",
    [
        NOTE.encode("utf-8-sig"),
        NOTE.replace("\n", "\r\n").encode(),
        NOTE.replace("\n", "\r").encode(),
        NOTE.encode("utf-16"),
        NOTE.encode("utf-16-le"),
        NOTE.encode("cp1252"),
        NOTE.rstrip().encode(),
        NOTE.replace("- 2026", "-\xa02026").encode(),
        NOTE.replace("name:", "Name:").replace("[Zo]", "\n  - Zo").encode(),
        NOTE.replace("aliases: [Zo]", "aliases: Zo\ndescription: a: b: [c").encode(),
    ],
)
def test_a_note_as_people_save_it_reads_clean_and_is_edited_in_place(
    memory, write, adding, apply, saved
):
    file = write("profile/zoe.MD", saved)
    (note,) = memory.notes.all()
    assert (note.name, note.aliases) == ("Zoë", ("Zo",))
    assert [(f.said, f.text) for f in note.facts] == [(date(2026, 3, 3), "Runs the café")]

    change = apply(adding(note.place, "Zoë 会说中文"))
    assert texts(memory) == ["Runs the café", "Zoë 会说中文"]
    memory.undo([change.id])
    assert file.read_bytes() == saved


def test_frontmatter_values_stay_text(memory, write):
    write("a.md", "---\nname: NO\ndescription: 12:30\non: content\n---\n")
    note = memory.notes.get("a.md")
    assert (note.name, note.description, note.value("on")) == ("NO", "12:30", "content")


def test_a_file_that_opens_with_a_rule_loses_nothing(memory, write):
    write("a.md", "---\n- first\n- second\n---\n- third\n")
    assert texts(memory) == ["first", "second", "third"]


def test_only_bullets_outside_code_quotes_and_generated_text_are_facts(memory, write):
    write(
        "profile/a.md",
        "* star\n  wrapped\n  - nested\n```\n- code\n```\n> - quoted\n- - -\n"
        "## Evidence trail\n- cited\n## History\n- was ^f000000000001\n"
        "## Pending review\n+ maybe\n",
    )
    write("MEMORY.md", "- index line\n")
    write("b.md", "---\ngenerated: true\n---\n- summary\n")
    assert [(fact.text, fact.status) for fact in memory.notes.facts()] == [
        ("star wrapped", "current"),
        ("nested", "current"),
        ("was", "superseded"),
        ("maybe", "pending"),
    ]


def test_a_task_typed_by_hand_has_its_due_day(memory, write):
    write("a.md", "- [ ] Renew passport (due 2026-05-01)\n- [X] Buy stamps\n")
    assert [(f.text, f.done, f.due) for f in memory.notes.facts()] == [
        ("Renew passport", False, date(2026, 5, 1)),
        ("Buy stamps", True, None),
    ]


def test_a_fact_line_reads_well(memory, adding, apply):
    (fact,) = apply(adding(layout.person("Anouk"), "Anouk keeps bees", marks=["important"])).facts
    assert (
        "## Who they are\n- 2026-03-02: Anouk keeps bees · important · "
        f"[source](../episodic/2026-03-02.md#^{fact.sources[0].id}) ^{fact.id}\n"
    ) in memory.tree.read("profile/anouk.md")


PIECES = ["\n", "\\", " · ", "important", " ^f0123456789ab", "&#183;", "[ ] ", "2026-01-02: ", "- "]
WORDS = st.lists(st.sampled_from([*PIECES, "<!--", "## ", "```", "![x]"]) | st.text(max_size=3))


@pytest.mark.slow
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(text=WORDS.map("".join).filter(one_line), said=st.none() | st.dates(), task=st.booleans())
def test_any_text_reads_back_as_one_fact(memory, text, said, task):
    draft = memory.draft()
    draft.apply(changes.add(layout.topic("note", text), text, said=said, task=task))
    (note,) = draft.all()
    assert note.name == one_line(text)
    assert [(f.text, f.said, f.marks, f.done is False) for f in note.facts] == [
        (one_line(text), said, (), task)
    ]


def test_the_walker_skips_dot_paths_and_every_link(memory, write, tmp_path):
    write("kept.md", "- kept\n")
    private = write(".private/diary.md", "- private\n")
    write("semantic/.draft.md", "- hidden\n")
    (tmp_path / "outside.md").write_text("- outside\n")
    root = memory.tree.root
    (root / "out.md").symlink_to(tmp_path / "outside.md")
    (root / "in.md").symlink_to(private)
    (root / "loop").symlink_to(root)
    assert texts(memory) == ["kept"]
    assert memory.notes.get("in.md") is memory.notes.get(".private/diary.md") is None


@pytest.mark.parametrize("path", ["../x.md", "/x.md", ".private/x.md", "a/.b/x.md", "a\\..\\x.md"])
def test_nothing_is_written_outside_the_tree_or_to_a_dot_path(memory, path):
    with pytest.raises(RefusedError):
        memory.tree.write(path, b"x")


@pytest.mark.slow
def test_files_that_are_passed_over_are_named_and_stop_nothing(memory, write):
    levels = "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))
    write("bomb.md", f"---\na0: &a0 [x]\n{levels}---\n- still read\n")
    write("deep.md", f"---\na: {'[' * 5000}\n---\n")
    write("photo.md", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))
    write("plan.sync-conflict-20260101-ABC.md", "- twice\n")
    write("d/" * 40 + "far.md", "- too far\n")
    os.truncate(write("huge.md", ""), 21 * 2**20)
    problems = "\n".join(memory.problems())
    for name in ("bomb.md", "deep.md", "photo.md", "sync-conflict", "folders deep", "huge.md"):
        assert name in problems
    assert texts(memory) == ["still read"]


def test_a_linked_folder_is_read_live_and_never_written(settings, state, tmp_path, clock):
    vault = tmp_path / "vault"
    vault.mkdir()
    memory = MemoryStore(settings.memory_dir, state, [vault])
    (vault / "bikes.md").write_text("- Chain is 11-speed\n")
    (fact,) = memory.notes.facts()
    assert fact.path == "linked/vault/bikes.md"
    assert memory.apply([changes.retire(fact, date(2026, 1, 1))], "owner", clock()).refused
    assert (vault / "bikes.md").read_text() == "- Chain is 11-speed\n"


def test_a_tree_from_a_newer_version_is_refused(settings, state, write):
    write(".dormouse/format", "4\n")
    with pytest.raises(StorageError, match="newer Dormouse"):
        MemoryStore(settings.memory_dir, state)


@pytest.mark.parametrize(
    ("name", "file"), [("../Zoë O'Neil", "zoë-o-neil"), ("CON", "con-note"), ("李娜", "李娜")]
)
def test_a_name_becomes_a_safe_file_name(name, file):
    assert layout.person(name).path == f"profile/{file}.md"


def test_one_broken_key_does_not_cost_the_others(memory, write):
    header = 'created: {{date}}\nname: null\nabout: a: b\naliases:\n  - "Hart, Robert"\n  - Bob\n'
    write("👨‍👩‍👧\u00a0Family.md", f"---\n{header}---\n")
    (note,) = memory.notes.all()
    assert (note.aliases, note.value("about")) == (("Hart, Robert", "Bob"), "a: b")
    assert note.name.endswith("Family")


@pytest.mark.parametrize(("format", "status"), [(1, "superseded"), (2, "current")])
def test_an_upgrade_keeps_each_status_and_drops_empty_headings(
    settings, state, write, format, status
):
    source = "[source](../episodic/2026-01-05.md#^m0123456789ab)"
    kept = f"# Ana\n\n## Who they are\n- 2026-01-05: Rows · {source} ^f0123456789ab\n"
    empty = "\n## Past patterns\n\n## Evidence trail\n"
    write(".dormouse/format", f"{format}\n")
    write("health.md", "## History\n- Asthma\n")
    ours, typed = write("profile/ana.md", kept + empty), write("profile/bo.md", f"- Skis\n{empty}")
    memory = MemoryStore(settings.memory_dir, state)
    assert (memory.tree.format(), memory.notes.get("health.md").facts[0].status) == (3, status)
    assert (ours.read_text(), typed.read_text()) == (kept, f"- Skis\n{empty}")
