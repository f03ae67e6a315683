"""Events: the facts that name a day still to come. Finding, moving and cancelling them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from dormouse.assistant.home import Home
from dormouse.dates import BIRTHDAY, Occasion, looks_english, occasion, without_dates
from dormouse.errors import NotFoundError, RefusedError
from dormouse.memory import Change, Evidence, Fact, Note, changes, mask
from dormouse.memory.obsidian import is_template
from dormouse.text.words import fold, terms

# Words that any event may have, so they do not tell one from another.
_GENERIC = frozenset(
    terms(
        "appointment appt booked booking going got gonna see seeing rang called texted emailed "
        "said says phoned moved pushed changed rescheduled rebooked postponed cancelled canceled "
        "instead actually btw ok oh ugh yeah time same im ive its thing apparently happening "
        "come coming start starts arrive arrives guy man lady woman people cant can now"
    )
)


@dataclass(frozen=True)
class Event:
    fact: Fact
    note: Note
    when: Occasion

    @property
    def title(self) -> str:
        """The fact without its days and hours, and with the person that it is filed under."""
        text = title_of(self.fact.text, self.when)
        if loosely := re.search(r"\bthe (\w+) of \d{4}-|\b(around) \d{4}-", self.fact.text):
            text += "" if self.when.start else f" ({loosely[1] or 'roughly'})"
        text = text or self.note.name
        unnamed = self.note.is_person and not any(fold(n) in fold(text) for n in self.note.names)
        return f"{self.note.name}: {text}" if unnamed else text[0].upper() + text[1:]

    @property
    def subject(self) -> set[str]:
        return subject_of(f"{self.note.name * self.note.is_person} {self.fact.text}")


def title_of(text: str, when: Occasion) -> str:
    """An event's text without its days. An hour that is not certain stays as it was typed."""
    title = mask(without_dates(text, keep_hours=not when.start))
    title = re.sub(r"(?: (?:is|are|now|moved|rescheduled))+$", "", title)
    return title.replace(" was born", "'s birthday")


def subject_of(text: str) -> set[str]:
    """The terms by which an event can be told from others."""
    return set(terms(without_dates(text))) - _GENERIC


def own_facts(home: Home) -> list[tuple[Note, Fact]]:
    """Every fact and task in the owner's own notes, but for archived notes and templates."""
    return [
        (note, fact)
        for note in home.memory.notes.all()
        if note.origin == "owner" and not note.archived
        if not is_template(PurePosixPath(note.path), set())
        for fact in note.facts
    ]


def occasion_of(fact: Fact, today: date) -> Occasion | None:
    if fact.done is not None or fact.path.startswith("procedural/"):
        return None
    # Reading dates is slow, and an old fact can name a day to come only with a year.
    recent = fact.said and (today - fact.said).days < 366
    if not (recent or re.search(r"\d{4}", fact.text) or BIRTHDAY.search(fact.text)):
        return None
    found = occasion(fact.text, fact.said)
    if found is None and fact.said and not fact.sources:
        # Typed by hand, "- 2026-05-14: dentist" opens with its day and not with when it was said.
        typed = occasion(f"{fact.said} {fact.text}", None)
        return typed if typed and (fact.said > today or typed.start) else None
    return found


def known(home: Home) -> list[Event]:
    """Every event and birthday that is current, past ones included."""
    today = home.now().date()
    return [
        Event(fact, note, when)
        for note, fact in own_facts(home)
        if fact.status == "current" and (when := occasion_of(fact, today))
    ]


def upcoming(home: Home) -> list[Event]:
    today = home.now().date()
    return [event for event in known(home) if event.when.yearly or event.when.last >= today]


def matching(events: Sequence[Event], words: str) -> list[Event]:
    """The events that fit these words best. Most of the words must be an event's own."""
    wanted = subject_of(words)
    shared = [len(wanted & event.subject) for event in events]
    best = max(shared, default=0)
    return [e for e, count in zip(events, shared, strict=True) if count == best > len(wanted) / 2]


def find(home: Home, words: str) -> Event:
    """The one upcoming event that `words` name. An ISO day among them narrows the choice."""
    day = re.search(r"\d{4}-\d\d-\d\d", words)
    found = matching(upcoming(home), words)
    found = [event for event in found if day and str(event.when.first) == day[0]] or found
    if not found:
        raise NotFoundError(
            f"I know of no event to come like “{words}”. One in a calendar is changed there."
        )
    if len(found) > 1:
        choices = "; ".join(f"{event.title} on {event.when.first}" for event in found[:5])
        raise RefusedError(f"Several events match “{words}”: {choices}. Say which, with its day.")
    return found[0]


def worded(what: str, when: Occasion) -> str:
    """A fact's text for an event, which `occasion` reads back as `when`."""
    if not what.isascii() and not looks_english(what):
        return f"{what}: {when.iso.replace(' at ', ' ').replace(' to ', ' - ')}"
    return f"{what} {'from' if when.last > when.first else 'on'} {when.iso}"


def move(event: Event, when: Occasion, evidence: Evidence) -> Change:
    """The event's own words with a new time. The old line goes to History."""
    _refuse_pinned(event)
    if when.first == when.last:  # A stay that is given only a new first day keeps its length.
        when = replace(
            when, last=when.first + (event.when.last - event.when.first) * (not event.when.only)
        )
    place = replace(event.note.place, section=event.fact.section)
    text = worded(without_dates(event.fact.text), when)
    new = changes.add(place, text, [evidence], reason="The owner moved it.", marks=event.fact.marks)
    moved = changes.supersede([event.fact], new)
    return replace(moved, summary=f"Moved “{event.title}” to {when.spoken}")


def cancel(event: Event, evidence: Evidence) -> Change:
    _refuse_pinned(event)
    retired = changes.retire(event.fact, evidence.source.day, [evidence], reason="Cancelled.")
    return replace(retired, summary=f"Cancelled “{event.title}” ({event.when.spoken})")


def _refuse_pinned(event: Event) -> None:
    if event.note.pinned:
        raise RefusedError(f"{event.note.path} is pinned. Edit it by hand, or unpin it.")
