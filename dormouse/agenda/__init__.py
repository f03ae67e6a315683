"""The owner's week: events, calendars, the agenda that lists them, and the morning brief."""

from pathlib import PurePosixPath

from dormouse.home import Home
from dormouse.memory import Fact, Note, Place
from dormouse.memory.files.excluded import is_template

BRIEF = Place("semantic/note/morning-brief.md", "Morning brief", "brief")


def own_facts(home: Home) -> list[tuple[Note, Fact]]:
    """Every fact and task in the owner's own notes, but for archived notes and templates."""
    return [
        (note, fact)
        for note in home.memory.notes.all()
        if note.by_owner and not note.archived
        if not is_template(PurePosixPath(note.path), set())
        for fact in note.facts
    ]
