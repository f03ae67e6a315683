"""What is open: today, tasks, and what the owner is waiting for."""

from collections.abc import Sequence
from dataclasses import replace

from dormouse.agenda import open_items, tasks
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.agenda import rendered
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import bold, italic, lines, paragraphs
from dormouse.chat.steps import for_owner
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.memory import Change

group = HandlerGroup("Tasks and reminders")

_NOTHING = "No task is open. Add one: /todo buy stamps by Friday"
_PAGE = 40  # Telegram allows 100 buttons and 4,096 characters in a message.


@group.command("today", "Today's events and reminders, open tasks and what is coming")
def today(home: Home, _request: Request) -> Card:
    text = rendered(open_items.today(home).sections()) or open_items.NOTHING
    return Card(text, [[show.button("Tick a task")]] if tasks.open_tasks(home) else [])


@group.command("todo", "Add a task; alone or with a list's name, list and tick them")
def todo(home: Home, request: Request) -> Card:
    result = tasks.todo(home, request.text)
    if isinstance(result, tuple):
        day = home.now().date()
        return changes.changed([replace(c, summary=for_owner(c.summary, day)) for c in result])
    return _checklist(home, request.text.rstrip(": "))


@group.shows("waiting", "What you are waiting for or deciding")
@group.action("threads.page", once=False)
def waiting(home: Home, start: str = "") -> Card:
    threads = open_items.threads(home)
    return page(
        bold("Still open") if threads else "You are waiting for nothing that I know of.",
        threads,
        start,
        show=open_items.Thread.line,
        buttons=lambda n, thread: [close.button(f"Close {n}", thread.id)],
        go_to=waiting.button,
    )


@group.command("archive", "Put a finished project away", asks="Which project?")
def archive(home: Home, request: Request) -> Card:
    return changes.changed(tasks.archive(home, request.text), "That is archived already.")


@group.action("tasks.page", once=False)
def show(home: Home, start: str = "", name: str = "") -> Card:
    return _checklist(home, name, start)


@group.action("tasks.tick", once=False)
def tick(home: Home, id: str, start: str = "", name: str = "") -> Card:
    return _checklist(home, name, start, tasks.tick(home, id))


@group.action("tasks.untick", once=False)
def untick(home: Home, change: str, start: str, name: str) -> Card:
    home.memory.undo([change])
    return _checklist(home, name, start)


@group.action("threads.close")
def close(home: Home, id: str) -> Card:
    return changes.changed(open_items.close(home, id))


def _checklist(home: Home, name: str, start: str = "", ticked: Sequence[Change] = ()) -> Card:
    """One button for each task. A tap redraws the same message without it."""
    listed = (tasks.on_list(home, name) or []) if name else tasks.open_tasks(home)
    first = max(0, min(int(start or 0), (len(listed) - 1) // _PAGE * _PAGE))
    shown, day = listed[first : first + _PAGE], home.now().date()
    boxes = [tick.button(f"☐ {shortened(task.text, 24)}", task.id, first, name) for task in shown]
    below = [untick.button("Undo", change.id, first, name) for change in ticked]
    if first:
        below.append(show.button("‹ Back", first - _PAGE, name))
    if first + _PAGE < len(listed):
        below.append(show.button("More ›", first + _PAGE, name))
    title = bold(listed[0].list if name else "Open tasks") if listed else _NOTHING
    items = (f"• {shortened(tasks.describe(task, day, named=not name), 90)}" for task in shown)
    done = (italic(for_owner(change.summary, day)) for change in ticked)
    text = paragraphs(lines(title, *items), *done)
    rows = [*(boxes[at : at + 2] for at in range(0, len(boxes), 2)), below]
    return Card(text, [row for row in rows if row], in_place=bool(start))
