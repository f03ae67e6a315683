"""/pending: facts that wait for the owner's approval."""

from dormouse.assistant import Home, dreams
from dormouse.assistant.format import shortened
from dormouse.assistant.notes import review
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, quote

group = HandlerGroup("Review")


@group.command("pending", "Approve or reject pending facts")
def pending(home: Home, _request: Request) -> Card:
    return _page(home)


@group.action("review.page", once=False)
def show_pending(home: Home, start: str = "") -> Card:
    return _page(home, start)


@group.action("review.approve")
def approve(home: Home, *ids: str) -> Card:
    return changes.changed(review.approve(home, ids))


@group.action("review.keep")
def keep_both(home: Home, id: str) -> Card:
    return changes.changed(review.approve(home, [id], keep_both=True))


@group.action("review.reject")
def reject(home: Home, *ids: str) -> Card:
    return changes.changed(review.reject(home, ids))


def _page(home: Home, start: str = "") -> Card:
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


def _pending(item: review.Pending) -> Styled:
    return lines(
        item.text,
        f"It would replace: {item.replaces}" if item.replaces else "",
        italic(f"{item.why} · {item.path}"),
        quote(shortened(item.source or "", 200)),
    )
