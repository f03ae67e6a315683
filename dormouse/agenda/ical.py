"""Reading iCalendar text as servers write it, one entry at a time.

icalendar splits the lines and dateutil expands the rules. Neither gets the whole file: one bad
line would cost every event, and icalendar shares the zones of one file with all others.
"""

import io
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from typing import Any, cast
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from dateutil.tz import tzical
from icalendar import vDuration
from icalendar.parser import Contentline, Parameters
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from dormouse.lang.dates import Occasion
from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.dates.zones import zone_meant
from dormouse.lang.translation import _

_ZONE_LINE = re.compile(r"(?:BEGIN|END|TZOFFSET(?:FROM|TO)|DTSTART|RRULE|RDATE)[:;]", re.I)
_PERIODS = {"HOURLY": timedelta(hours=1), "DAILY": timedelta(1), "WEEKLY": timedelta(7)}
_LAST_YEAR = 2100
_EARLIEST, _LATEST = datetime.combine(date.min, time()), datetime.combine(date.max, time())
_STEPS = 100_000  # Function calls for one rule: about a tenth of a second.
_BAD_VALUE = (ValueError, TypeError, LookupError, OverflowError, OSError)


class UnreadableEntryError(Exception):
    """Its text is the reason, for the owner."""


@dataclass
class Component:
    """The lines between a BEGIN and its END, by property. A line is split only when it is used."""

    name: str
    parent: "Component | None"
    lines: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    source: list[str] = field(default_factory=list)

    def all(self, name: str) -> Iterator[tuple[str, Any]]:
        """Each value that is not empty, with its parameters."""
        for line in self.lines.get(name, ()):
            try:
                _name, parameters, value = Contentline(line).parts()  # type: ignore[no-untyped-call]
            except ValueError:
                # The whole line is no time, so a time whose zone is garbled is not guessed at.
                parameters, value = Parameters(), line if "TZID" in line else line.partition(":")[2]
            if value.strip():
                yield value.strip(), parameters

    def get(self, name: str) -> str:
        return next((value for value, _parameters in self.all(name)), "")


