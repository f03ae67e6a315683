"""Tasks and lists, which are checkboxes in notes."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime

from dormouse.agenda import own_facts
from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Change, Evidence, Fact, Note, Phrases, changes, has_secret, layout, mask
from dormouse.memory.formats.fact import iso_date
from dormouse.notes import facts

# As Obsidian's Tasks, Dataview, Kanban and Reminder plugins write a due day, anywhere in the line.
_DUE = re.compile(
    r"(?:[\[(]due::?|\bdue:?|[📅📆🗓]\ufe0f?|\(?@\{?)\s?\[{0,2}(\d{4}-\d\d-\d\d)[\])}]*"
)
_SCHEDULED = re.compile(r"(?:[\[(]scheduled::|⏳)\s?(\d{4}-\d\d-\d\d)[\])]?")
_LONGEST_OVERDUE = 125  # days
_DEADLINE = re.compile(r"\b(?:by|due|before|until|till|deadline)(?: on| is|:)? $", re.IGNORECASE)
_TOPIC = re.compile(r"\b(?:of|from|about|since|re|after|dated|last) (?:the )?$", re.IGNORECASE)
_PURPOSE = re.compile(r"\b(?:for|to|the) $", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    id: str
    text: str
    list: str
    due: date | None


def lists_of(task: Task) -> list[str]:
    """The list's name, unless it is the general one."""
    return [] if task.list == layout.TASKS.name else [task.list]


def describe(task: Task, today: date, *, named: bool = True) -> str:
    """With its list's name, if `named`."""
    remarks = lists_of(task) if named else []
    if task.due:
        due = _("overdue since {day}") if task.due < today else _("due {day}")
        remarks.append(due.format(day=task.due))
    return f"{task.text} ({', '.join(remarks)})" if remarks else task.text


def with_due_day(sentence: str, day: date) -> str:
    return _("{task}, due {day}").format(task=sentence, day=day)


def todo(home: Home, words: str, to: str | None = None) -> list[Task] | tuple[Change, ...]:
    """What follows `todo`: nothing or a list's name lists, "done ..." ticks, and the rest adds."""
    (verb, _space, rest), (name, _colon, item) = words.partition(" "), words.partition(":")
    if not words:
        return (on_list(home, to) or []) if to else open_tasks(home)
    if verb.lower() == "done" and rest and not to:
        return tick(home, rest)
    if not to and (listed := on_list(home, name)) is not None:
        return (add(home, item, to=_list_named(home, name)),) if item.strip() else listed
    return (add(home, words, to=to),)


def on_list(home: Home, name: str) -> list[Task] | None:
    """The open tasks of a list, also as "my shopping list". None if there is no such list."""
    named = _list_named(home, name)
    return [task for task in open_tasks(home) if task.list == named] if named else None


def add(home: Home, text: str, *, to: str | None = None) -> Change:
    """A task, on the list or project named `to`. A day named in it is its due day."""
    source = facts.dictation(home, text)
    text = mask(text, source.id)
    task = planned(home, text, to, None, [Evidence.of(source, text)])
    return facts.apply(home, [task], "owner", source)[0]


def planned(
    home: Home, text: str, to: str | None, due: date | None, evidence: Sequence[Evidence]
) -> Change:
    if not one_line(text):
        raise RefusedError(_("The task is empty. Say what there is to do."))
    if has_secret(text):
        raise RefusedError(_("That holds a password or a key, which I never file. Leave it out."))
    now = home.now()
    text, due = _with_due_day(one_line(text), due, now)
    existing = home.memory.notes.named(to) if to else []
    place = existing[0].place if existing else layout.TASKS
    if to and not existing:
        place = replace(layout.topic("note", to), type=layout.TASKS.type)
    for known in _boxes(home):
        if (known.path, known.done, known.due) == (place.path, False, due) and known.text == text:
            raise RefusedError(_("“{text}” is on the list already.").format(text=text))
    marks = [f"due {due}"] if due else []
    added = changes.add(place, text, evidence, said=now.date(), marks=marks, task=True)
    return replace(added, summary=with_due_day(added.summary, due)) if due else added


def correct(home: Home, id: str, text: str, *, verified: bool = False) -> facts.Saved:
    """As `facts.correct`, but an open task stays one."""
    old = facts.find(home, id)
    if not (one_line(text) and (old.done, old.status) == (False, "current")):
        return facts.correct(home, id, text, verified=verified)
    source = facts.dictation(home, text)
    text = mask(text, source.id)
    change = correction(home, old, text, [Evidence.of(source, text)])
    return facts.Saved(facts.apply(home, [change], "owner", source))


