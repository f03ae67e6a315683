import difflib
import subprocess
import sys
from datetime import date

import pytest

from dormouse.errors import NotFoundError, RefusedError, UnreadableError
from dormouse.memory import changes
from dormouse.notes.links import links
from dormouse.notes.messages import hear

INES = "profile/ines-duarte.md"
HERON = "semantic/project/heron.md"
BUDGET = "semantic/note/budget.md"
YEAR = "semantic/note/year.md"


@pytest.fixture(autouse=True)
def notes(write):
    write(
        INES,
        "---\nname: Ines Duarte\naliases: [Nessa]\n---\n\n- 2026-01-05: Ines lives in Porto\n"
        "- Her studio is in Porto\n- She plays the cello\n\n"
        "## History\n- 2024-05-01: Worked with Will ^f000000000001\n",
    )
    write("profile/will.md", "- Will lives in Porto\n")
    write(HERON, "# Heron\n\n- nessa leads the design\n- Due on 2026-05-04\n")
    write(BUDGET, "# Budget\n\nMost of it goes to [[heron#Costs|the bird]]. Will you check?\n")
    write(YEAR, "# Year\n\nSee [the budget](budget.md), and Brightwell's offer.\n")
    write("semantic/note/code.md", "```\n[[heron]]\n```\n`[[Budget]]`\n")
    write("MEMORY.md", "- [Heron](semantic/project/heron.md)\n")
    write(".private/diary.md", "- [[Heron]] worries me\n")


def depths(found):
    return {note.path: note.depth for note in found}


def diff(path, before, after, prefix=""):
    lines = difflib.unified_diff([before], [after], f"a/{prefix}{path}", f"b/{prefix}{path}")
    return "".join(f"{line.rstrip()}\n" for line in lines)


@pytest.mark.parametrize("name", ["ines", "NESSA", "Ines Duarte", "[[ines-duarte]]", INES])
def test_context_gathers_all_that_is_around_someone_by_any_of_their_names(home, name):
    found = links.context(home, name)
    assert found.notes == (INES,)
    assert "She plays the cello" in [line.text for line in found.facts]
    assert [line.text for line in found.history] == ["Worked with Will"]
    assert [(m.path, m.text) for m in found.mentions] == [(HERON, "nessa leads the design")]
    assert found.referred_to_by == (HERON,)


def test_context_shows_what_was_said_and_not_yet_dreamt(home):
    hear(home, "heron got a second sponsor")
    assert "second sponsor" in links.context(home, "Heron").messages[0].text


def test_something_with_no_note_is_found_where_it_is_mentioned(home, write):
    write("profile_owner.md", "## History\n- 2024-05-01: I work at Brightwell ^f000000000002\n")
    assert [line.path for line in links.context(home, "brightwell").history] == ["profile_owner.md"]
    assert [line.path for line in links.context(home, "brightwell").mentions] == [YEAR]
    assert depths(links.impact(home, "Brightwell").notes) == {YEAR: 1}


@pytest.mark.parametrize("name", ["Nobody", "diary", ".private/diary.md", " "])
def test_an_unknown_name_is_an_error(home, name):
    with pytest.raises(NotFoundError):
        links.context(home, name)


def test_impact_follows_mentions_wikilinks_and_links_but_not_code_or_the_index(home):
    assert depths(links.impact(home, "Ines").notes) == {HERON: 1, BUDGET: 2, YEAR: 3}
    assert depths(links.impact(home, "Ines", depth=2).notes) == {HERON: 1, BUDGET: 2}
    assert depths(links.impact(home, "Year", outgoing=True).notes) == {BUDGET: 1, HERON: 2, INES: 3}


def test_neither_the_verb_nor_history_refers_to_will(home):
    assert links.impact(home, "Will").notes == ()


def test_a_circle_of_links_is_walked_once(home, write):
    write(INES, "- She wrote [[Year]]\n")
    write(HERON, "- [[ines-duarte]] leads it\n")
    assert depths(links.impact(home, "Heron", depth=8).notes) == {BUDGET: 1, YEAR: 2, INES: 3}


