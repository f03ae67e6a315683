"""What is open today: the day's schedule, tasks, what is coming, and open threads."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dormouse.agenda import listing, reminders, tasks
from dormouse.agenda.listing import AgendaItem, Sections
from dormouse.agenda.tasks import Task
from dormouse.errors import NotFoundError, RefusedError
from dormouse.facts.threads import open_threads
from dormouse.home import Home
from dormouse.lang.dates import occasion
from dormouse.lang.translation import N_, _
from dormouse.lang.words import terms
from dormouse.memory import Change, Evidence, Fact, changes, mask
from dormouse.memory.formats.fact import iso_date
from dormouse.notes import facts

NOTHING = N_("Nothing is open, and nothing is coming up.")

_BIRTHDAY_DAYS = 30
_DUE = re.compile(r"\b(?:due|by|expected|promised)\b\D{0,20}(\d{4}-\d\d-\d\d)", re.IGNORECASE)


@dataclass(frozen=True)
class Thread:
    """Something that the owner is waiting for or deciding."""

    id: str
    text: str
    since: date | None
    due: date | None
    overdue: bool

    def line(self) -> str:
        if self.overdue and self.due:
            return f"{self.text} ({listing.overdue_since(self.due)})"
        return self.text


@dataclass(frozen=True)
class Today:
    day: date
    items: list[AgendaItem]
    """Today's, and the later ones that are worth a mention."""
    tasks: list[Task]
    """Those that are not due yet."""
    threads: list[Thread]

    def sections(self) -> Sections:
        todays = [item for item in self.items if item.day == self.day]
        found = {
            listing.day_name(self.day, self.day): [i.line() for i in todays if i.kind != "task"],
            _("Due"): [item.text for item in todays if item.kind == "task"],
            _("Tasks"): [tasks.describe(task, self.day) for task in self.tasks],
            _("Coming up"): [
                f"{listing.day_name(item.day, self.day)}: {item.line()}"
                for item in self.items
                if item.day > self.day
            ],
            _("Still open"): [thread.line() for thread in self.threads],
        }
        return {title: lines for title, lines in found.items() if lines}

    def lines(self) -> list[str]:
        return listing.lines(self.sections()) or [_(NOTHING)]


def _own_events(item: AgendaItem) -> int:
    if item.calendar or item.kind in ("task", "reminder"):
        return 0
    if item.kind == "birthday":
        return _BIRTHDAY_DAYS
    return listing.WEEK - 1 if item.when and item.when.repeats else listing.LONGEST


def today(home: Home, notice: Callable[[AgendaItem], int] = _own_events) -> Today:
    """`notice` says how many days ahead an item is mentioned."""
    day, near = home.now().date(), listing.WEEK + 1
    later = listing.own(home, day + timedelta(near), day + timedelta(listing.LONGEST))
    items = [
        item
        for item in (*listing.ahead(home, near), *sorted(later, key=lambda item: item.day))
        if item.day == day or not (item.is_repeat or (item.when and item.when.first < item.day))
        if (item.day - day).days <= notice(item)
    ]
    waiting = [task for task in tasks.open_tasks(home, held=True) if not task.due or task.due > day]
    return Today(day, items, waiting, threads(home))


def fields(home: Home, view: Today) -> dict[str, object]:
    """As `today --json` gives it."""
    todays = [item for item in view.items if item.day == view.day]
    return {
        "day": view.day,
        "schedule": [item.line() for item in todays if item.kind in ("event", "birthday")],
        "reminders": [
            each.describe() for each in reminders.upcoming(home) if each.due.date() <= view.day
        ],
        "tasks": tasks.open_tasks(home, held=True),
        "upcoming": [
            {"id": item.fact.id, "day": item.day, "text": mask(item.fact.text)}
            for item in view.items
            if item.fact
        ],
        "waiting": view.threads,
    }


def threads(home: Home) -> list[Thread]:
    """All that are open: the overdue ones first, and then the newest."""
    day, found = home.now().date(), []
    for fact in reversed(open_threads(home.memory.notes)):
        due = _due_day(fact)
        found.append(Thread(fact.id, _text(home, fact), fact.said, due, bool(due and due < day)))
    return sorted(found, key=lambda thread: not thread.overdue)


def closing(home: Home, words: str, evidence: Evidence) -> Change:
    """Move a thread to History. `words` are its id, or words that tell it from the others."""
    wanted = set(terms(words))
    scores = {
        fact: len(wanted) + 1 if fact.id == words else len(wanted & set(terms(_text(home, fact))))
        for fact in open_threads(home.memory.notes)
    }
    found = [fact for fact, score in scores.items() if score == max(scores.values()) > 0]
    if not found:
        raise NotFoundError(
            _("Nothing that is open matches “{words}”. /waiting lists what is.").format(words=words)
        )
    if len(found) > 1:
        choices = "; ".join(_text(home, fact) for fact in found[:5])
        raise RefusedError(
            _("Several open threads match “{words}”: {choices}. Say which.").format(
                words=words, choices=choices
            )
        )
    closed = changes.retire(
        found[0], home.now().date(), [evidence], reason=_("The owner closed it.")
    )
    return replace(closed, summary=_("Closed “{text}”").format(text=_text(home, found[0])))


def close(home: Home, words: str) -> tuple[Change, ...]:
    source = facts.dictation(home, f"Closed: {words}")
    return facts.apply(home, [closing(home, words, Evidence.of(source))], "owner", source)


def _text(home: Home, fact: Fact) -> str:
    """With the person that it is filed under, whom the fact may not name."""
    note, text = home.memory.notes.get(fact.path), mask(fact.text, fact.id)
    unnamed = note and note.is_person and set(terms(note.name)).isdisjoint(terms(text))
    return f"{note.name}: {text}" if note and unnamed else text


def _due_day(fact: Fact) -> date | None:
    """The day that it is said to be due, or else a day that was still to come when it was said."""
    if named := _DUE.search(fact.text):
        return fact.due or iso_date(named[1])
    when = occasion(fact.text, fact.said)
    is_later = when and fact.said and not when.yearly and fact.said < when.last < date.max
    return fact.due or (when.last if when and is_later else None)
