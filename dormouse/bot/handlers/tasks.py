"""What is open: tasks, and what is coming up."""

from dormouse.assistant import Home
from dormouse.assistant.agenda import open_items
from dormouse.assistant.notes import tasks
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Card, page
from dormouse.bot.outbound.styled import Styled, bold, lines

group = HandlerGroup("Tasks and reminders")


@group.command("today", "Today's events and reminders, open tasks and what is coming")
def today(home: Home, _request: Request) -> Card:
    return Card(agenda(home), [[show.button("Tick a task")]] if tasks.open_tasks(home) else [])


@group.command("todo", "Add a task; alone, list and tick them")
def todo(home: Home, request: Request) -> Card:
    verb, _, rest = request.text.partition(" ")
    if verb.lower() == "done" and rest:
        return changes.changed(tasks.tick(home, rest))
    return changes.changed([tasks.add(home, request.text)]) if request.text else _page(home)


@group.command("archive", "Put a finished project away", asks="Which project?")
def archive(home: Home, request: Request) -> Card:
    return changes.changed(tasks.archive(home, request.text), "That is archived already.")


@group.action("tasks.page", once=False)
def show(home: Home, start: str = "") -> Card:
    return _page(home, start)


@group.action("tasks.tick")
def tick(home: Home, id: str) -> Card:
    return changes.changed(tasks.tick(home, id), "That is ticked already.")


def agenda(home: Home) -> Styled:
    day = open_items.today(home)
    return lines(bold(f"{day.day:%A} {day.day}"), *day.lines())


def _page(home: Home, start: str = "") -> Card:
    waiting = tasks.open_tasks(home)
    return page(
        bold("Open tasks") if waiting else "No task is open. Add one: /todo buy stamps by Friday",
        waiting,
        start,
        show=lambda task: tasks.describe(task, home.now().date()),
        buttons=lambda n, task: [tick.button(f"Done {n}", task.id)],
        go_to=show.button,
    )