@dataclass(frozen=True)
class Entry:
    """An event or a series. Its times are on the wall clock of `zone`, which whole days lack."""

    title: str
    place: str
    busy: bool
    zone: tzinfo | None
    start: datetime
    length: timedelta
    rules: tuple[tuple[str, datetime], ...]
    """Each RRULE, with its UNTIL apart."""
    extra: tuple[datetime, ...]
    skipped: frozenset[date]
    """Moments, and whole days."""
    span: tuple[datetime, datetime] = (_EARLIEST, _LATEST)
    shift: timedelta = timedelta()
    """Where "this and all later ones" were moved: which they are, and by how much."""

    def between(self, first: date, last: date, zone: tzinfo, steps: int) -> list[Occasion]:
        # Wider each way, since its own zone may put it on another day than the owner's.
        since = datetime.combine(first, time()) - self.shift - self.length - timedelta(2)
        until = datetime.combine(last, time()) - self.shift + timedelta(3)
        starts = {self.start, *self.extra}
        for rule, end in self.rules:
            with _at_most(steps):
                series = rrulestr(rule, dtstart=self._start_near(rule, since))
                starts.update(series.between(since, min(until, end), inc=True))
        if len(starts) > 25 * (until - since).days:
            raise UnreadableEntryError(_("it repeats more often than hourly"))
        found = (
            self._occasion(start + self.shift, zone)
            for start in sorted(starts)
            if since <= start <= until and self.span[0] <= start < self.span[1]
            if start not in self.skipped and start.date() not in self.skipped
        )
        return [when for when in found if when.within(first, last)]

    def _start_near(self, rule: str, since: datetime) -> datetime:
        """A later start of the same series, which spares counting through its past years."""
        parts = rule_parts(rule)
        if "COUNT" in parts or parts["FREQ"] not in _PERIODS:
            return self.start
        period = _PERIODS[parts["FREQ"]] * int(parts.get("INTERVAL", 1))
        return self.start + period * max(0, (since - self.start) // period - 1)

    def _occasion(self, start: datetime, zone: tzinfo) -> Occasion:
        end = start + self.length
        if self.zone:
            start, end = (at.replace(tzinfo=self.zone).astimezone(zone) for at in (start, end))
        last = max(start, end - timedelta(seconds=1)).date()  # The end is not included.
        if not self.zone:
            return Occasion(start.date(), last)
        return Occasion(start.date(), last, start.time(), end.time() if end > start else None)


class Feed:
    """`zone` is the owner's, and `owner` any text that may hold their email address."""

    def __init__(self, text: str, zone: tzinfo, owner: str = "") -> None:
        parts = _components(text)
        events = [part for part in parts if part.name == "VEVENT"]
        self.name = parts[0].get("X-WR-CALNAME")
        self.entries: list[Entry] = []
        self.unread: dict[str, str] = {}
        """The reason why, by title."""
        self._owners_zone = self._zone = zone
        self._defined = {
            p.get("TZID").replace(", ", ","): p for p in parts if p.name == "VTIMEZONE"
        }
        self._zone_named = cache(self._find_zone)
        self._is_zoned = False
        with suppress(UnreadableEntryError):
            self._zone = self._zone_named(parts[0].get("X-WR-TIMEZONE"))
            self._is_zoned = True
        self._owners = _owners(events, f"{self.name} {owner}".casefold())
        series = defaultdict(list)
        for event in events:
            series[event.get("UID") or id(event)].append(event)
        for versions in series.values():
            self.entries += self._series(_latest(versions))

    def between(self, first: date, last: date) -> Iterator[tuple[Entry, Occasion]]:
        return ((entry, when) for entry in self.entries for when in self.times(entry, first, last))

    def times(self, entry: Entry, first: date, last: date) -> list[Occasion]:
        # Less for each entry that has failed, so that many endless ones cannot add up.
        steps = _STEPS // (1 + len(self.unread)) + 10 * ((last - first).days + 30)
        with self._reading(entry.title):
            return entry.between(first, last, self._owners_zone, steps)
        self.entries = [other for other in self.entries if other is not entry]
        return []

    @contextmanager
    def _reading(self, title: str) -> Iterator[None]:
        try:
            yield
        except UnreadableEntryError as error:
            self.unread[title] = str(error)
        except _BAD_VALUE:
            self.unread[title] = _("its time or repeat is malformed")

    def _series(self, events: Sequence[Component]) -> list[Entry]:
        """The events of one UID. Each with a RECURRENCE-ID takes the place of one occurrence."""
        series: list[Entry] = []
        single: list[Entry] = []
        for event in sorted(events, key=lambda event: event.get("RECURRENCE-ID")):
            with self._reading(event.get("SUMMARY") or "Busy"):
                own = [] if self._is_off(event) else [self._entry(event)]
                if not (replaces := next(event.all("RECURRENCE-ID"), None)):
                    series += own
                elif series and replaces[1].get("RANGE") == "THISANDFUTURE":
                    old = series.pop()
                    cut = self._wall(self._moment(*replaces), old.zone)
                    series.append(replace(old, span=(old.span[0], cut)))
                    for new in own:
                        later = replace(old, title=new.title, place=new.place, length=new.length)
                        series.append(
                            replace(later, span=(cut, old.span[1]), shift=new.start - cut)
                        )
                else:
                    single += (replace(new, rules=()) for new in own)
                    series = [
                        replace(old, skipped=old.skipped | {self._skip(*replaces, old.zone)})
                        for old in series
                    ]
        return series + single

    def _is_off(self, event: Component) -> bool:
        """Cancelled, or declined by the owner. Another guest's refusal does not count."""
        declined = {
            bool(re.search('PARTSTAT="?DECLINED', line, re.IGNORECASE))
            for line in event.lines.get("ATTENDEE", ())
            if not self._owners or _email(line) in self._owners
        }
        label, *title = re.split(r"\s?[:：]", event.get("SUMMARY"))
        called_off = in_any_language("cancelled", "cancell?ed(?: event)?|declined")
        cancelled = _is_cancelled(event) or (title and called_off.fullmatch(label))
        return bool(cancelled) or declined == {True}

    def _entry(self, event: Component) -> Entry:
        if not (begins := next(event.all("DTSTART"), None)):
            raise UnreadableEntryError(_("it has no start"))
        flags = (event.get(f"X-MICROSOFT-{kind}-ALLDAYEVENT") for kind in ("CDO", "MSNCALENDAR"))
        zone = None
        if not _is_a_day(begins[0]) and "TRUE" not in map(str.upper, flags):
            zone = self._moment(*begins).tzinfo or self._zone
            # Google gives a series in UTC, and means it to keep its hour in the calendar's zone.
            zone = self._zone if zone is UTC and self._is_zoned else zone
        start = end = self._wall(self._moment(*begins), zone)
        if ends := next(event.all("DTEND"), None):
            if int(ends[0][:4]) > _LAST_YEAR:
                raise UnreadableEntryError(_("it never ends"))
            end = self._wall(self._moment(*ends), zone)
        if end <= start and (duration := event.get("DURATION")):
            end = start + vDuration.from_ical(duration)  # type: ignore[no-untyped-call]
        return Entry(
            title=event.get("SUMMARY") or "Busy",
            place=event.get("LOCATION"),
            busy=event.get("TRANSP").upper() != "TRANSPARENT",
            zone=zone,
            start=start,
            length=max(end - start, timedelta()),
            rules=tuple(self._rule(rule, zone) for rule, _parameters in event.all("RRULE")),
            extra=tuple(
                datetime.combine(self._moment(*each), start.time())
                if _is_a_day(each[0])
                else self._wall(self._moment(*each), zone)
                for each in _listed(event, "RDATE")
            ),
            skipped=frozenset(self._skip(*each, zone) for each in _listed(event, "EXDATE")),
        )

    def _rule(self, text: str, zone: tzinfo | None) -> tuple[str, datetime]:
        parts, end = rule_parts(text), _LATEST
        if int(parts.get("INTERVAL", 1)) < 1:
            raise UnreadableEntryError(_("it repeats at an interval of 0"))
        if parts["FREQ"] in ("MINUTELY", "SECONDLY"):
            raise UnreadableEntryError(_("it repeats more often than hourly"))
        if int(parts.get("COUNT", 1)) < 1:
            del parts["COUNT"]
        if (until := parts.pop("UNTIL", "")) and int(until[:4]) <= _LAST_YEAR:
            moment = self._moment(until, {})
            if _is_a_day(until):
                end = datetime.combine(moment, time.max)
            elif zone is None and moment.minute == 59:  # The end of the last day, somewhere.
                end = self._wall(moment + timedelta(seconds=60 - moment.second), None)
                end -= timedelta(seconds=1)
            else:
                end = self._wall(moment, zone)
        return ";".join(f"{name}={value}" for name, value in parts.items()), end

    def _skip(self, value: str, parameters: Any, zone: tzinfo | None) -> date:
        moment = self._moment(value, parameters)
        return moment.date() if _is_a_day(value) else self._wall(moment, zone)

    def _moment(self, value: str, parameters: Any) -> datetime:
        moment, name = datetime.fromisoformat(value.upper()), parameters.get("TZID")
        if moment.tzinfo or not name or _is_a_day(value):
            return moment
        name = name if isinstance(name, str) else ",".join(name)  # A comma splits a parameter.
        return moment.replace(tzinfo=self._zone_named(name.replace(", ", ",")))

    def _wall(self, moment: datetime, zone: tzinfo | None) -> datetime:
        """On the zone's clock. With no zone, the start of the day that is meant."""
        if zone:
            return (moment.astimezone(zone) if moment.tzinfo else moment).replace(tzinfo=None)
        if moment.tzinfo is UTC:  # Outlook gives a whole day as its local midnight, in UTC.
            local = moment.astimezone(self._zone)
            moment = local if local.time() == time() else moment + timedelta(hours=11, minutes=59)
        elif moment.time() >= time(23, 59):
            moment += timedelta(minutes=1)
        return datetime.combine(moment, time())

    def _find_zone(self, name: str) -> tzinfo:
        """A place in the zone database, the file's own definition, or another well-known name."""
        with suppress(*_BAD_VALUE):
            if "/" in name:
                return ZoneInfo(name)
        with suppress(UnreadableEntryError, *_BAD_VALUE):
            return _defined_zone(self._defined[name])
        if offset := re.fullmatch(r"(?:GMT|UTC)([+-])(\d\d?):?(\d\d)?", name):
            ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(ahead if offset[1] == "+" else -ahead)
        if shown := re.fullmatch(r"\((?:GMT|UTC) ?([+-]\d\d[:.]\d\d)?\)(.+)", name):
            # Outlook's display name: the first of its places that has the offset stated.
            stated = time.fromisoformat(f"00:00{shown[1] or 'Z'}".replace(".", ":")).utcoffset()
            for place in map(str.strip, re.split("[,:;(]", shown[2])):
                windows = WINDOWS_TO_OLSON.get(place.replace(" Time", " Standard Time"), place)
                zone = UTC if place == "Coordinated Universal Time" else zone_meant(windows)
                seasons = (datetime(_LAST_YEAR, month, 1, tzinfo=zone) for month in (1, 7))
                if zone and stated in (moment.utcoffset() for moment in seasons):
                    return zone
        # Some programs put their own name first: /mozilla.org/20050126_1/Europe/Berlin.
        for key in (WINDOWS_TO_OLSON.get(name, name), "/".join(name.split("/")[-2:])):
            with suppress(*_BAD_VALUE):
                return ZoneInfo(key)
        raise UnreadableEntryError(_("its time zone is unknown"))


def uid_of(text: str) -> str:
    """Of the first event."""
    return next((part.get("UID") for part in _components(text) if part.name == "VEVENT"), "")


def _components(text: str) -> list[Component]:
    """All of them, in order. One whose END is missing stops where the next event begins."""
    found = [calendar := Component("VCALENDAR", None)]
    current = calendar
    for line in text.split("\n")[1:]:
        name = re.split("[:;]", line, maxsplit=1)[0].strip().upper()
        if name == "BEGIN":
            kind = line.partition(":")[2].strip().upper()
            parent = calendar if kind in ("VEVENT", "VTIMEZONE") else current
            found.append(current := Component(kind, parent))
            calendar = current if kind == "VCALENDAR" else calendar
        current.lines[name].append(line)
        for part in (current, current.parent):
            if part and part.name == "VTIMEZONE":
                part.source.append(line)
        if name == "END":
            current = current.parent or calendar
    return found


def _defined_zone(definition: Component) -> tzinfo:
    opening, *lines = filter(_ZONE_LINE.match, definition.source)
    # Outlook's rules start in 1601, and every look-up would count from there.
    text = re.sub(r"DTSTART:1[0-8]\d\d", "DTSTART:1970", "\n".join([opening, "TZID:own", *lines]))
    with _at_most(2 * _STEPS):
        zone = cast("tzinfo", tzical(io.StringIO(text)).get())
        datetime(_LAST_YEAR, 12, 31, tzinfo=zone).utcoffset()
    return zone


def _latest(versions: Sequence[Component]) -> list[Component]:
    """Of each occurrence, the highest SEQUENCE. Events that merely share a UID all stay."""

    def rank(event: Component) -> tuple[int, bool]:
        return int(re.sub(r"\D", "", event.get("SEQUENCE"))[:9] or 0), _is_cancellation(event)

    if len(versions) == 1:
        return list(versions)
    highest = {event.get("RECURRENCE-ID"): rank(event) for event in sorted(versions, key=rank)}
    return [event for event in versions if rank(event) == highest[event.get("RECURRENCE-ID")]]


def _owners(events: Sequence[Component], hints: str) -> set[str]:
    """The owner's email address. No property gives it, but it is on every invitation."""
    invitations = [
        {_email(who) for name in ("ATTENDEE", "ORGANIZER") for who in event.lines.get(name, ())}
        for event in events
        if "ATTENDEE" in event.lines
    ]
    named = set(re.findall(r"[\w.+-]+@[\w.-]+\w", hints)) & set().union(*invitations)
    return named or (set.intersection(*invitations) if invitations else set())


def _email(attendee: str) -> str:
    return attendee.rpartition(":")[2].strip().casefold()


def _is_cancelled(event: Component) -> bool:
    return event.get("STATUS").upper() == "CANCELLED" or _is_cancellation(event)


def _is_cancellation(event: Component) -> bool:
    return bool(event.parent and event.parent.get("METHOD").upper() == "CANCEL")


def _is_a_day(value: str) -> bool:
    return len(value) <= len("2026-03-02")


def _listed(event: Component, name: str) -> Iterator[tuple[str, Any]]:
    for values, parameters in event.all(name):
        starts = (value.partition("/")[0].strip() for value in values.split(","))
        yield from ((start, parameters) for start in starts if start)


def rule_parts(rule: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in "".join(rule.upper().split()).split(";"))
    ignored = ("X-", "BYSECOND")
    return {name: value for name, _equals, value in pairs if value and not name.startswith(ignored)}


@contextmanager
def _at_most(steps: int) -> Iterator[None]:
    """Stop the body after so many function calls.

    dateutil looks for a rule's next time until the year 9999, with no way to interrupt it, and a
    rule such as "every 30 February" has none.
    """
    left = iter(range(steps))

    def count(*_frame: object) -> None:
        if next(left, None) is None:
            raise UnreadableEntryError(_("its repeat takes too long to work out"))

    tracer = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(tracer)
