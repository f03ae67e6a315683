"""One agenda of events, birthdays, reminders and tasks that are due."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import groupby
from time import monotonic
from typing import Literal

from dormouse.agenda import calendars, events, phone, reminder_log, reminders, tasks
from dormouse.errors import RefusedError, StorageError
from dormouse.home import Home
from dormouse.lang.dates import Occasion, is_birthday
from dormouse.lang.format import shortened, spoken_day, spoken_list
from dormouse.lang.translation import _
from dormouse.memory import Fact

WEEK = 7
LONGEST = 732
PATIENCE = 8
"""Seconds that a command which shows the agenda waits for calendars."""

Kind = Literal["event", "birthday", "reminder", "task"]
Sections = dict[str, list[str]]
"""Lines by heading: what every view of the agenda gives a front end to show."""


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
    fact: Fact | None = None
    """For one of the owner's own events."""

    @property
    def text(self) -> str:
        calendar = self.calendar and _("from the calendar “{name}”").format(name=self.calendar)
        others = spoken_list(self.clashes)
        clashes = others and _("clashes with {events}").format(events=others)
        remarks = "; ".join(filter(None, [*self.remarks, calendar, clashes]))
        return f"{self.title} ({remarks})" if remarks else self.title

    def line(self) -> str:
        ends = self.when.end if self.when and self.when.first == self.when.last else None
        hours = "\u2013".join(f"{at:%H:%M}" for at in (self.time, ends) if at)
        labels = {"reminder": _("Reminder: {text}"), "task": _("To do: {text}")}
        text = labels.get(self.kind, "{text}").format(text=self.text)
        return " ".join(filter(None, ["⚠" if self.clashes else "", hours, text]))


def refresh(home: Home, patience: float = 3, *, wait_for_phone: bool = True) -> None:
    """Bring calendars and reminders up to date, waiting that many seconds for a server."""
    deadline = monotonic() + patience
    calendars.refresh(home, patience)
    phone.sync(home, max(0, deadline - monotonic()) if wait_for_phone else 0)
    with suppress(StorageError):  # On a full disk, the agenda can still be read.
        reminders.follow_events(home)


def ahead(home: Home, days: int = WEEK) -> list[AgendaItem]:
    """Today and the days after it."""
    today = home.now().date()
    return between(home, today, today + timedelta(days - 1))


def between(home: Home, first: date, last: date) -> list[AgendaItem]:
    """In order of day and hour. It writes nothing and fetches nothing."""
    if not 0 <= (last - first).days < LONGEST or not 1900 < first.year < 2900:
        raise RefusedError(_("Give a first day and a last day, at most two years apart."))
    items = [
        *_with_clashes(
            _without_duplicates([*_calendars(home, first, last), *own(home, first, last)])
        ),
        *_reminders(home, first, last),
        *_tasks(home, first, last),
    ]
    return sorted(items, key=lambda item: (item.day, item.kind == "task", item.time or time.min))


def clashes_on(home: Home, day: date) -> list[str]:
    clashing = [item for item in between(home, day, day) if item.clashes]
    at = _("“{event}” at {hour}")
    both = spoken_list(at.format(event=item.title, hour=f"{item.time:%H:%M}") for item in clashing)
    clash = _("⚠ Clash on {day}: {events}.").format(day=spoken_day(day), events=both)
    return [clash] if clashing else []


def day_name(day: date, today: date) -> str:
    near = {0: _("Today, {day}"), 1: _("Tomorrow, {day}")}.get((day - today).days, "{day}")
    return near.format(day=spoken_day(day, year=abs((day - today).days) > 300))


def overdue_since(day: date) -> str:
    return _("overdue since {day}").format(day=spoken_day(day))


def by_day(items: Sequence[AgendaItem], today: date) -> Sections:
    """What lasts or repeats daily is shown on its first day only."""
    days = groupby((item for item in items if not item.is_repeat), lambda item: item.day)
    return {day_name(day, today): [item.line() for item in group] for day, group in days}


