"""One agenda of events, birthdays, reminders and tasks that are due."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import combinations, groupby
from typing import Literal

from dormouse.assistant import reminders
from dormouse.assistant.agenda import calendars, events
from dormouse.assistant.format import shortened
from dormouse.assistant.home import Home
from dormouse.assistant.notes import tasks
from dormouse.dates import BIRTHDAY, Occasion, spoken_day
from dormouse.errors import RefusedError

WEEK = 7
LONGEST = 732

Kind = Literal["event", "birthday", "reminder", "task"]


@dataclass(frozen=True)
class AgendaItem:
    """One thing on one day. An event that lasts several days has an item for each."""

    day: date
    time: time | None
    title: str
    kind: Kind
    remarks: tuple[str, ...] = ()
    when: Occasion | None = None
    calendar: str = ""
    busy: bool = True
    is_repeat: bool = False
    """A later day of something that is listed already."""
    is_routine: bool = False
    """A daily reminder, or something that began on an earlier day."""
    clashes: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        remarks = [*self.remarks, *[f"from the calendar “{self.calendar}”"] * bool(self.calendar)]
        remarks += [f"clashes with {' and '.join(self.clashes)}"] * bool(self.clashes)
        return f"{self.title} ({'; '.join(remarks)})" if remarks else self.title

    def line(self) -> str:
        ends = self.when.end if self.when and self.when.first == self.when.last else None
        hours = "\u2013".join(f"{at:%H:%M}" for at in (self.time, ends) if at)
        label = {"reminder": "Reminder:", "task": "To do:"}.get(self.kind, "")
        return " ".join(filter(None, ["⚠" * bool(self.clashes), hours, label, self.text]))


def refresh(home: Home) -> None:
    """Bring calendars and reminders up to date. It may wait for a calendar's server."""
    calendars.refresh(home)
    reminders.follow_events(home)


def ahead(home: Home, days: int = WEEK) -> list[AgendaItem]:
    """Today and the days after it."""
    today = home.now().date()
    return between(home, today, today + timedelta(days - 1))


def between(home: Home, first: date, last: date) -> list[AgendaItem]:
    """In order of day and hour. It writes nothing and fetches nothing."""
    if not 0 <= (last - first).days < LONGEST or not 1900 < first.year < 2900:
        raise RefusedError("Give a first day and a last day, at most two years apart.")
    items = [
        *_with_clashes(
            _without_duplicates([*_calendars(home, first, last), *_own(home, first, last)])
        ),
        *_reminders(home, first, last),
        *_tasks(home, first, last),
    ]
    return sorted(items, key=lambda item: (item.day, item.kind == "task", item.time or time.min))


def clashes_on(home: Home, day: date) -> list[str]:
    clashing = [item for item in between(home, day, day) if item.clashes]
    both = " and ".join(f"“{item.title}” at {item.time:%H:%M}" for item in clashing)
    return [f"⚠ Clash on {spoken_day(day)}: {both}."] if clashing else []


def day_name(day: date, today: date) -> str:
    name = spoken_day(day) + (f" {day.year}" if abs((day - today).days) > 300 else "")
    near = {0: "Today, ", 1: "Tomorrow, "}.get((day - today).days, "")
    return near + name


def by_day(items: Sequence[AgendaItem], today: date) -> list[tuple[str, list[str]]]:
    """Each day's name and lines. What lasts or repeats daily is shown on its first day only."""
    shown = (item for item in items if not item.is_repeat)
    days = groupby(shown, lambda item: item.day)
    return [(day_name(day, today), [item.line() for item in group]) for day, group in days]


def lines(items: Sequence[AgendaItem], today: date) -> list[str]:
    days = by_day(items, today)
    return [line for name, day in days for line in (name, *(f"• {item}" for item in day))]


