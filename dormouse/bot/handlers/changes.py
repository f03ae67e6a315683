"""Changes to the notes: showing them as they happen, listing them, and taking one back."""

from collections.abc import Sequence

from dormouse.assistant import Home
from dormouse.assistant.chat import turn
from dormouse.assistant.format import shortened
from dormouse.assistant.notes import history
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import PAGE, Button, Card, page
from dormouse.bot.outbound.markdown import from_markdown
from dormouse.bot.outbound.styled import Styled, bold, italic, lines, paragraphs
from dormouse.memory import Change

group = HandlerGroup("Review")


@group.command("history", "Every change, with who made it and why")
def listing(home: Home, _request: Request) -> Card:
    return _page(home)


@group.command("undo", "Take a change back")
def choose(home: Home, request: Request) -> Card:
    if request.text:
        return _undone(history.undo(home, request.text.split()))
    return _page(home)


@group.action("changes.page", once=False)
def turn_page(home: Home, start: str) -> Card:
    return _page(home, start)


@group.action("changes.undo")
def undo(home: Home, *ids: str) -> Card:
    return _undone(history.undo(home, ids))


def answer_card(answer: turn.Answer) -> Card:
    ending = "Stopped." if answer.stopped else "Cut off at the length limit." * answer.cut_off
    receipt = lines(*answer.receipts(), ending)
    text = paragraphs(from_markdown(answer.message.text), italic(receipt))
    return Card(text, undo_buttons(answer.changes), journalled=answer.message.id)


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


def _undone(changes: Sequence[Change]) -> Card:
    return Card(lines(*(f"Undone: {c.summary}" for c in changes)) or "That was undone already.")


def _page(home: Home, start: str = "") -> Card:
    entries = history.history(home, int(start or 0) + PAGE + 1)
    return page(
        bold("Changes, newest first") if entries else "Nothing has been changed yet.",
        entries,
        start,
        show=_entry,
        buttons=lambda n, entry: [] if entry.undone else [undo.button(f"Undo {n}", entry.id)],
        go_to=turn_page.button,
    )


def _entry(entry: history.ChangeSummary) -> Styled:
    details = [f"{entry.time:%Y-%m-%d %H:%M}", entry.author, entry.reason, "undone" * entry.undone]
    return lines(shortened(entry.summary, 400), italic(" · ".join(filter(None, details))))
