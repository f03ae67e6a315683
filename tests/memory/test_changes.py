import random
from dataclasses import replace
from datetime import date

import pytest

from dormouse.errors import NotFoundError, RefusedError, StorageError
from dormouse.memory import changes, dump_changes, layout, load_changes

WORK = layout.topic("user", "Work")
BY_HAND = "# Odds\r\n\r\n* one\r\n* two\r\n  wrapped\r\n\r\n* three\r\nProse.\r\n## Later\r\n- four"


def statuses(memory):
    return {fact.text: fact.status for fact in memory.notes.facts()}


def snapshot(memory):
    return {path: memory.tree.read_bytes(path) for path in memory.tree.note_files()}


def test_a_superseded_fact_keeps_its_end_and_its_successor(memory, adding, apply, clock):
    apply(adding(WORK, "I work at Alder"))
    clock.advance(days=90)
    apply(changes.supersede(memory.notes.facts(), adding(layout.owner(), "I work at Birch")))
    new, old = memory.notes.facts()
    assert (old.status, old.until) == ("superseded", date(2026, 5, 31))
    assert (old.successor.id, old.successor.path) == (new.id, "profile_owner.md")
    assert memory.source(old).text == "I work at Alder"


def test_a_draft_shows_the_true_diff_and_writes_nothing(memory, adding, apply):
    change = adding(WORK, "I work at Alder")
    draft = memory.draft()
    draft.apply(change)
    assert snapshot(memory) == {}
    apply(*load_changes(dump_changes([change])))
    added = [line[1:] for line in draft.diff().splitlines()[3:]]
    assert added == memory.tree.read(WORK.path).splitlines()


def test_a_hand_edit_wins_over_a_change_in_flight(memory, write, adding, clock):
    write("a.md", "- I cycle\n")
    change = changes.supersede(memory.notes.facts(), adding(WORK, "I drive"))
    write("a.md", "- I cycle in summer\n")
    assert memory.apply([change], "dream", clock()).refused
    assert statuses(memory) == {"I cycle in summer": "current"}


def test_a_line_deleted_by_hand_does_not_come_back(memory, write, adding, apply, clock):
    change = apply(adding(WORK, "I work at Alder"))
    write(WORK.path, "# Work\n")
    assert memory.apply([replace(change, id="c0")], "dream", clock()).refused


def test_a_dream_does_not_redo_what_was_undone_but_the_owner_may(memory, write, apply, clock):
    write("a.md", "- I swim\n- I go swimming\n")
    kept, repeat = memory.notes.facts()
    memory.undo([apply(changes.merge(kept, [repeat])).id])
    assert memory.apply([changes.merge(kept, [repeat])], "dream", clock()).refused
    assert memory.apply([changes.merge(kept, [repeat])], "owner", clock()).applied


def test_undo_keeps_later_changes_and_hand_edits(memory, write, adding, apply):
    first = apply(adding(WORK, "I work at Alder"))
    apply(adding(WORK, "My desk is by the window"))
    write(WORK.path, memory.tree.read(WORK.path) + "- Typed by hand\n")
    assert memory.undo([first.id]) == [first]
    assert list(statuses(memory)) == ["My desk is by the window", "Typed by hand"]
    assert memory.undo([first.id]) == []


def test_undo_leaves_a_line_that_the_owner_reworded(memory, write, adding, apply):
    change = apply(adding(WORK, "I work at Alder"))
    write(WORK.path, memory.tree.read(WORK.path).replace("Alder", "Alder & Sons"))
    with pytest.raises(RefusedError, match="changed since"):
        memory.undo([change.id])
    with pytest.raises(NotFoundError):
        memory.undo(["c404"])
    assert list(statuses(memory)) == ["I work at Alder & Sons"]


