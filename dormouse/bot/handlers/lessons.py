"""Lessons: advice for a situation, with a count of how it has gone."""

from dormouse.assistant import Home
from dormouse.assistant.notes import lessons
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import bold, lines

group = HandlerGroup("Review")


@group.command("lessons", "List and rate lessons, or add one: When X: do Y")
def listing(home: Home, request: Request) -> Card:
    return _learned(lessons.add(home, request.text)) if request.text else _page(home)


@group.action("lessons.page", once=False)
def turn_page(home: Home, start: str) -> Card:
    return _page(home, start)


@group.action("lessons.outcome")
def record(home: Home, id: str, outcome: str) -> Card:
    return _learned(lessons.record(home, id, success=outcome == "success"))


@group.action("lessons.restore")
def restore(home: Home, id: str) -> Card:
    return _learned(lessons.restore(home, id))


@group.action("lessons.remove")
def remove(home: Home, id: str) -> Card:
    return _learned(lessons.remove(home, id))


def _learned(learned: lessons.Learned) -> Card:
    return Card(lines(*learned.lines()), changes.undo_buttons(learned.changes))


def _page(home: Home, start: str = "") -> Card:
    known = lessons.listed(home)
    return page(
        bold("Lessons")
        if known
        else "No lessons yet. Add one: /lessons When I pack: weigh the bag",
        known,
        start,
        show=lessons.Lesson.describe,
        buttons=_choices,
        go_to=turn_page.button,
    )


def _choices(n: int, lesson: lessons.Lesson) -> list[Button]:
    by_status = {
        "current": [
            record.button(f"{n} worked", lesson.id, "success"),
            record.button(f"{n} failed", lesson.id, "failure"),
        ],
        "quarantined": [restore.button(f"Restore {n}", lesson.id)],
    }
    return [*by_status.get(lesson.status, []), remove.button(f"Remove {n}", lesson.id)]
