"""Mending facts that are on file: relative dates, and bullets that stand twice."""

from dataclasses import replace

from dormouse import dates
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Fact, Note, changes, folded, layout

# In other notes a repeated bullet may be meant: an item in two shopping lists.
_OF_FACTS = ("profile", "user", "project", layout.PERSON)


def tidy(filing: StagedChanges) -> None:
    for note in list(filing.known.notes.values()):
        if not note.pinned and not filing.memory.tree.is_linked(note.path):
            _fix_dates(note, filing)
            if note.type in _OF_FACTS:
                _merge_repeats(filing.known.notes[note.path], filing)


def _fix_dates(note: Note, filing: StagedChanges) -> None:
    """In bullets typed by hand. One with no date is left alone: nobody knows its "tomorrow"."""
    for fact in note.facts:
        typed = fact.said and fact.status == "current" and not fact.sources and fact.done is None
        if typed and (text := dates.absolute(fact.text, fact.said)) != fact.text:
            dated, reason = replace(fact, text=text), f"It was written on {fact.said}"
            filing.add(changes.annotate(fact, dated, reason=reason, verb="Dated"))


def _merge_repeats(note: Note, filing: StagedChanges) -> None:
    alike: dict[tuple[object, ...], list[Fact]] = {}
    for fact in note.facts:
        if fact.status == "current" and fact.done is None and not fact.written[0].isspace():
            # Typed twice with two dates, it is a diary: "Went running".
            day = None if fact.sources else fact.said
            alike.setdefault(
                (folded(fact.text).rstrip("."), fact.section, fact.marks, day), []
            ).append(fact)
    for first, *repeats in alike.values():
        if repeats:
            filing.add(changes.merge(first, repeats, reason="They say the same thing"))