def random_change(chance, memory, adding, number):
    places = [WORK, layout.person("Anouk"), memory.notes.get("odds.md").place]
    new = adding(chance.choice(places), f"Fact {number}")
    current = [fact for fact in memory.notes.facts() if fact.status == "current"]
    if len(current) < 2:
        return new
    one, other = chance.sample(current, 2)
    return chance.choice(
        [
            new,
            changes.propose(new, "noticed"),
            changes.outdated(new, one),
            changes.supersede([one], new),
            changes.retire(one, date(2026, 3, 1)),
            changes.merge(one, [other]),
            changes.hold(one, "flagged"),
            changes.reject(one),
            changes.move(one, chance.choice(places)),
            changes.annotate(one, one.marked(helped=number)),
            changes.set_field(memory.notes.get(one.path), "ttl_days", number),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_undoing_everything_restores_the_notes_byte_for_byte(memory, write, adding, apply, seed):
    chance = random.Random(seed)
    write("odds.md", BY_HAND.encode(chance.choice(["utf-8-sig", "utf-16", "cp1252"])))
    before = snapshot(memory)
    ids = [apply(random_change(chance, memory, adding, n), author="owner").id for n in range(12)]
    memory.undo(ids)
    assert snapshot(memory) == before


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15))
def test_independent_changes_can_be_undone_in_any_order(memory, write, adding, apply, seed):
    write("odds.md", BY_HAND)
    before = snapshot(memory)
    chance = random.Random(seed)
    facts = chance.sample(memory.notes.facts(), 4)
    ids = [apply(changes.supersede([f], adding(WORK, f"Not {f.text}"))).id for f in facts]
    for id in chance.sample(ids, 4):
        memory.undo([id])
    assert snapshot(memory) == before


NESTED = (
    "# Meds\n## Anna\n### Daily\n- metformin\n## Ben\n### Daily\n- iron\n\n"
    "- **warfarin** for [[Ben]] ^w1\n  - 5 mg at night\n"
)


def test_a_bullet_moves_with_its_markup_and_nested_lines_and_returns_to_its_place(
    memory, write, apply
):
    file = write("meds.md", NESTED)
    change = apply(changes.retire(memory.notes.facts()[2], date(2026, 3, 1)))
    assert statuses(memory)["5 mg at night"] == "superseded"
    assert "## History\n- **warfarin** for [[Ben]] ^w1 · until 2026-03-01" in file.read_text()
    memory.undo([change.id])
    assert file.read_text() == NESTED


def test_ticking_a_task_typed_by_hand_changes_only_its_box(memory, write, apply):
    file = write("a.md", "\t* [ ] #home fix ![[tap.png]] 📅 2026-05-01 ^tap\n")
    (task,) = memory.notes.facts()
    apply(changes.annotate(task, replace(task, done=True)))
    assert file.read_text() == "\t* [x] #home fix ![[tap.png]] 📅 2026-05-01 ^tap\n"


def test_undoing_the_middle_of_a_chain_leaves_one_fact_current(memory, write, adding, apply):
    file = write(WORK.path, "- York\n")
    ids = [
        apply(changes.supersede(memory.notes.facts()[:1], adding(WORK, town))).id
        for town in ("Leeds", "Hull")
    ]
    memory.undo(ids[:1])
    assert statuses(memory) == {"Hull": "current", "York": "superseded"}
    memory.undo(ids[1:])
    assert file.read_text() == "- York\n"


def test_a_note_that_cannot_be_written_stops_nothing_else(memory, write, adding, say, clock):
    write("profile", "a file where the folder should be")
    with pytest.raises(StorageError, match="writable folder"):
        memory.apply([adding(layout.person("Anouk"), "Anouk rows")], "owner", clock())
    assert memory.journal.get(say("still here").id)


def test_an_edit_leaves_the_other_lines_of_a_note_in_mixed_encodings_alone(memory, write, apply):
    mixed = "- Zoë's café\n".encode() + b"- it\x92s old\n"
    file = write("a.md", mixed + b"- Rows\n")
    apply(changes.retire(memory.notes.facts()[-1], date(2026, 3, 1)))
    assert file.read_bytes().startswith(mixed + b"\n## History\n- Rows")
