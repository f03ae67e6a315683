"""Which event a reminder is about, and where that event has gone since."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from dormouse.assistant.agenda import events
from dormouse.assistant.agenda.events import Event
from dormouse.assistant.home import Home
from dormouse.dates import Lead, Occasion, TimingError
from dormouse.memory import Fact
from dormouse.text.words import terms

_LONGEST_LEAD = timedelta(days=7)
_FAMILY = frozenset(
    terms("mum mom mother dad father nan gran wife husband sister brother son daughter kids")
)


def event_for(home: Home, upcoming: Sequence[Event], text: str, due: datetime) -> Event | None:
    """The one event in the week after `due` that a reminder's text names.

    A person's name is not enough: "ring Mum" is not about Mum's flight.
    """
    people = " ".join(name for note in home.memory.notes.people() for name in note.names)
    about = events.subject_of(text) - _FAMILY - set(terms(people))
    found = [
        event
        for event in upcoming
        if not event.when.yearly and timedelta() <= event.when.first - due.date() <= _LONGEST_LEAD
        if about & (event.subject - _names(text, event.fact.text))
        or events.subject_of(text) == event.subject
    ]
    return found[0] if len(found) == 1 else None


def time_before(event: Event, lead: Lead, today: date) -> datetime:
    """On the wall clock."""
    when = event.when.within(today, today + timedelta(3660))[0]
    if not lead.amount.seconds:
        return lead.amount.after(datetime.combine(when.first, lead.hour), -1)
    if when.start is None:
        raise TimingError(f"I know no hour for “{event.title}”. Give the reminder's own time.")
    return lead.amount.after(datetime.combine(when.first, when.start), -1)


def latest(facts: Mapping[str, Fact], id: str) -> Fact | None:
    """The fact that has taken this one's place, after any number of moves."""
    fact, seen = facts.get(id), set()
    while fact and fact.successor and fact.id not in seen:
        seen.add(fact.id)
        fact = facts.get(fact.successor.id)
    return fact


def anchor(when: Occasion) -> str:
    return f"{when.first}T{when.start:%H:%M}" if when.start else str(when.first)


def shifted(due: datetime, old: str, new: str) -> datetime:
    """A reminder shortly before the event keeps its lead. An earlier one keeps its hour."""
    before, after = datetime.fromisoformat(old), datetime.fromisoformat(new)
    both_timed = "T" in old and "T" in new
    close = both_timed and before - due.replace(tzinfo=None) <= timedelta(hours=6)
    same_hour = due + (after.date() - before.date())
    too_late = both_timed and same_hour.replace(tzinfo=None) >= after
    return due + (after - before) if close or too_late else same_hour


def _names(*texts: str) -> set[str]:
    """Capitalised words that do not open a text, and a first word that has something."""
    pattern = r"(?<=\s)[A-Z]\w+|^[A-Z]\w+(?='s| has| is)"
    return {term for text in texts for name in re.findall(pattern, text) for term in terms(name)}
