"""What is open: today, tasks, and what the owner is waiting for."""

from collections.abc import Sequence
from dataclasses import replace

from dormouse.agenda import open_items, tasks
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.agenda import rendered
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, in_rows, page, page_start, turning
from dormouse.bot.outbound.styled import bold, italic, lines, paragraphs
from dormouse.chat.steps import for_owner
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.memory import Change

group = HandlerGroup(N_("Tasks and reminders"))

_NOTHING = N_("No task is open. Add one: /todo buy stamps by Friday")
_PAGE = 40  # Telegram allows 100 buttons and 4,096 characters in a message.


@group.command("today", N_("Today's events and reminders, open tasks and what is coming"))
def today(home: Home, _request: Request) -> Card:
    text = rendered(open_items.today(home).sections()) or _(open_items.NOTHING)
    return Card(text, [[show.button(_("Tick a task"))]] if tasks.open_tasks(home) else [])


@group.command("todo", N_("Add a task; alone or with a list's name, list and tick them"))
def todo(home: Home, request: Request) -> Card:
    result = tasks.todo(home, request.text)
    if isinstance(result, tuple):
        day = home.now().date()
        return changes.changed([replace(c, summary=for_owner(c.summary, day)) for c in result])
    return _checklist(home, request.text.rstrip(": "))


@group.shows("waiting", N_("What you are waiting for or deciding"))
@group.action("threads.page", once=False)
def waiting(home: Home, start: str = "") -> Card:
    threads = open_items.threads(home)
    return page(
        bold(_("Still open")) if threads else _("You are waiting for nothing that I know of."),
        threads,
        start,
        show=open_items.Thread.line,
        buttons=lambda thread: [close.button(_("Close {n}"), thread.id)],
        go_to=waiting.button,
    )


@group.command("archive", N_("Put a finished project away"), asks=N_("Which project?"))
def archive(home: Home, request: Request) -> Card:
    return changes.changed(tasks.archive(home, request.text), _("That is archived already."))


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
    first = page_start(start, len(listed), _PAGE)
    shown, day = listed[first : first + _PAGE], home.now().date()
    boxes = [tick.button(f"☐ {shortened(task.text, 24)}", task.id, first, name) for task in shown]
    below = [untick.button(_("Undo"), change.id, first, name) for change in ticked]
    below += turning(lambda label, at: show.button(label, at, name), first, len(listed), _PAGE)
    title = bold(listed[0].list if name else _("Open tasks")) if listed else _(_NOTHING)
    items = (f"• {shortened(tasks.describe(task, day, named=not name), 90)}" for task in shown)
    done = (italic(for_owner(change.summary, day)) for change in ticked)
    text = paragraphs(lines(title, *items), *done)
    return Card(text, [*in_rows(boxes, 2), below], in_place=bool(start))
