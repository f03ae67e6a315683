"""Notes as people type and save them, and notes from format 1."""

import random
from contextlib import suppress

import pytest

from dormouse.errors import RefusedError, UnreadableError
from dormouse.lang.encoding import decode, encoding_of
from dormouse.memory import MemoryStore, changes, layout, read_note

OLD = "- 2025-01-05: I work at Alder · until 2026-01-01 ^f000000000001\n"


def statuses(memory):
    return {fact.text: fact.status for fact in memory.notes.facts()}


@pytest.mark.parametrize("heading", ["History", "Pending review", "Evidence trail"])
def test_the_owners_own_headings_are_not_taken_for_ours(memory, write, heading):
    write("health.md", f"## {heading}\nBorn early.\n- Allergic to latex\n")
    assert statuses(memory) == {"Allergic to latex": "current"}
    assert memory.notes.get("health.md").prose == ["Born early."]


@pytest.mark.parametrize("path", ["health.md", "profile/ada.md", "profile_owner.md"])
def test_a_date_in_the_owners_own_history_does_not_retire_it(memory, write, path):
    typed = ["2019-04-02: Broke a wrist", "Smoked until 2020-01-01", "Rowed (until 2021-01-01)"]
    write(path, "\n- ".join(["## History", *typed, "Lives in Oban · until 2022-01-01"]))
    assert list(statuses(memory).values()) == ["current"] * 3 + ["superseded"]


def test_under_a_shared_history_heading_only_what_was_retired_is_retired(
    memory, write, apply, clock
):
    write("health.md", "- Takes iron\n  - with juice\n\n## History\n- Had mumps\n- Broke a toe\n")
    iron, _, mumps, toe = memory.notes.facts()
    apply(changes.retire(iron, clock().date()))
    apply(changes.annotate(mumps, mumps.marked(important=True)))
    apply(changes.retire(toe, clock().date()))
    assert statuses(memory) == {
        "Had mumps": "current",
        **dict.fromkeys(["Takes iron", "with juice", "Broke a toe"], "superseded"),
    }


@pytest.mark.parametrize(
    "typed",
    [
        "1. Rows\n2) Sings\n## History\n",
        "-Rows\n*Sings\n## History\n",
        "1.Rows\n  -2026-01-02: Sings\n## History\n",
        "-[ ] Rows\n+Sings\n\n-5 at night\n--force\n*so* cold\n**Ski**\n1.5 kg\n## History\n",
        "• Rows\n•Sings\n## History:\n",
        "- Rows <!-- since May -->\n- Sings %%badly%%\n## **History**\n",
        "- Rows\n<!--\n- Skis\n## History\n-->\n%% - Swims\n- Dives %%\n- Sings\n## history\n",
        "- Rows\n  <!-- - Skis -->\n<!-- never closed\n- Sings\n### History ###\n",
    ],
)
def test_a_note_as_people_type_it_reads_like_a_clean_one(memory, write, typed):
    write("a.md", f"\n\n---\naliases: [Zo]\n---\n{typed}{OLD}")
    assert memory.notes.get("a.md").aliases == ("Zo",)
    assert statuses(memory) == {
        "Rows": "current",
        "Sings": "current",
        "I work at Alder": "superseded",
    }


def test_a_bullet_with_no_space_is_still_one_after_an_edit(memory, write, apply):
    file = write("a.md", "-rows *daily*\n-sings\n")
    rows = memory.notes.facts()[0]
    change = apply(changes.annotate(rows, rows.marked(important=True)))
    assert file.read_text() == f"- rows *daily* · important ^{rows.id}\n-sings\n"
    memory.undo([change.id])
    assert file.read_text() == "-rows *daily*\n-sings\n"


