"""Dormouse's own events and birthdays in iCalendar form. No calendar's events are among them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

import icalendar

from dormouse.agenda import events
from dormouse.home import Home
from dormouse.lang.dates import Occasion
from dormouse.memory.secrets import MASK, PLACEHOLDER

_TIMES = ("dtstart", "dtend", "duration", "rrule", "rdate", "exdate")


@dataclass(frozen=True)
class ExportedEvent:
    uid: str
    event: events.Event
    when: Occasion
    zone: tzinfo
    moves: int
    title: str
    """With no trace of a secret."""


def exported(home: Home) -> Iterator[ExportedEvent]:
    # A moved event keeps the id that it first had, so importing again updates it.
    earlier = {f.successor.id: f.id for f in home.memory.notes.facts() if f.successor}
    parts: Counter[str] = Counter()
    secrets = home.recall.secrets()
    for event in events.known(home):
        title = PLACEHOLDER.sub(MASK, secrets.mask_known(event.title)).replace(MASK, "…")
        title = " ".join(title.split())
        id, seen = event.fact.id, {event.fact.id}
        while id in earlier and earlier[id] not in seen:
            seen.add(id := earlier[id])
        for when in [Occasion(day, day) for day in event.when.only] or [event.when]:
            uid = f"{id}-{parts[id]}@dormouse"
            yield ExportedEvent(uid, event, when, home.settings.zone, len(seen) - 1, title)
            parts[id] += 1


def as_ical(home: Home) -> bytes:
    calendar = _calendar()
    calendar.add("x-wr-calname", "Dormouse")
    for event in exported(home):
        part = _filled(icalendar.Event(), event, home.now())
        part["sequence"] = event.moves + len(event.when.skipped)
        calendar.add_component(part)
    calendar.add_missing_timezones()
    return bytes(calendar.to_ical())


def as_resource(event: ExportedEvent, now: datetime, old: str) -> str:
    """For a CalDAV server. What else the `old` text has, such as an alarm, is kept."""
    parts = icalendar.Calendar.from_ical(old).walk("VEVENT") if old else []
    part = next((part for part in parts if "RECURRENCE-ID" not in part), icalendar.Event())
    part.pop("status", None)
    calendar = _calendar()
    calendar.add_component(_filled(part, event, now))
    calendar.add_missing_timezones()
    return str(calendar.to_ical().decode())


def rewrite(part: Any, values: dict[str, Any], now: datetime) -> None:
    """Give a VEVENT these values in place of all its times, as its next revision."""
    revision = {"sequence": int(part.get("sequence", -1)) + 1, "dtstamp": now.astimezone(UTC)}
    for name in (*_TIMES, *values, *revision):
        part.pop(name, None)
    for name, value in (values | revision).items():
        part.add(name, value)


def _calendar() -> icalendar.Calendar:
    return icalendar.Calendar(prodid="-//Dormouse//Agenda//EN", version="2.0")


def _filled(part: Any, event: ExportedEvent, now: datetime) -> Any:
    rewrite(part, {"uid": event.uid, "summary": event.title, **times(event.when, event.zone)}, now)
    return part


def times(when: Occasion, zone: tzinfo) -> dict[str, Any]:
    """A series is given in the owner's zone, so that it keeps its hour when the clocks change."""
    last = when.first if when.rule else when.last
    hour = when.start if when.first == last else None

    def start(day: date) -> date:
        return (
            datetime.combine(day, hour, zone).astimezone(zone if when.rule else UTC)
            if hour
            else day
        )

    end = start(last) + (when.length if hour else timedelta(1))
    found: dict[str, Any] = {"dtstart": start(when.first), "dtend": end}
    if rule := "FREQ=YEARLY" if when.yearly else when.rule:
        found["rrule"] = icalendar.vRecur.from_ical(rule)
    if when.rule and when.last < date.max:
        until = datetime.combine(when.last, time(23, 59), zone).astimezone(UTC)
        found["rrule"]["UNTIL"] = until if hour else when.last
    if when.skipped:
        found["exdate"] = [start(day) for day in when.skipped]
    return found
