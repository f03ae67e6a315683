"""Which note a fact belongs in, and whom a note is about."""

from dataclasses import replace

from dormouse.facts.grammar.statements import Statement
from dormouse.facts.grammar.subjects import OWNER, Subject
from dormouse.memory import Place, layout

MISCELLANY = layout.topic("user", "Miscellany")
PETS = layout.topic("user", "Pets")
PROCEDURES = Place("procedural/procedures.md", "Procedures", "procedure")

_SECTIONS = {
    **dict.fromkeys(["allergy", "condition", "medicine"], layout.SENSITIVITIES),
    **dict.fromkeys(["event", "decision", "study", "project"], layout.THREADS),
    **dict.fromkeys(["routine", "habit"], layout.PATTERNS),
}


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


def marks_of(statement: Statement) -> tuple[str, ...]:
    return ("decision",) if statement.relation.name == "decision" else ()
