"""Facts that wait for the owner's approval, and lessons with a count of how each has gone."""

from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, quote
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.notes import dreams, lessons, review

group = HandlerGroup(N_("Review"))


@group.shows("pending", N_("Approve or reject pending facts"))
@group.action("review.page", once=False)
def show_pending(home: Home, start: str = "") -> Card:
    waiting = review.pending(home)
    # By id, so that nothing that arrives later is approved or rejected unseen.
    ids = [item.id for item in waiting]
    everything = [
        approve.button(_("Approve all {n}").format(n=len(ids)), *ids),
        reject.button(_("Reject all {n}").format(n=len(ids)), *ids),
    ]
    held = [Button(_("A dream waits too"), "dreams.held", once=False)] if dreams.held(home) else []
    return page(
        bold(_("Waiting for your approval")) if waiting else _("No fact is waiting."),
        waiting,
        start,
        show=_pending,
        buttons=lambda item: [
            approve.button(_("Approve {n}"), item.id),
            *([keep_both.button(_("Keep both {n}"), item.id)] if item.replaces else []),
            reject.button(_("Reject {n}"), item.id),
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
        _("It would replace: {replaces}").format(replaces=item.replaces) if item.replaces else "",
        italic(f"{item.why} · {item.path}"),
        quote(shortened(item.source or "", 200)),
    )


# Translators: keep “When X:” in English, as the bot reads it.
@group.command("lessons", N_("List and rate lessons, or add one: When X: do Y"))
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
    # Translators: keep “When” in English, as the bot reads it.
    none = _("No lessons yet. Add one: /lessons When I pack: weigh the bag")
    return page(
        bold(_("Lessons")) if known else none,
        known,
        start,
        show=lessons.Lesson.describe,
        buttons=_choices,
        go_to=lessons_page.button,
    )


def _choices(lesson: lessons.Lesson) -> list[Button]:
    by_status = {
        "current": [
            record.button(_("{n} worked"), lesson.id, "success"),
            record.button(_("{n} failed"), lesson.id, "failure"),
        ],
        "quarantined": [restore.button(_("Restore {n}"), lesson.id)],
    }
    return [*by_status.get(lesson.status, []), remove.button(_("Remove {n}"), lesson.id)]