def test_a_comment_in_a_bullet_survives_its_retirement(memory, write, apply, clock):
    file = write("a.md", "1. Rows <!-- since May -->\n")
    change = apply(changes.retire(memory.notes.facts()[0], clock().date()))
    assert "Rows <!-- since May --> · until" in file.read_text()
    memory.undo([change.id])
    assert file.read_text() == "1. Rows <!-- since May -->\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Тётя Вера живёт в Самаре", "cp1251"),
        ("我的哥哥在成都工作", "gbk"),
        ("Inês paga 20 € à São", "cp1252"),
        ("Café", "cp1252"),
        ("It’s only £5 a month – “cheap”, she said", "cp1252"),
        ("Вера 会说中文", "utf-16-be"),
        ("\ufeffВера", "utf-16-be"),
        ("\ufeffВера", "utf-32-le"),
        ("Ã©Ã© ¤¤¤ ░▒▓ ÿþ", "utf-8"),
        ("👨‍👩‍👧" * 500, "utf-8"),
        ("\x01\x02" * 2000, "utf-8"),
        ("coding: cp1251 é +AGE- \x1b$B", "utf-8"),
    ],
)
def test_bytes_become_text_and_the_same_bytes_again(text, encoding):
    data = f"{text}\n".encode(encoding)
    assert decode(data) == text.removeprefix("\ufeff") + "\n"
    assert encoding_of(data).encode(decode(data)) == data


@pytest.mark.parametrize(
    "data",
    [
        bytes(900),
        b"- one\n- two\n" * 9 + b"\0",
        b"- a\n" + bytes(64),
        "- Zoë rows\0\n- Zoë sings\n".encode() * 2,
    ],
)
def test_what_is_not_text_is_refused(data):
    with pytest.raises(UnreadableError):
        decode(data)


FORMAT_1_NOTE = (
    "- Rows\r\n## History\r\n* 2020-02-02: Lived in Oban · twice\r\n  by the sea\r\n"
    "  - nested\r\n- [x] Paid (due 2021-01-01)\r\n## Pending review\r\n- Sings"
)


def test_a_format_1_home_keeps_every_facts_status(settings, state, write):
    write(".dormouse/format", "1\n")
    file = write("a.md", FORMAT_1_NOTE.encode("utf-16"))
    memory = MemoryStore(settings.memory_dir, state)
    assert statuses(memory) == {
        "Rows": "current",
        **dict.fromkeys(["Lived in Oban · twice by the sea", "nested", "Paid"], "superseded"),
        "Sings": "pending",
    }
    assert [f.id for f in memory.notes.facts()] == [
        fact.id for fact in read_note("a.md", FORMAT_1_NOTE).facts
    ]
    assert file.read_bytes().decode("utf-16").startswith("- Rows\r\n## History\r\n* 2020")
    write("b.md", "## History\n- Had mumps\n")
    assert statuses(MemoryStore(settings.memory_dir, state))["Had mumps"] == "current"


def test_a_format_1_profile_keeps_its_dated_history_retired(settings, state, write):
    write(".dormouse/format", "1\n")
    write("profile/ada.md", "## History\n- 2020-02-02: In Oban\n- Ran until 2021-01-01\n-Rows\n")
    found = statuses(MemoryStore(settings.memory_dir, state))
    assert list(found.values()) == ["superseded", "superseded", "current"]


@pytest.mark.slow
def test_a_draft_that_is_edited_without_parsing_equals_one_that_is_parsed(memory, clock):
    draft, chance, place = memory.draft(), random.Random(1), layout.person("Ada")
    for number in range(200):
        new = changes.add(place, f"Ada has {number} hens", said=clock().date())
        old = chance.choice(draft.facts() or [None])
        plans = [new, new, changes.propose(new, "forwarded")]
        plans += [changes.supersede([old], new), changes.reject(old)] if old else []
        with suppress(RefusedError):
            draft.apply(chance.choice(plans))
        note = draft.get(place.path)
        parsed = read_note(note.path, note.text)
        assert (note, note.facts_by_id) == (parsed, parsed.facts_by_id)
