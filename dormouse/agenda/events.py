"""Events: the facts that name a day still to come. Finding, adding and changing them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Protocol, TypeVar

from dormouse.agenda import BRIEF, own_facts
from dormouse.errors import NotFoundError, RefusedError
from dormouse.facts.placement import by_kind
from dormouse.home import Home
from dormouse.lang.dates import (
    Occasion,
    is_birthday,
    occasion,
    repeat_in,
    series_in,
    without_dates,
)
from dormouse.lang.dates.zones import in_own_zone
from dormouse.lang.format import spoken_day, spoken_list
from dormouse.lang.language import is_surely_english
from dormouse.lang.translation import _, spoken
from dormouse.lang.words import fold, terms
from dormouse.memory import Change, Evidence, Fact, Note, Place, changes, mask
from dormouse.memory.formats.fact import iso_date

A_WHILE = timedelta(62)  # in which a series has its next time
PLACE = by_kind("event", None)

# Words that any event may have, so they do not tell one from another.
_GENERIC = frozenset(
    terms(
        "appointment appt booked booking going got gonna see seeing rang called texted emailed "
        "said says phoned moved pushed changed rescheduled rebooked postponed cancelled canceled "
        "instead actually btw ok oh ugh yeah time same im ive its thing apparently happening "
        "come coming start starts arrive arrives guy man lady woman people cant can now week"
    )
)
_LONGEST_GAP = timedelta(days=93)


class HasSubject(Protocol):
    @property
    def subject(self) -> set[str]: ...


Named = TypeVar("Named", bound=HasSubject)


@dataclass(frozen=True)
class Event:
    fact: Fact
    note: Note
    when: Occasion
    what: str = ""
    """Its own words, where the fact's text cannot simply be stripped of its days."""
    beside: tuple[str, ...] = ()
    """Other repeating events on the same line, which a change to this one keeps."""

    @property
    def title(self) -> str:
        """The fact without its days and hours, and with the person that it is filed under."""
        text = mask(self.what, self.fact.id) or title_of(self.fact.text, self.when, self.fact.id)
        if loosely := re.search(r"\bthe (\w+) of \d{4}-|\b(around) \d{4}-", self.fact.text):
            text += "" if self.when.start else f" ({loosely[1] or _('roughly')})"
        text = text or self.note.name
        unnamed = self.note.is_person and not any(fold(n) in fold(text) for n in self.note.names)
        return f"{self.note.name}: {text}" if unnamed else text[0].upper() + text[1:]

    @property
    def place(self) -> Place:
        return replace(self.note.place, section=self.fact.section)

    @property
    def subject(self) -> set[str]:
        person = self.note.name if self.note.is_person else ""
        return subject_of(f"{person} {self.what or self.fact.text}")


@dataclass(frozen=True)
class EventChange(Change):
    wish: str = ""
    """How a card asks for it. The summary is its receipt."""


def title_of(text: str, when: Occasion, source: str = "") -> str:
    """An event's text without its days. An hour that is not certain stays as it was typed."""
    title = mask(without_dates(text, keep_hours=not when.start), source)
    title = re.sub(r"(?: (?:is|are|now|moved|rescheduled))+$", "", title)
    return title.replace(" was born", "'s birthday")


def subject_of(text: str) -> set[str]:
    """The terms by which an event can be told from others."""
    return set(terms(without_dates(text))) - _GENERIC


def occasion_of(fact: Fact, today: date) -> Occasion | None:
    if fact.done is not None or fact.path.startswith(("procedural/", BRIEF.path)):
        return None
    # Reading dates is slow, and an old fact can name a day to come only with a year.
    recent = fact.said and (today - fact.said).days < 366
    if fact.said is None and (series := series_in(fact.text, today)):
        # With no day to count from, "every other week" could be either.
        sure = "INTERVAL=1;" in series[0][1].rule or re.search(r"\d{4}", fact.text)
        return series[0][1] if sure else None
    if not (recent or re.search(r"\d{4}", fact.text) or is_birthday(fact.text)):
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
    found = []
    for note, fact in own_facts(home):
        if fact.status != "current" or not (when := occasion_of(fact, today)):
            continue
        series = series_in(fact.text, fact.said or today) if when.rule else ()
        for each in series:
            beside = tuple(worded(*other) for other in series if other is not each)
            found.append(Event(fact, note, each[1], each[0], beside))
        if not series:
            found.append(_in_own_zone(Event(fact, note, when), home.now()))
    return found


