"""Changes to the notes: showing them as they happen, listing them, and taking one back."""

from collections.abc import Sequence

from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import PAGE, Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines
from dormouse.chat import approvals
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.memory import Change
from dormouse.notes import review

group = HandlerGroup("Review")


@group.shows("history", "Every change, with who made it and why")
@group.action("changes.page", once=False)
def listing(home: Home, start: str = "") -> Card:
    entries = review.history(home, int(start or 0) + PAGE + 1)
    return page(
        bold("Changes, newest first") if entries else "Nothing has been changed yet.",
        entries,
        start,
        show=_entry,
        buttons=lambda n, entry: [] if entry.undone else [undo.button(f"Undo {n}", entry.id)],
        go_to=listing.button,
    )


@group.command("undo", "Take a change back")
def choose(home: Home, request: Request) -> Card:
    return undo(home, *request.text.split()) if request.text else listing(home)


@group.action("changes.undo")
def undo(home: Home, *ids: str) -> Card:
    return Card(lines(*approvals.undo(home, ids).lines))


def changed(changes: Sequence[Change], otherwise: str = "That is no longer pending.") -> Card:
    receipt = lines(*(change.summary for change in changes))
    return Card(receipt or otherwise, undo_buttons(changes))


def undo_buttons(changes: Sequence[Change]) -> list[list[Button]]:
    """With Approve, if a change left a fact waiting for review."""
    ids = [change.id for change in changes]
    if not ids:
        return []
    asked = [fact for change in changes for fact in change.new_facts if fact.has("review")]
    answers = [Button("Approve", "review.approve", tuple(f.id for f in asked))] if asked else []
    if len(asked) == 1 and asked[0].has("replaces"):
        answers.append(Button("Keep both", "review.keep", (asked[0].id,)))
    return [[*answers, undo.button("Undo" if len(ids) == 1 else "Undo all", *ids)]]


def _entry(entry: review.ChangeSummary) -> Styled:
    details = [
        f"{entry.time:%Y-%m-%d %H:%M}",
        entry.author,
        entry.reason,
        "undone" if entry.undone else "",
    ]
    return lines(shortened(entry.summary, 400), italic(" · ".join(filter(None, details))))
