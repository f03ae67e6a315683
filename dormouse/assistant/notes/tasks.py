"""Tasks and lists, which are checkboxes in notes, and the dated facts that are still ahead."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from dormouse.assistant import reminders
from dormouse.assistant.home import Home
from dormouse.assistant.notes import facts
from dormouse.dates import absolute, days_in, periods_in
from dormouse.errors import NotFoundError, RefusedError
from dormouse.memory import (
    Change,
    Evidence,
    Fact,
    Note,
    Phrases,
    changes,
    has_secret,
    layout,
    mask,
    one_line,
)

AHEAD = timedelta(days=30)

_ISO = re.compile(r"\b\d{4}-\d\d-\d\d\b")


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    list: str
    due: date | None


@dataclass(frozen=True)
class Upcoming:
    id: str
    day: date
    text: str


@dataclass(frozen=True)
class Today:
    day: date
    tasks: tuple[Task, ...]
    upcoming: tuple[Upcoming, ...]
    reminders: tuple[str, ...]

    def lines(self) -> list[str]:
        sections = {
            "Reminders": self.reminders,
            "Tasks": [describe(task, self.day) for task in self.tasks],
            "Coming up": [f"{item.day:%a} {item.day}: {item.text}" for item in self.upcoming],
        }
        lines = [
            line
            for title, items in sections.items()
            if items
            for line in (title, *(f"• {item}" for item in items))
        ]
        return lines or ["Nothing is open, and nothing is coming up."]


def describe(task: Task, today: date) -> str:
    remarks = [] if task.list == layout.TASKS.name else [task.list]
    if task.due:
        remarks.append(f"{'overdue since' if task.due < today else 'due'} {task.due}")
    return f"{task.text} ({', '.join(remarks)})" if remarks else task.text


def add(home: Home, text: str, *, to: str | None = None) -> Change:
    """A task, on the list or project named `to`. A day named in it is its due day."""
    source = facts.dictation(home, text)
    task = planned(home, text, to, None, [Evidence.of(source)])
    return facts.apply(home, [task], "owner", source)[0]


def planned(
    home: Home, text: str, to: str | None, due: date | None, evidence: Sequence[Evidence]
) -> Change:
    if not one_line(text):
        raise RefusedError("The task is empty. Say what there is to do.")
    if has_secret(text):
        raise RefusedError("That holds a password or a key, which I never file. Leave it out.")
    now = home.now()
    text = absolute(one_line(text), now)
    due = due or max(days_in(text, now), default=None)
    text = re.sub(rf"\s+(?:(?:by|on|due|before|for)\s+)*{due}\W*$", "", text)
    existing = home.memory.notes.named(to) if to else []
    place = existing[0].place if existing else layout.TASKS
    if to and not existing:
        place = replace(layout.topic("note", to), type=layout.TASKS.type)
    for _, known in _current_facts(home):
        if (known.path, known.done, known.due) == (place.path, False, due) and known.text == text:
            raise RefusedError(f"“{text}” is on the list already.")
    marks = [f"due {due}"] if due else []
    return changes.add(place, text, evidence, said=now.date(), marks=marks, task=True)


def open_tasks(home: Home) -> list[Task]:
    """Soonest first."""
    found = [
        Task(fact.id, mask(fact.text), note.name, fact.due)
        for note, fact in _current_facts(home)
        if fact.done is False
    ]
    return sorted(found, key=lambda task: task.due or date.max)


def tick(home: Home, task: str, author: str = "owner") -> tuple[Change, ...]:
    """By id, or by words that only one open task has. Ticking twice changes nothing."""
    boxes = [fact for _, fact in _current_facts(home) if fact.done is not None]
    named = Phrases([task])
    unticked = [fact for fact in boxes if not fact.done]
    found = (
        [fact for fact in boxes if fact.id == task]
        or [fact for fact in unticked if named.whole(fact.text)][:1]
        or [fact for fact in unticked if named(fact.text)]
    )
    if not found:
        raise NotFoundError(f"No open task matches “{task}”. /todo lists them.")
    if len(found) > 1:
        choices = "; ".join(fact.text for fact in found[:5])
        raise RefusedError(f"Several tasks match “{task}”: {choices}. Say which.")
    done = replace(found[0], done=True)
    if done.sources:
        done = done.marked(done=home.now().date())
    ticked = changes.annotate(found[0], done, verb="Ticked")
    return facts.apply(home, [] if found[0].done else [ticked], author)


def today(home: Home) -> Today:
    """Every open task, today's reminders, and the dated facts that are still ahead."""
    day = home.now().date()
    upcoming = [
        Upcoming(fact.id, when, mask(fact.text))
        for _, fact in _current_facts(home)
        if fact.done is None and (when := _next_day(fact, day))
    ]
    return Today(
        day,
        tuple(open_tasks(home)),
        tuple(sorted(upcoming, key=lambda item: item.day)),
        tuple(reminder.describe() for reminder in reminders.today(home)),
    )


def archive(home: Home, project: str, author: str = "owner") -> tuple[Change, ...]:
    """A finished project stays searchable, but its tasks and dates are no longer brought up."""
    found = [note for note in home.memory.notes.named(project) if not note.is_person]
    if not found:
        projects = ", ".join(note.name for note in home.memory.notes.all() if note.is_project)
        raise NotFoundError(f"There is no project “{project}”. I know: {projects or 'none'}.")
    note = min(found, key=lambda note: not note.is_project)
    change = replace(changes.set_field(note, "archived", True), summary=f"Archived {note.name}")
    return facts.apply(home, [] if note.archived else [change], author)


def _current_facts(home: Home) -> list[tuple[Note, Fact]]:
    notes = [n for n in home.memory.notes.all() if n.origin == "owner" and not n.archived]
    return [(note, fact) for note in notes for fact in note.facts if fact.status == "current"]


def _next_day(fact: Fact, today: date) -> date | None:
    """The next day that a fact names. A hand-written bullet's leading date counts if future."""
    days = days_in(fact.text, fact.said or today) if _ISO.search(fact.text) else []
    days += [fact.said] if fact.said and fact.said > today and not fact.sources else []
    if re.search(r"\b(birthday|anniversary)\b", fact.text, re.IGNORECASE):
        days += [day for day in _yearly(fact.text, today) if day <= today + AHEAD]
    return min((day for day in days if day >= today), default=None)


def _yearly(text: str, today: date) -> list[date]:
    days = [period.start for period in periods_in(text, today) if period.start == period.end]
    return [
        date(year, day.month, 1) + timedelta(day.day - 1)
        for day in days
        for year in (today.year, today.year + 1)
    ]