def upcoming(home: Home) -> list[Event]:
    today = home.now().date()
    return [event for event in known(home) if event.when.yearly or event.when.last >= today]


def coming(event: Event, today: date) -> list[Occasion]:
    """The next times of a series, or else the event's one time."""
    return (event.when.rule and event.when.within(today, today + A_WHILE)) or [event.when]


def matching(events: Sequence[Named], words: str) -> list[Named]:
    """The events that fit these words best. Most of the words must be an event's own."""
    wanted = subject_of(words)
    shared = [len(wanted & event.subject) for event in events]
    best = max(shared, default=0)
    return [e for e, count in zip(events, shared, strict=True) if count == best > len(wanted) / 2]


def find(home: Home, words: str, *, repeating: bool = False, whole: bool = False) -> Event:
    """The one upcoming event that `words` name. An ISO day or a repeat narrows the choice.

    With `whole`, a time that was moved out of a series counts as part of it.
    """
    named = re.search(r"\d{4}-\d\d-\d\d", words)
    day = named and iso_date(named[0])
    if repeat := repeat_in(re.sub(r"[()]|\d{4}-\d\d-\d\d", "", words), home.now().date()):
        words, repeating = repeat.what, True
    found = matching(upcoming(home), words)
    found = [event for event in found if day and event.when.within(day, day)] or found
    found = [event for event in found if repeating and event.when.rule] or found
    found = [e for e in found if not (whole and any(_was_moved(e, series) for series in found))]
    if not found:
        raise NotFoundError(
            _(
                "I know of no event to come like “{words}”. One in a calendar is changed there."
            ).format(words=words)
        )
    if len(found) > 1:
        choices = "; ".join(f"{event.title}, {event.when.spoken}" for event in found[:5])
        raise RefusedError(
            _("Several events match “{words}”: {choices}. Say which, with its day.").format(
                words=words, choices=choices
            )
        )
    return found[0]


def worded(what: str, when: Occasion) -> str:
    """A fact's text for an event, which `occasion` reads back as `when`."""
    text = _with_time(what, when)
    read = occasion(text, None)
    if when.start and 10 <= when.start.hour <= 12 and read and read.start != when.start:
        # With no leading zero, the hour of a "run" or a "night shift" could be the evening's.
        hour = f"{when.start:%H:%M}"
        dated = text.removeprefix(what)
        return what + dated.replace(hour, hour + ("pm" if when.start.hour == 12 else "am"), 1)
    return text


def _with_time(what: str, when: Occasion) -> str:
    if when.rule:
        return f"{what} {when.iso}"
    if (spoken() != "en" or not what.isascii()) and not is_surely_english(what):
        return f"{what}: {when.iso.replace(' at ', ' ').replace(' to ', ' - ')}"
    return f"{what} {'from' if when.last > when.first else 'on'} {when.iso}"


def add(what: str, when: Occasion, *evidence: Evidence, place: Place = PLACE) -> EventChange:
    """`what` is without its days and hours."""
    if not what.strip():
        raise RefusedError(_("The event has no name. Say what it is."))
    new = changes.add(place, worded(what, when), evidence, reason=_("The owner said so."))
    return _added(new, mask(what, new.facts[0].id), when)


def add_as_said(text: str, when: Occasion, evidence: Evidence) -> EventChange:
    """`text` is the owner's own words, with their days made absolute."""
    new = changes.add(PLACE, text, [evidence], reason=_("The owner said so."))
    return _added(new, title_of(text, when, new.facts[0].id), when)


def move(event: Event, when: Occasion, evidence: Evidence) -> EventChange:
    """The event's own words with a new time. The old line goes to History.

    Given one day, an event that repeats moves only the occurrence nearest to that day.
    """
    refuse_pinned(event)
    if event.when.rule and not when.rule:
        times = event.when.within(evidence.source.day, when.first + _LONGEST_GAP)
        days = sorted((each.first for each in times), key=lambda day: abs(day - when.first))
        in_its_week = (day for day in days if day.isocalendar()[:2] == when.first.isocalendar()[:2])
        return move_once(event, next(in_its_week, days[0] if days else when.first), when, evidence)
    if when.rule:
        hours = when if when.start else event.when
        when = replace(when, start=hours.start, end=hours.end, skipped=event.when.skipped)
    if when.first == when.last and not event.when.only and not when.rule:
        # A stay that is given only a new first day keeps its length.
        when = replace(when, last=when.first + (event.when.last - event.when.first))
    # An hour that was given in another zone belongs to the old time.
    what = re.sub(
        r" ?\(\d[^)]*[a-z]{2}\)", "", event.what or without_dates(event.fact.text), flags=re.I
    )
    text = "; ".join([worded(what, when), *event.beside])
    new = changes.add(
        event.place, text, [evidence], reason=_("The owner moved it."), marks=event.fact.marks
    )
    wording = _("Move the event “{event}” to {when}"), _("Moved the event “{event}” to {when}")
    return _told(changes.supersede([event.fact], new), wording, event.title, when.spoken)


