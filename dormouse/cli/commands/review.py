"""Approving and rejecting pending facts, and listing and undoing changes."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, report_changes

commands = typer.Typer()

Waiting = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="From `pending`.")]
Everything = Annotated[bool, typer.Option("--all", help="Everything that waits.")]
KeepBoth = Annotated[bool, typer.Option("--keep-both", help="Retire no fact that it questions.")]


@commands.command()
def pending(ctx: typer.Context, as_json: Json = False) -> None:
    """List what waits for review."""
    from dormouse.assistant.notes import review

    with open_home(ctx) as home:
        waiting = review.pending(home)
    lines = [
        f"{item.id}  {item.text} ({item.path})\n  {item.why}."
        + (f" It would replace: {item.replaces}" if item.replaces else "")
        for item in waiting
    ]
    report(as_json, waiting, lines or ["Nothing waits for review."])


@commands.command()
def approve(
    ctx: typer.Context,
    ids: Waiting = None,
    everything: Everything = False,
    keep_both: KeepBoth = False,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Make pending facts current."""
    _settle(ctx, ids, everything, now, as_json, approving=True, keep_both=keep_both)


@commands.command()
def reject(
    ctx: typer.Context,
    ids: Waiting = None,
    everything: Everything = False,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Take pending facts out."""
    _settle(ctx, ids, everything, now, as_json, approving=False)


@commands.command()
def flag(
    ctx: typer.Context,
    fact: Annotated[str, typer.Argument(help="The fact's id.")],
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why it is in doubt.")] = "",
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Put a fact under review."""
    from dormouse.assistant.notes import review

    with open_home(ctx, now) as home:
        report_changes(as_json, review.flag(home, fact, reason))


@commands.command("history")
def list_changes(
    ctx: typer.Context,
    limit: Annotated[int, typer.Option(min=0, help="How many; 0 for all.")] = 50,
    as_json: Json = False,
) -> None:
    """List the changes to the notes, newest first, with who made each and why."""
    from dormouse.assistant.notes import history

    with open_home(ctx) as home:
        entries = history.history(home, limit or None)
    lines = [
        f"{entry.id}  {entry.time:%Y-%m-%d %H:%M}  {entry.author}: {entry.summary}"
        f"{' (undone)' * entry.undone}" + (f"\n  {entry.reason}" if entry.reason else "")
        for entry in entries
    ]
    report(as_json, entries, lines or ["No changes yet."])


@commands.command()
def undo(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="From `history` or a dream.")],
    as_json: Json = False,
) -> None:
    """Take changes back. Later changes and hand edits stay."""
    from dormouse.assistant.notes import history

    with open_home(ctx) as home:
        undone = history.undo(home, ids)
    lines = [f"Undone: {change.summary}" for change in undone]
    report(as_json, {"undone": [change.id for change in undone]}, lines or ["Undone already."])


def _settle(
    ctx: typer.Context,
    ids: list[str] | None,
    everything: bool,
    now: Now,
    as_json: bool,
    *,
    approving: bool,
    keep_both: bool = False,
) -> None:
    from dormouse.assistant.notes import facts, review

    if bool(ids) == everything:
        raise typer.BadParameter("give the ids from `dormouse pending`, or --all")
    with open_home(ctx, now) as home:
        chosen = [facts.find(home, id).id for id in ids or []]
        chosen = chosen or [item.id for item in review.pending(home)]
        if approving:
            report_changes(as_json, review.approve(home, chosen, keep_both=keep_both))
        else:
            report_changes(as_json, review.reject(home, chosen))
