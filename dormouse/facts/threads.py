"""Open threads: what the owner is waiting for or deciding, until a later message closes it."""

from datetime import date

from dormouse.memory import Fact, NoteLookup

OPEN = "open"


def open_threads(notes: NoteLookup) -> list[Fact]:
    """Oldest first."""
    threads = (fact for fact in notes.facts() if fact.status == "current" and fact.has(OPEN))
    return sorted(threads, key=lambda fact: fact.said or date.min)