def correction(home: Home, old: Fact, text: str, evidence: Sequence[Evidence]) -> Change:
    """Of an open task. It keeps its due day, unless `text` names another."""
    note, place = home.memory.notes.get(old.path), facts.place_of(home, old)
    assert note and place
    text, due = _with_due_day(one_line(text), None, home.now())
    due = due or _task(note, old).due
    added = changes.add(place, text, evidence, marks=[f"due {due}"] if due else [], task=True)
    change = changes.supersede([old], added)
    return replace(change, summary=with_due_day(change.summary, due)) if due else change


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
    change = ticking(home, task)
    return facts.apply(home, [] if change.old_facts[0].done else [change], author)


def ticking(home: Home, task: str) -> Change:
    found = _find(home, task)
    done = replace(found, done=True)
    if done.sources:
        done = done.marked(done=home.now().date())
    return changes.annotate(found, done, verb="Ticked")


def removal(home: Home, task: str) -> Change:
    """Take a task off its list without ticking it. Undo brings it back."""
    found = _find(home, task)
    removed = changes.reject(found, reason=_("The owner no longer wants it."))
    return replace(removed, summary=_("Removed the task “{text}”").format(text=found.text))


def archive(home: Home, project: str, author: str = "owner") -> tuple[Change, ...]:
    """A finished project stays searchable, but its tasks and dates are no longer brought up."""
    found = [note for note in home.memory.notes.named(project) if not note.is_person]
    if not found:
        projects = ", ".join(note.name for note in home.memory.notes.all() if note.is_project)
        unknown = _("There is no project “{project}”. I know: {projects}.")
        raise NotFoundError(unknown.format(project=project, projects=projects or _("none")))
    note = min(found, key=lambda note: not note.is_project)
    change = replace(
        changes.set_field(note, "archived", True),
        summary=_("Archived {name}").format(name=note.name),
    )
    return facts.apply(home, [] if note.archived else [change], author)


def _with_due_day(text: str, due: date | None, now: datetime) -> tuple[str, date | None]:
    """A deadline comes first, then a plain day, and last the day that the task is for.

    A day that the task is about, as in "the minutes of yesterday", is no due day.
    """
    # Listing tasks should not wait for these.
    from dormouse.lang.dates import TimingError, absolute, mentions, read_occasion
    from dormouse.lang.dates.glossary import glossary, glossed

    ranked, known = [], glossed(text)[0] or glossary("")
    for mention in mentions(text, now):
        before, after, meaning = text[: mention.start], text[mention.end :], mention.meaning
        day = meaning.period.end
        if meaning.period.start != day and not meaning.is_range:
            continue
        sides = known.plain(before), known.plain(after)
        limit, is_about = known.beside(*sides, "deadline"), known.beside(*sides, "task")
        rest = text
        if limit or (known.code and meaning.in_brackets and not is_about):
            words = f"(?i:{re.escape(limit[0]) if limit else ''})"
            rest = re.sub(f"{words}$", "", before) + re.sub(f"^{words}", "", after)
        if limit and (now.date() - day).days > (0 if meaning.weak else _LONGEST_OVERDUE):
            # A verb can look like the past, but a deadline lies ahead.
            with suppress(TimingError):
                day = read_occasion(text[mention.start : mention.end], now).last
        if limit or _DEADLINE.search(before):
            ranked.append((0 if is_about else 2, day, rest))
        elif meaning.replacement and day >= now.date() and not _TOPIC.search(before):
            ranked.append((0 if is_about or _PURPOSE.search(before) else 1, day, rest))
    if ranked and due in (None, max(ranked)[1]):
        _rank, due, rest = max(ranked)
        text = " ".join(rest.split()).strip(" ,，") or text
    return re.sub(
        rf"\s+(?:(?:by|on|due|before)\s+)*(?<!for )(?<!of ){due}\W*$", "", absolute(text, now)
    ), due


def _list_named(home: Home, name: str) -> str | None:
    def plain(words: str) -> str:
        return re.sub(r"^(?:my|the|our) | list$", "", fold(words))

    lists = (note.name for note, fact in own_facts(home) if fact.done is not None)
    return next((each for each in lists if plain(each) == plain(name)), None)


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
        raise NotFoundError(_("No open task matches “{task}”. /todo lists them.").format(task=task))
    if len(found) > 1:
        choices = "; ".join(fact.text for fact in found[:5])
        raise RefusedError(
            _("Several tasks match “{task}”: {choices}. Say which.").format(
                task=task, choices=choices
            )
        )
    return found[0]


def _task(note: Note, fact: Fact) -> Task:
    text, due = fact.text, fact.due
    if found := _DUE.search(text) or _SCHEDULED.search(text):
        text, due = one_line(text.replace(found[0], " ")), due or iso_date(found[1])
    shown = (
        _("{task} (waits for your approval in /pending)") if fact.status == "pending" else "{task}"
    )
    return Task(fact.id, shown.format(task=mask(text, fact.id)), note.name, due)
