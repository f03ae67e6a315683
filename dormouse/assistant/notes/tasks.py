"""Tasks and lists, which are checkboxes in notes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from dormouse.assistant.agenda.events import own_facts
from dormouse.assistant.home import Home
from dormouse.assistant.notes import facts
from dormouse.dates import absolute, days_in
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
from dormouse.memory.fact import iso_date

# As Obsidian's Tasks, Dataview, Kanban and Reminder plugins write a due day, anywhere in the line.
_DUE = re.compile(
    r"(?:[\[(]due::?|\bdue:?|[📅📆🗓]\ufe0f?|\(?@\{?)\s?\[{0,2}(\d{4}-\d\d-\d\d)[\])}]*"
)
_SCHEDULED = re.compile(r"(?:[\[(]scheduled::|⏳)\s?(\d{4}-\d\d-\d\d)[\])]?")


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    list: str
    due: date | None


def lists_of(task: Task) -> list[str]:
    """The list's name, unless it is the general one."""
    return [] if task.list == layout.TASKS.name else [task.list]


def describe(task: Task, today: date) -> str:
    remarks = lists_of(task)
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
    for known in _boxes(home):
        if (known.path, known.done, known.due) == (place.path, False, due) and known.text == text:
            raise RefusedError(f"“{text}” is on the list already.")
    marks = [f"due {due}"] if due else []
    return changes.add(place, text, evidence, said=now.date(), marks=marks, task=True)


def open_tasks(home: Home, *, held: bool = False) -> list[Task]:
    """Soonest first. With `held`, also those that wait for review, which say so."""
    found = [
        _task(note, fact)
        for note, fact in own_facts(home)
        if fact.done is False and (fact.status == "current" or (held and fact.status == "pending"))
    ]
    return sorted(found, key=lambda task: task.due or date.max)


def tick(home: Home, task: str, author: str = "owner") -> tuple[Change, ...]:
    """By id, or by words that only one open task has. Ticking twice changes nothing."""
    found = _find(home, task)
    done = replace(found, done=True)
    if done.sources:
        done = done.marked(done=home.now().date())
    ticked = changes.annotate(found, done, verb="Ticked")
    return facts.apply(home, [] if found.done else [ticked], author)


def removal(home: Home, task: str) -> Change:
    """Take a task off its list without ticking it. Undo brings it back."""
    found = _find(home, task)
    removed = changes.reject(found, reason="The owner no longer wants it.")
    return replace(removed, summary=f"Removed the task “{found.text}”")


def archive(home: Home, project: str, author: str = "owner") -> tuple[Change, ...]:
    """A finished project stays searchable, but its tasks and dates are no longer brought up."""
    found = [note for note in home.memory.notes.named(project) if not note.is_person]
    if not found:
        projects = ", ".join(note.name for note in home.memory.notes.all() if note.is_project)
        raise NotFoundError(f"There is no project “{project}”. I know: {projects or 'none'}.")
    note = min(found, key=lambda note: not note.is_project)
    change = replace(changes.set_field(note, "archived", True), summary=f"Archived {note.name}")
    return facts.apply(home, [] if note.archived else [change], author)


def _boxes(home: Home) -> list[Fact]:
    return [f for _, f in own_facts(home) if f.done is not None and f.status == "current"]


def _find(home: Home, task: str) -> Fact:
    boxes, named = _boxes(home), Phrases([task])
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
    return found[0]


def _task(note: Note, fact: Fact) -> Task:
    text, due = fact.text, fact.due
    if found := _DUE.search(text) or _SCHEDULED.search(text):
        text, due = one_line(text.replace(found[0], " ")), due or iso_date(found[1])
    held = " (waits for your approval in /pending)" * (fact.status == "pending")
    return Task(fact.id, mask(text) + held, note.name, due)
