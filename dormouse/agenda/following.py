"""Which event a reminder is about, and where that event has gone since."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from dormouse.agenda import events
from dormouse.agenda.events import Event
from dormouse.home import Home
from dormouse.lang.cues import cues_for
from dormouse.lang.dates import Lead, Occasion, Schedule, TimingError, read_schedule
from dormouse.lang.translation import _
from dormouse.lang.words import terms
from dormouse.memory import Fact

_LONGEST_LEAD = timedelta(days=7)
_FAMILY = frozenset(
    terms("mum mom mother dad father nan gran wife husband sister brother son daughter kids")
)


def event_for(home: Home, upcoming: Sequence[Event], text: str, due: datetime) -> Event | None:
    """The one event in the week after `due` that a reminder's text names.

    A person's name is not enough: "ring Mum" is not about Mum's flight. Only English has lists of
    the words that say too little, so in another language the text must have all of the event's.
    """
    people = " ".join(name for note in home.memory.notes.people() for name in note.names)
    said = events.subject_of(text)
    about = said - _FAMILY - set(terms(people))

    def is_named(event: Event) -> bool:
        if cues_for(text) or cues_for(event.fact.text):
            return bool(event.subject) and event.subject <= said
        return said == event.subject or bool(about & event.subject - _names(text, event.fact.text))

    found = [
        event
        for event in upcoming
        if not (event.when.yearly or event.when.rule)
        if timedelta() <= event.when.first - due.date() <= _LONGEST_LEAD and is_named(event)
    ]
    return found[0] if len(found) == 1 else None


def schedule_before(home: Home, lead: Lead) -> tuple[Schedule, Event] | None:
    """None if the lead names no event. A reminder follows only an event that takes place once."""
    if not events.matching(events.upcoming(home), lead.event):
        return None
    event, now = events.find(home, lead.event), home.now()
    times = event.when.within(now.date(), now.date() + timedelta(800)) or [event.when]
    when = next((each for each in times if not each.is_past(now)), times[0])
    hour = when.start if lead.amount.seconds else lead.hour
    if hour is None:
        raise TimingError(
            _("I know no hour for “{event}”. Give the reminder's own time.").format(
                event=event.title
            )
        )
    wall = lead.amount.after(datetime.combine(when.first, hour), -1)
    schedule = read_schedule(f"{wall:%Y-%m-%dT%H:%M}", now)
    repeats = event.when.yearly or event.when.rule
    return replace(schedule, event="" if repeats else event.fact.id), event


def event_with(home: Home, id: str | None) -> Event | None:
    """The upcoming event that has this fact's id, or has taken its place."""
    fact = id and latest({fact.id: fact for fact in home.memory.notes.facts()}, id)
    return next((e for e in events.upcoming(home) if e.fact.id == fact.id), None) if fact else None


def latest(facts: Mapping[str, Fact], id: str) -> Fact | None:
    """The fact that has taken this one's place, after any number of moves."""
    fact, seen = facts.get(id), set()
    while fact and fact.successor and fact.id not in seen:
        seen.add(fact.id)
        fact = facts.get(fact.successor.id)
    return fact


def anchor(when: Occasion) -> str:
    return f"{when.first}T{when.start:%H:%M}" if when.start else str(when.first)


def changed(row: sqlite3.Row, due: datetime, fact: Fact, now: datetime) -> dict[str, str]:
    """The columns of a reminder that change, now that its event is `fact`.

    A dash before the anchor marks a cancellation that undo reverses.
    """
    when, old = events.occasion_of(fact, now.date()), row["anchor"].lstrip("-")
    if when is None or when.rule:
        return {}
    if fact.status == "superseded":
        called_off = row["status"] == "waiting" and (fact.until or when.last) <= when.last
        return {"status": "cancelled", "anchor": f"-{old}"} if called_off else {}
    if (new := anchor(when)) == row["anchor"]:
        return {}
    due = _shifted(due, old, new)
    status = "sent" if row["status"] == "sent" and due <= now else "waiting"
    return {"status": status, "start": due.astimezone(UTC).isoformat(), "anchor": new}


def _shifted(due: datetime, old: str, new: str) -> datetime:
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