def for_model(items: Sequence[AgendaItem], now: datetime, room: int) -> list[str]:
    """One line for each item, with its ISO day, in about `room` characters."""
    shown: list[str] = []
    listed = [item for item in items if not item.is_repeat]
    for item in listed:
        over = " (over)" if item.when and item.when.is_past(now) else ""
        line = shortened(f"{spoken_day(item.day)[:3]} {item.day} {item.line()}{over}", 300)
        if (room := room - len(line) - 1) < 0:
            return [*shown, f"… and {len(listed) - len(shown)} more, from {item.day} on"]
        shown.append(line)
    return shown


def _own(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for event in events.known(home):
        for when in event.when.within(first, last):
            kind: Kind = "birthday" if when.yearly else "event"
            item = AgendaItem(when.first, when.start, event.title, kind, (), when)
            yield from _each_day(item, when, first, last)


def _calendars(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for event in calendars.between(home, first, last):
        when = event.when
        kind: Kind = "birthday" if not when.start and BIRTHDAY.search(event.title) else "event"
        item = AgendaItem(
            when.first, when.start, event.title, kind, (), when, event.calendar, event.busy
        )
        yield from _each_day(item, when, first, last)


def _each_day(item: AgendaItem, when: Occasion, first: date, last: date) -> Iterator[AgendaItem]:
    if when.last > when.first:
        item = replace(item, remarks=(*item.remarks, f"until {spoken_day(when.last)}"))
    start = max(first, when.first)
    for later in range((min(last, when.last) - start).days + 1):
        day = start + timedelta(later)
        yield replace(
            item,
            day=day,
            time=item.time if day == when.first else None,
            is_repeat=later > 0,
            is_routine=day > when.first,
        )


def _without_duplicates(items: list[AgendaItem]) -> Iterator[list[AgendaItem]]:
    """Each day's items. Of two for the same thing, the one with an hour, or the calendar's."""
    ordered = sorted(items, key=lambda item: (item.day, item.time is None, not item.calendar))
    for _, day in groupby(ordered, lambda item: item.day):
        kept: list[AgendaItem] = []
        for item in day:
            if not any(_same(item, other) for other in kept):
                kept.append(item)
        yield kept


def _same(item: AgendaItem, other: AgendaItem) -> bool:
    if item.time not in (None, other.time) or item.kind != other.kind:
        return False
    if item.calendar:
        return item.title == other.title
    mine, theirs = events.subject_of(item.title), events.subject_of(other.title)
    return 2 * len(mine & theirs) > min(len(mine), len(theirs))


def _with_clashes(days: Iterator[list[AgendaItem]]) -> Iterator[AgendaItem]:
    for day in days:
        clashes: dict[AgendaItem, tuple[str, ...]] = {}
        for one, other in combinations([item for item in day if item.time and item.busy], 2):
            if one.when and other.when and one.when.overlaps(other.when):
                clashes[one] = (*clashes.get(one, ()), f"“{other.title}”")
                clashes[other] = (*clashes.get(other, ()), f"“{one.title}”")
        yield from (replace(item, clashes=clashes.get(item, ())[:2]) for item in day)


def _reminders(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for sent in reminders.log(home, first, last):
        yield AgendaItem(
            sent.time.date(),
            sent.time.time(),
            sent.text,
            "reminder",
            (sent.outcome,),
            is_routine=True,
        )
    listed = set()
    for reminder in reminders.between(home, first, last):
        daily = reminder.is_daily and reminder.id in listed
        listed.add(reminder.id)
        day, hour, remarks = reminder.due.date(), reminder.due.time(), (reminder.repeats,)
        yield AgendaItem(
            day,
            hour,
            reminder.text,
            "reminder",
            remarks * bool(reminder.repeats),
            is_repeat=daily,
            is_routine=reminder.is_daily,
        )


def _tasks(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    """An overdue task is listed today."""
    today = home.now().date()
    for task in tasks.open_tasks(home, held=True):
        if task.due and first <= (day := max(task.due, today)) <= last:
            overdue = [f"overdue since {spoken_day(task.due)}"] * (task.due < today)
            yield AgendaItem(day, None, task.text, "task", (*tasks.lists_of(task), *overdue))
