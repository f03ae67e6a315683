"""Approving and rejecting pending facts, and listing and undoing changes."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Output, changed, on_home

if TYPE_CHECKING:
    from dormouse.home import Home

commands = typer.Typer()

Waiting = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="From `pending`.")]
Everything = Annotated[bool, typer.Option("--all", help="Everything that waits.")]
KeepBoth = Annotated[bool, typer.Option("--keep-both", help="Retire no fact that it questions.")]
Changes = Annotated[list[str], typer.Argument(metavar="ID...", help="From `history` or a dream.")]
Limit = Annotated[int, typer.Option(min=0, help="How many; 0 for all.")]


@on_home(commands)
def pending(home: "Home") -> Output:
    """List what waits for review."""
    from dormouse.notes import review

    waiting = review.pending(home)
    return waiting, [item.describe("\n  ") for item in waiting] or ["Nothing waits for review."]


@on_home(commands)
def approve(
    home: "Home", ids: Waiting = None, everything: Everything = False, keep_both: KeepBoth = False
) -> Output:
    """Make pending facts current."""
    from dormouse.notes import review

    return changed(review.approve(home, _chosen(home, ids, everything), keep_both=keep_both))


@on_home(commands)
def reject(home: "Home", ids: Waiting = None, everything: Everything = False) -> Output:
    """Take pending facts out."""
    from dormouse.notes import review

    return changed(review.reject(home, _chosen(home, ids, everything)))


@on_home(commands)
def flag(
    home: "Home",
    fact: Annotated[str, typer.Argument(help="The fact's id.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is in doubt.")] = "",
) -> Output:
    """Put a fact under review."""
    from dormouse.notes import review

    return changed(review.flag(home, fact, reason))


@on_home(commands)
def history(home: "Home", limit: Limit = 50) -> Output:
    """List the changes to the notes, newest first, with who made each and why."""
    from dormouse.notes.review import history

    entries = history(home, limit or None)
    return entries, [entry.describe("\n  ") for entry in entries] or ["No changes yet."]


@on_home(commands)
def undo(home: "Home", ids: Changes) -> Output:
    """Take changes back. Later changes and hand edits stay."""
    from dormouse.chat import approvals

    undone = approvals.undo(home, ids)
    return {"undone": undone.ids}, undone.lines


def _chosen(home: "Home", ids: list[str] | None, everything: bool) -> list[str]:
    from dormouse.notes import facts, review

    if bool(ids) == everything:
        raise typer.BadParameter("give the ids from `dormouse pending`, or --all")
    return [facts.find(home, id).id for id in ids or []] or [p.id for p in review.pending(home)]
