"""One fact at a time, outside a dream: for the chat's tools, /remember and other agents."""

from dataclasses import dataclass

from dormouse.errors import RefusedError
from dormouse.facts.check import Checker, Proposal, Refusal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.subjects import Subject, capitalised
from dormouse.facts.placement import marks_of, new_place
from dormouse.memory import Change, Fact, Memory, Place, layout


@dataclass(frozen=True)
class Placement:
    """Where a sentence belongs, and how it bears on the current facts."""

    place: Place
    marks: tuple[str, ...]
    repeats: tuple[Fact, ...]
    contradicts: tuple[Fact, ...]
    may_contradict: tuple[Fact, ...]

    @property
    def is_rule(self) -> bool:
        return self.place.path == layout.RULES.path


def check(memory: Memory, proposal: Proposal, owner_name: str | None = None) -> Change | Refusal:
    """The change that would file a proposal, or why not. It writes nothing and loads no model."""
    return Checker(memory, ExistingFacts(memory.notes, owner_name)).fact(proposal)


def placement(
    memory: Memory, text: str, about: str | None = None, owner_name: str | None = None
) -> Placement:
    """Where a sentence belongs. `about` names a note, or else a new person. It loads no model."""
    known = ExistingFacts(memory.notes, owner_name)
    named = _place_named(known, about.strip()) if about and about.strip() else None
    statements = known.read(text, named)
    place = known.choose(text, statements, named)
    conflicts = known.conflicts(text, statements, place)
    marks = tuple({mark for one in statements for mark in marks_of(one)})
    return Placement(place, marks, conflicts.repeats, conflicts.replaces, conflicts.doubts)


def _place_named(known: ExistingFacts, name: str) -> Place:
    owners = [one for one in known.names.called(name) if one.kind == "owner"]
    if owners or name.casefold() in ("me", "myself", "owner"):
        return known.profile
    notes = known.lookup.named(name)
    if len(notes) > 1:
        choices = " or ".join(note.stem for note in notes)
        raise RefusedError(f"More than one note goes by {name}. Say which: {choices}.")
    return notes[0].place if notes else new_place(Subject("person", capitalised(name)))
