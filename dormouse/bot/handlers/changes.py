"""Changes to the notes: showing them as they happen, listing them, and taking one back."""

from collections.abc import Sequence

from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import PAGE, Button, Card, page
from dormouse.bot.outbound.styled import Styled, bold, italic, lines
from dormouse.chat import approvals
from dormouse.home import Home
from dormouse.lang.format import shortened
from dormouse.lang.translation import N_, _
from dormouse.memory import Change
from dormouse.notes import review

group = HandlerGroup(N_("Review"))


@group.shows("history", N_("Every change, with who made it and why"))
@group.action("changes.page", once=False)
def listing(home: Home, start: str = "") -> Card:
    entries = review.history(home, int(start or 0) + PAGE + 1)
    return page(
        bold(_("Changes, newest first")) if entries else _("Nothing has been changed yet."),
        entries,
        start,
        show=_entry,
        buttons=lambda entry: [] if entry.undone else [undo.button(_("Undo {n}"), entry.id)],
        go_to=listing.button,
    )


@group.command("undo", N_("Take a change back"))
def choose(home: Home, request: Request) -> Card:
    return undo(home, *request.text.split()) if request.text else listing(home)


@group.action("changes.undo")
def undo(home: Home, *ids: str) -> Card:
    return Card(lines(*approvals.undo(home, ids).lines))


def changed(changes: Sequence[Change], otherwise: str = "") -> Card:
    receipt = lines(*(change.summary for change in changes))
    return Card(receipt or otherwise or _("That is no longer pending."), undo_buttons(changes))


def undo_buttons(changes: Sequence[Change]) -> list[list[Button]]:
    """With Approve, if a change left a fact waiting for review."""
    ids = [change.id for change in changes]
    if not ids:
        return []
    asked = [fact for change in changes for fact in change.new_facts if fact.has("review")]
    answers = [Button(_("Approve"), "review.approve", tuple(f.id for f in asked))] if asked else []
    if len(asked) == 1 and asked[0].has("replaces"):
        answers.append(Button(_("Keep both"), "review.keep", (asked[0].id,)))
    return [[*answers, undo.button(_("Undo") if len(ids) == 1 else _("Undo all"), *ids)]]


def _entry(entry: review.ChangeSummary) -> Styled:
    # Translators: who made a change.
    authors = {"owner": _("owner"), "assistant": _("assistant"), "dream": _("dream")}
    author, undone = authors.get(entry.author, entry.author), _("undone") if entry.undone else ""
    details = [f"{entry.time:%Y-%m-%d %H:%M}", author, entry.reason, undone]
    return lines(shortened(entry.summary, 400), italic(" · ".join(filter(None, details))))
