"""Changes to events that Dormouse did not make. Each waits in a queue once it is approved."""

import re
from copy import deepcopy
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import icalendar
import recurring_ical_events

from dormouse.agenda import calendars, events, export
from dormouse.agenda.ical import Feed, uid_of
from dormouse.agenda.phone.server import RejectedError, Resource, Server
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.dates import Occasion
from dormouse.lang.encoding import digest
from dormouse.lang.translation import _

_SEARCHED = timedelta(366)
_COMPARED = timedelta(62)


@dataclass(frozen=True)
class OtherEvent:
    title: str
    when: Occasion
    """Its next time, or the one that was asked for."""
    text: str
    repeats: bool

    @property
    def subject(self) -> set[str]:
        return events.subject_of(self.title)

    @property
    def has_guests(self) -> bool:
        return "\nATTENDEE" in self.text

    def is_also(self, noted: events.Event) -> bool:
        return not noted.when.rule and _is_same(noted.title, noted.when, self.title, self.when)


def holds(feed: Feed, title: str, when: Occasion) -> bool:
    """Whether it has that event. Of a series, the first weeks are compared."""
    last = when.first + _COMPARED
    there, times = list(feed.between(when.first, last)), when.within(when.first, last)
    return bool(times) and all(
        any(_is_same(title, each, entry.title, at) for entry, at in there) for each in times
    )


def _is_same(title: str, when: Occasion, other: str, at: Occasion) -> bool:
    if when.first != at.first or when.last > at.last or when.start not in (None, at.start):
        return False
    mine, theirs = events.subject_of(title), events.subject_of(other)
    return bool(mine and theirs and (mine <= theirs or (when.start and theirs <= mine)))


def version(text: str) -> str:
    """A digest of titles and times, the same however a server rewrites the text."""
    entries = Feed(calendars.unfolded(text), UTC).entries
    rules = [(sorted(rule.split(";")), until) for e in entries for rule, until in e.rules]
    times = [(e.title, e.start, e.length, e.extra, sorted(map(str, e.skipped))) for e in entries]
    offsets = [e.zone and e.zone.utcoffset(e.start) for e in entries]
    return digest(rules, *sorted(map(str, zip(times, offsets, strict=True))))


def find(home: Home, words: str, day: date | None) -> OtherEvent | None:
    """None unless it fits the words better than any of Dormouse's own events does."""
    first, found = day or home.now().date(), []
    for text in re.split(r"(?m)^(?=BEGIN:VCALENDAR)", calendars.account_copy(home)):
        feed = Feed(text, home.settings.zone)
        times = sorted(feed.between(first, day or first + _SEARCHED), key=lambda t: t[1].first)
        for entry, when in times[:1]:
            repeats = len(feed.entries) > 1 or bool(entry.rules or entry.extra)
            found.append(OtherEvent(calendars.shown_title(entry.title), when, text, repeats))
    own = [each for each in events.upcoming(home) if not day or each.when.within(day, day)]
    own = [each for each in own if not any(other.is_also(each) for other in found)]
    candidates: list[events.HasSubject] = [*own, *found]
    best = events.matching(candidates, words)
    if not (best and isinstance(best[0], OtherEvent)):
        return None
    if len(best) > 1:
        raise RefusedError(
            _("Several events in the calendar match “{words}”. Say which day.").format(words=words)
        )
    return best[0]


def completed(new: Occasion, old: Occasion) -> Occasion:
    """It keeps its hour and its length, unless new ones are given."""
    if new.first < new.last or new.end:
        return new
    if not (start := new.start or old.start):
        return replace(new, last=new.first + (old.last - old.first))
    if not old.end:
        return replace(new, start=start)
    end = datetime.combine(new.first, start) + old.length
    return replace(new, last=end.date(), start=start, end=end.time())


def changed(home: Home, event: OtherEvent, new: Occasion | None) -> str:
    """Its text with `event.when` moved to `new`, or left out."""
    if not (new or event.repeats):
        return ""
    calendar: Any = icalendar.Calendar.from_ical(event.text)
    zone, part = home.settings.zone, calendar.events[0]
    if event.repeats:
        start = datetime.combine(event.when.first, event.when.start or time(), zone)
        part = deepcopy(recurring_ical_events.of(calendar).at(start)[-1])
        replaced = part["RECURRENCE-ID"].dt
        for other in calendar.events:
            if "RECURRENCE-ID" in other and other["RECURRENCE-ID"].dt == replaced:
                calendar.subcomponents.remove(other)
            elif "RECURRENCE-ID" not in other and not new:
                other.add("exdate", replaced)
        if new:
            calendar.add_component(part)
    if new:
        times = export.times(new, zone)
        if new.start and new.end and new.last > new.first:  # Not whole days, as a stay would be.
            start = datetime.combine(new.first, new.start, zone).astimezone(UTC)
            times = {"dtstart": start, "dtend": start + new.length}
        export.rewrite(part, times, home.now())
    return str(calendar.to_ical().decode()) if calendar.events else ""


def waiting(home: Home) -> list[Any]:
    return home.state.rows("SELECT number, before, after FROM caldav_edits ORDER BY number")


def send(home: Home, server: Server, remote: dict[str, Resource]) -> None:
    """An event that has changed since the card showed it is left alone."""
    for number, before, after in waiting(home):
        uid = uid_of(calendars.unfolded(before or after))
        found = remote.get(uid)
        text, problem = found.text if found else "", ""
        if _details(text) == _details(before):
            try:
                remote[uid] = server.write(uid, found, after)
            except RejectedError as error:
                problem = str(error)
        elif version(text) != version(after):  # Otherwise it was sent, and the reply was lost.
            problem = _("it was changed there meanwhile")
        with home.state.transaction() as db:
            db.execute("DELETE FROM caldav_edits WHERE number = ?", (number,))
            if problem:
                tell_left_alone(home, before or after, problem)
        if uid in remote and not remote[uid].text:
            del remote[uid]


def tell_left_alone(home: Home, text: str, why: str) -> None:
    title = calendars.shown_title(next((e.title for e in Feed(text, UTC).entries), ""))
    notice = _("“{event}” was left alone in the calendar: {why}.")
    home.state.notices.announce(notice.format(event=title, why=why))


def _details(text: str) -> tuple[str, list[str]]:
    kept = r"(?m)^(?:LOCATION|DESCRIPTION|TRIGGER|ATTENDEE)\b.*:(.*)"
    return version(text), sorted(re.findall(kept, calendars.unfolded(text)))
