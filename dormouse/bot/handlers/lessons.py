"""Lessons: advice for a situation, with a count of how it has gone."""

from dormouse.assistant import Home
from dormouse.assistant.notes import lessons
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import Request, Topic
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.paging import page
from dormouse.bot.outbound.styled import bold, lines

topic = Topic("Review")


@topic.command("lessons", "List and rate lessons, or add one: When X: do Y")
def listing(home: Home, request: Request) -> Card:
    return _learned(lessons.add(home, request.text)) if request.text else _page(home, "")


@topic.action("lessons.page", once=False)
def turn(home: Home, start: str) -> Card:
    return _page(home, start)


@topic.action("lessons.outcome")
def record(home: Home, id: str, outcome: str) -> Card:
    return _learned(lessons.record(home, id, success=outcome == "success"))


@topic.action("lessons.restore")
def restore(home: Home, id: str) -> Card:
    return _learned(lessons.restore(home, id))


@topic.action("lessons.remove")
def remove(home: Home, id: str) -> Card:
    return _learned(lessons.remove(home, id))


def _learned(learned: lessons.Learned) -> Card:
    return Card(lines(*learned.lines()), changes.undo_buttons(learned.changes))


def _page(home: Home, start: str) -> Card:
    known = lessons.listed(home)
    return page(
        bold("Lessons")
        if known
        else "No lessons yet. Add one: /lessons When I pack: weigh the bag",
        known,
        int(start or 0),
        show=lessons.Lesson.describe,
        buttons=_choices,
        turn=turn.button,
        in_place=bool(start),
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