def lines(sections: Sections) -> list[str]:
    return [line for name, items in sections.items() for line in (name, *(f"• {i}" for i in items))]


def for_model(items: Sequence[AgendaItem], now: datetime, room: int) -> list[str]:
    """One line for each item, with its ISO day, in about `room` characters."""
    shown: list[str] = []
    listed = [item for item in items if not item.is_repeat]
    for item in listed:
        over = " (over)" if item.when and item.when.is_past(now) else ""
        line = shortened(f"{item.day:%a} {item.day} {item.line()}{over}", 300)
        if (room := room - len(line) - 1) < 0:
            return [*shown, f"… and {len(listed) - len(shown)} more, from {item.day} on"]
        shown.append(line)
    return shown


def own(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for event in events.known(home):
        for when in event.when.within(first, last):
            kind: Kind = "birthday" if when.yearly else "event"
            item = AgendaItem(when.first, when.start, event.title, kind, (when.repeats,), when)
            yield from _each_day(replace(item, fact=event.fact), when, first, last)


def _calendars(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for event in calendars.between(home, first, last):
        when = event.when
        kind: Kind = "birthday" if not when.start and is_birthday(event.title) else "event"
        item = AgendaItem(
            when.first, when.start, event.title, kind, (), when, event.calendar, event.busy
        )
        yield from _each_day(item, when, first, last)


def _each_day(item: AgendaItem, when: Occasion, first: date, last: date) -> Iterator[AgendaItem]:
    if when.last > when.first:
        item = replace(
            item, remarks=(*item.remarks, _("until {day}").format(day=spoken_day(when.last)))
        )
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
    for _day, day in groupby(ordered, lambda item: item.day):
        kept: dict[tuple[str, time | None], AgendaItem] = {}
        for item in day:
            if item.calendar or not any(_same(item, other) for other in kept.values()):
                kept.setdefault((item.title, item.time), item)
        yield list(kept.values())


def _same(item: AgendaItem, other: AgendaItem) -> bool:
    if item.time not in (None, other.time) or item.kind != other.kind:
        return False
    mine, theirs = events.subject_of(item.title), events.subject_of(other.title)
    return 2 * len(mine & theirs) > min(len(mine), len(theirs))


def _with_clashes(days: Iterator[list[AgendaItem]]) -> Iterator[AgendaItem]:
    for day in days:
        clashes: dict[AgendaItem, list[str]] = defaultdict(list)
        running: list[tuple[AgendaItem, Occasion]] = []
        for item in sorted(day, key=lambda item: item.time or time.min):
            if item.time and item.busy and item.when:
                # A line names two clashes at most, so a crowded day need not compare every pair.
                running = [pair for pair in running if pair[1].overlaps(item.when)][-10:]
                for other, _when in running:
                    clashes[item].append(f"“{other.title}”")
                    clashes[other].append(f"“{item.title}”")
                running.append((item, item.when))
        yield from (replace(item, clashes=tuple(clashes[item][:2])) for item in day)


def _reminders(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    for sent in reminder_log.between(home, first, last):
        at, remarks = sent.time, (sent.outcome,)
        yield AgendaItem(at.date(), at.time(), sent.text, "reminder", remarks, is_routine=True)
    listed = set()
    for reminder in reminders.between(home, first, last):
        at, daily = reminder.due, reminder.is_daily
        item = AgendaItem(at.date(), at.time(), reminder.text, "reminder", (reminder.repeats,))
        yield replace(item, is_repeat=daily and reminder.id in listed, is_routine=daily)
        listed.add(reminder.id)


def _tasks(home: Home, first: date, last: date) -> Iterator[AgendaItem]:
    """An overdue task is listed today."""
    today = home.now().date()
    for task in tasks.open_tasks(home, held=True):
        if task.due and first <= (day := max(task.due, today)) <= last:
            overdue = overdue_since(task.due) if task.due < today else ""
            yield AgendaItem(day, None, task.text, "task", (*tasks.lists_of(task), overdue))