@pytest.mark.parametrize("depth", [0, 9])
def test_depth_is_from_one_to_eight(home, dormouse, depth):
    with pytest.raises(RefusedError, match="1 to 8"):
        links.impact(home, "Ines", depth=depth)
    assert dormouse("impact", "Ines", "--depth", depth).code == 2


@pytest.mark.parametrize("prefix", ["", "memory/", "backup/home/memory/"])
def test_a_diff_affects_what_refers_to_its_notes_and_whom_its_lines_name(home, prefix):
    found = links.changes(home, diff(HERON, "- Due in May", "- Will is the tester", prefix))
    assert found.changed == (HERON,)
    assert depths(found.affected) == {BUDGET: 1, "profile/will.md": 1, YEAR: 2}


def test_a_deleted_note_affects_those_that_still_link_to_it(home, settings):
    (settings.memory_dir / HERON).unlink()
    found = links.changes(home, f"--- a/{HERON}\n+++ /dev/null\n@@ -1 +0,0 @@\n-# Heron\n")
    assert depths(found.affected) == {BUDGET: 1, YEAR: 2}


def test_names_that_git_quotes_and_bare_renames_are_read(home, write):
    write("profile/zoë.md", "- Rows\n")
    text = '--- "a/profile/zo\\303\\253.md"\n+++ "b/profile/zo\\303\\253.md"\n@@ -1 +1 @@\n-a\n+b\n'
    text += f"diff --git a/old.md b/{YEAR}\nrename from old.md\nrename to {YEAR}\n"
    assert links.changes(home, text).changed == ("profile/zoë.md", "old.md", YEAR)


def test_a_coloured_diff_reads_like_a_plain_one(home):
    plain = diff(HERON, "- Due in May", "- Will is the tester")
    coloured = "".join(f"\x1b[1;32m{line}\x1b[m\n" for line in plain.splitlines())
    assert links.changes(home, coloured) == links.changes(home, plain)


def test_text_that_is_no_diff_is_refused_and_an_empty_one_changes_nothing(home):
    with pytest.raises(UnreadableError, match="unified diff"):
        links.changes(home, "Ines moved")
    assert links.changes(home, "").lines() == ["The diff changes no note."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_command_reads_a_diff_however_it_was_saved(dormouse, tmp_path, encoding):
    saved = tmp_path / "edit.diff"
    saved.write_bytes(diff(BUDGET, "a", "b").replace("\n", "\r\n").encode(encoding))
    found = dormouse("changes", saved, "--json").json
    assert (found["changed"], [note["path"] for note in found["affected"]]) == ([BUDGET], [YEAR])


def replaced(home, path, old, new):
    note = home.memory.notes.get(path)
    fact = next(fact for fact in note.facts if fact.text == old)
    change = changes.supersede([fact], changes.add(note.place, new, said=date(2026, 3, 2)))
    home.memory.apply([change], "owner", home.now())
    return [stale.text for stale in links.stale_after(home, [fact])]


def test_a_correction_names_what_leaned_on_the_old_value_for_the_same_person(home, write):
    write("semantic/note/tasks.md", "- [ ] Visit Ines in Porto\n- [x] Post Ines a map of Porto\n")
    stale = replaced(home, INES, "Ines lives in Porto", "Ines lives in Braga")
    assert stale == ["Her studio is in Porto", "Visit Ines in Porto"]


def test_a_new_date_leaves_other_dates_of_that_year_alone(home, write):
    write(YEAR, "- Heron party on 2026-05-04\n- Heron review on 2026-05-20\n")
    stale = replaced(home, HERON, "Due on 2026-05-04", "Due on 2026-06-01")
    assert stale == ["Heron party on 2026-05-04"]


@pytest.mark.slow
def test_finding_stale_facts_loads_no_model():
    program = """
import sys
from dormouse import settings
from dormouse.home import Home
from dormouse.notes.links import links
home = Home(settings.load(None))
assert links.stale_after(home, home.memory.notes.facts()[:1])
print(sorted({"spacy", "torch", "onnxruntime"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
