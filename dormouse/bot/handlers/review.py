"""Facts that wait for the owner's approval, and lessons with a count of how each has gone."""

from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, quote
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.notes import dreams, lessons, review

group = HandlerGroup("Review")


@group.shows("pending", "Approve or reject pending facts")
@group.action("review.page", once=False)
def show_pending(home: Home, start: str = "") -> Card:
    waiting = review.pending(home)
    # By id, so that nothing that arrives later is approved or rejected unseen.
    ids = [item.id for item in waiting]
    everything = [
        approve.button(f"Approve all {len(ids)}", *ids),
        reject.button(f"Reject all {len(ids)}", *ids),
    ]
    held = [Button("A dream waits too", "dreams.held", once=False)] if dreams.held(home) else []
    return page(
        bold("Waiting for your approval") if waiting else "No fact is waiting.",
        waiting,
        start,
        show=_pending,
        buttons=lambda n, item: [
            approve.button(f"Approve {n}", item.id),
            *([keep_both.button(f"Keep both {n}", item.id)] if item.replaces else []),
            reject.button(f"Reject {n}", item.id),
        ],
        go_to=show_pending.button,
        below=[everything if len(ids) > 1 else [], held],
    )


@group.action("review.approve")
def approve(home: Home, *ids: str) -> Card:
    return changes.changed(review.approve(home, ids))


@group.action("review.keep")
def keep_both(home: Home, id: str) -> Card:
    return changes.changed(review.approve(home, [id], keep_both=True))


@group.action("review.reject")
def reject(home: Home, *ids: str) -> Card:
    return changes.changed(review.reject(home, ids))


def _pending(item: review.Pending) -> Styled:
    return lines(
        item.text,
        f"It would replace: {item.replaces}" if item.replaces else "",
        italic(f"{item.why} · {item.path}"),
        quote(shortened(item.source or "", 200)),
    )


@group.command("lessons", "List and rate lessons, or add one: When X: do Y")
def listing(home: Home, request: Request) -> Card:
    return _learned(lessons.add(home, request.text)) if request.text else lessons_page(home)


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


@group.action("lessons.page", once=False)
def lessons_page(home: Home, start: str = "") -> Card:
    known = lessons.listed(home)
    return page(
        bold("Lessons")
        if known
        else "No lessons yet. Add one: /lessons When I pack: weigh the bag",
        known,
        start,
        show=lessons.Lesson.describe,
        buttons=_choices,
        go_to=lessons_page.button,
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
