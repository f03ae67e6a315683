"""What waits for the owner's word."""

from dormouse.assistant import Home, dreams
from dormouse.assistant.format import shortened
from dormouse.assistant.notes import review
from dormouse.bot.handlers import changes
from dormouse.bot.handlers.registry import Request, Topic
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.paging import page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, quote

topic = Topic("Review")


@topic.command("pending", "Approve or reject what waits")
def pending(home: Home, _request: Request) -> Card:
    return _page(home, "")


@topic.action("review.page", once=False)
def show_pending(home: Home, start: str = "") -> Card:
    return _page(home, start)


@topic.action("review.approve")
def approve(home: Home, *ids: str) -> Card:
    return changes.changed(review.approve(home, ids))


@topic.action("review.reject")
def reject(home: Home, *ids: str) -> Card:
    return changes.changed(review.reject(home, ids))


def _page(home: Home, start: str) -> Card:
    waiting = review.pending(home)
    # By id, so that nothing that arrives later is settled unseen.
    ids = [item.id for item in waiting]
    everything = [
        approve.button(f"Approve all {len(ids)}", *ids),
        reject.button(f"Reject all {len(ids)}", *ids),
    ]
    held = [Button("A dream waits too", "dreams.held", once=False)] if dreams.held(home) else []
    return page(
        bold("Waiting for your word") if waiting else "No fact is waiting.",
        waiting,
        int(start or 0),
        show=_pending,
        buttons=lambda n, item: [
            approve.button(f"Approve {n}", item.id),
            reject.button(f"Reject {n}", item.id),
        ],
        turn=show_pending.button,
        below=[everything if len(ids) > 1 else [], held],
        in_place=bool(start),
    )


def _pending(item: review.Pending) -> Styled:
    return lines(
        item.text,
        f"It would replace: {item.replaces}" if item.replaces else "",
        italic(f"{item.why} · {item.path}"),
        quote(shortened(item.source or "", 200)),
    )
