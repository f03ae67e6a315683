"""Which note a fact belongs in, and whom a note is about."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from dormouse.facts.grammar.statements import Statement
from dormouse.facts.grammar.subjects import OWNER, Subject
from dormouse.memory import Fact, Place, layout

MISCELLANY = layout.topic("user", "Miscellany")
PETS = layout.topic("user", "Pets")
PROCEDURES = Place("procedural/procedures.md", "Procedures", "procedure")

_SECTIONS = {
    **dict.fromkeys(["allergy", "condition", "medicine"], layout.SENSITIVITIES),
    **dict.fromkeys(["event", "decision", "study", "project"], layout.THREADS),
    **dict.fromkeys(["routine", "habit"], layout.PATTERNS),
}
_NOTES = {
    "taste": "Preferences",
    "routine": "Routines",
    "possession": "Possessions",
    "event": "Calendar",
    "decision": "Decisions",
    "thread": "Open threads",
}
_SECTIONS_BY_KIND = {
    "health": layout.SENSITIVITIES,
    "routine": layout.PATTERNS,
    **dict.fromkeys(["event", "decision", "thread"], layout.THREADS),
}


@dataclass(frozen=True)
class Placement:
    """Where a sentence belongs, and which current facts it repeats."""

    place: Place
    repeats: tuple[Fact, ...]

    @property
    def is_rule(self) -> bool:
        return self.place.path == layout.RULES.path


def by_kind(kind: str, theirs: Place | None) -> Place:
    """The place for one of the classifier's kinds, in somebody's note or else in the owner's."""
    if kind == "rule":
        return layout.RULES
    if theirs is None:
        return layout.topic("user", _NOTES.get(kind, kind.capitalize()))
    return replace(theirs, section=theirs.section and _SECTIONS_BY_KIND.get(kind, layout.WHO))


def outcome(place: Place) -> Place:
    """The place for a passing remark that closes a thread, whose kind is only a guess."""
    kept = subject_of(place) != OWNER or place.path == by_kind("decision", None).path
    return place if kept else MISCELLANY


def for_one_day(place: Place) -> Place:
    """Something that happens once is no routine, even if it is a swim or a class."""
    lasting = (by_kind(kind, None).path for kind in ("routine", "background"))
    return by_kind("event", None) if place.path in lasting else place


def subject_of(place: Place) -> Subject:
    types = (place.type, layout.type_of(place.path))
    if layout.PERSON in types:
        return Subject.titled("person", place.name)
    return Subject("project", place.name) if "project" in types else OWNER


def new_place(subject: Subject) -> Place:
    """The note that a person, a pet or a project would be given."""
    if subject.kind == "person":
        return layout.person(subject.title, (subject.name,) if subject.tag else ())
    if subject.kind == "project":
        return layout.topic("project", subject.name)
    return PETS if subject.kind == "pet" else layout.topic("user", "People")


def owners_place(statement: Statement, profile: Place) -> Place:
    """The profile is in every prompt, so only what says who the owner is goes there."""
    note = statement.relation.note
    if note == "profile" or statement.slot.endswith(("name", "pronouns")):
        return profile
    return layout.RULES if note == "rules" else layout.topic("user", note.capitalize())


def in_section(place: Place, statement: Statement) -> Place:
    if place.section != layout.WHO:
        return place
    return replace(place, section=_SECTIONS.get(statement.relation.name, layout.WHO))


def marks_of(statements: Iterable[Statement]) -> tuple[str, ...]:
    return ("decision",) if any(one.relation.name == "decision" for one in statements) else ()