def skip(event: Event, first: date, last: date, evidence: Evidence) -> EventChange:
    """Leave out the times between two days. An event that does not repeat is cancelled."""
    days = [each.first for each in event.when.within(first, last)]
    if not days:
        raise NotFoundError(
            _("“{event}” is not on then. It is {when}.").format(
                event=event.title, when=event.when.spoken
            )
        )
    if not event.when.rule:
        return cancel(event, evidence)
    when = replace(event.when, skipped=tuple(sorted({*event.when.skipped, *days})))
    change = _rewritten(event, [worded(event.what, when), *event.beside], evidence)
    wording = (
        _("Cancel the event “{event}” on {when} only"),
        _("Cancelled the event “{event}” on {when} only"),
    )
    return _told(change, wording, event.title, ", ".join(map(spoken_day, days)))


def move_once(event: Event, day: date, when: Occasion, evidence: Evidence) -> EventChange:
    """One occurrence is skipped, and becomes an event of its own."""
    if not event.when.rule:
        return move(event, when, evidence)
    skipped = skip(event, day, day, evidence)
    new = add(event.what, when, evidence, place=event.place)
    wording = (
        _("Move the event “{event}” from {day} to {when}, this once"),
        _("Moved the event “{event}” from {day} to {when}, this once"),
    )
    both = replace(new, edits=new.edits + skipped.edits)
    return _told(both, wording, event.title, when.spoken, spoken_day(day))


def cancel(event: Event, evidence: Evidence, others: Sequence[Event] = ()) -> EventChange:
    """For one that repeats, the whole series, with those of `others` that were moved out of it."""
    moved = [other for other in others if _was_moved(other, event)]
    refuse_pinned(event)
    if event.beside:
        change = _rewritten(event, event.beside, evidence)
    else:
        change = changes.retire(event.fact, evidence.source.day, [evidence], reason=_("Cancelled."))
    edits = tuple(edit for each in moved for edit in cancel(each, evidence).edits)
    wording = _("Cancel the event “{event}”, {when}"), _("Cancelled the event “{event}”, {when}")
    times = spoken_list(each.when.spoken for each in (event, *moved))
    return _told(replace(change, edits=change.edits + edits), wording, event.title, times)


def _added(change: Change, title: str, when: Occasion) -> EventChange:
    wording = _("Add the event “{event}”, {when}"), _("Added the event “{event}”, {when}")
    return _told(change, wording, title, when.spoken)


def _told(
    change: Change, wording: tuple[str, str], event: str, when: str, day: str = ""
) -> EventChange:
    wish, summary = (message.format(event=event, when=when, day=day) for message in wording)
    return replace(EventChange(**vars(change)), wish=wish, summary=summary)


def _was_moved(event: Event, series: Event) -> bool:
    """The notes have a moved time as a skipped day, and an event of the same name near it."""
    is_near = any(abs(event.when.first - day) <= _LONGEST_GAP for day in series.when.skipped)
    return is_near and not event.when.rule and fold(event.title) == fold(series.title)


def _in_own_zone(event: Event, now: datetime) -> Event:
    """For an hour in another zone that was typed by hand, or that falls on another day here."""
    text = in_own_zone(event.fact.text, now, across_days=True)
    when = text != event.fact.text and occasion(text, event.fact.said)
    return replace(event, when=when, what=without_dates(text)) if when else event


def _rewritten(event: Event, parts: Sequence[str], evidence: Evidence) -> Change:
    refuse_pinned(event)
    after = replace(event.fact, text="; ".join(parts))
    return changes.annotate(event.fact, after, [evidence])


def refuse_pinned(event: Event) -> None:
    if event.note.pinned:
        raise RefusedError(
            _("{path} is pinned. Edit it by hand, or unpin it.").format(path=event.note.path)
        )
