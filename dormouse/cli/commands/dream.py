from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, emit_json, open_home, progress, say, warn
from dormouse.errors import DormouseError, NotFoundError

if TYPE_CHECKING:
    from dormouse.assistant import Home
    from dormouse.dream import DreamResult

commands = typer.Typer()

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the diff and change no memory.")]
IfDue = Annotated[bool, typer.Option("--if-due", help="Dream only if the schedule says so.")]
Force = Annotated[bool, typer.Option("--force", help="Lift the 23-hour rest between dreams.")]
Approve = Annotated[bool, typer.Option("--approve", help="Apply the plan that was last shown.")]
Reject = Annotated[bool, typer.Option("--reject", help="Drop the plan that was last shown.")]
NotePath = Annotated[str | None, typer.Argument(help="A note's path inside memory/.")]


@commands.command()
def dream(
    ctx: typer.Context,
    dry_run: DryRun = False,
    if_due: IfDue = False,
    force: Force = False,
    approve: Approve = False,
    reject: Reject = False,
    as_json: Json = False,
    now: Now = None,
) -> None:
    """Turn what has been said into tidy, dated facts."""
    from dormouse.assistant import dreams

    if approve + reject + (dry_run or if_due) > 1:
        raise typer.BadParameter("--approve and --reject each stand alone")
    with open_home(ctx, now) as home:
        if approve or reject:
            outcome = _decide(home, approve)
        else:
            with progress("Dreaming") as advance:
                outcome = dreams.dream(
                    home, force=force, if_due=if_due, dry_run=dry_run, progress=advance
                )
        if as_json:
            keys = ("ran", "cost_usd", "changes", "diff", "plan")
            emit_json({"reason": outcome.reason or None, **{k: getattr(outcome, k) for k in keys}})
        else:
            _show(outcome)
        if outcome.failed:
            # The error is printed here, so the notice posted for it would be a duplicate.
            for notice in home.state.notices.untold():
                if outcome.reason in notice.text:
                    home.state.notices.told(notice)
            raise DormouseError(outcome.reason)


@commands.command()
def confirm(
    ctx: typer.Context, path: NotePath = None, as_json: Json = False, now: Now = None
) -> None:
    """Say that a note still holds. With no path, list a few that are past their ttl_days."""
    from dormouse.assistant import dreams
    from dormouse.dream import ReportedChange

    with open_home(ctx, now) as home:
        if path:
            entries = [ReportedChange.of(change) for change in dreams.confirm(home, path)]
            emit_json(entries) if as_json else say(f"{path} is confirmed as of today.")
        elif as_json:
            emit_json(dreams.questions(home))
        else:
            asked = [f"{question.path}  {question.text}" for question in dreams.questions(home)]
            say("\n".join(asked) or "No note is waiting to be confirmed.")


def _decide(home: "Home", approve: bool) -> "DreamResult":
    from dormouse.assistant import dreams
    from dormouse.dream import DreamResult

    if not (held := dreams.held(home)) or held.plan is None:
        raise NotFoundError("No plan is waiting. Make one with `dormouse dream --dry-run`.")
    if approve:
        return dreams.approve(home, held.plan)
    dreams.reject(home, held.plan)
    return DreamResult(ran=False, reason="The plan is dropped, and no note has changed.")


def _show(outcome: "DreamResult") -> None:
    if outcome.plan is not None:
        say(outcome.diff)
    else:
        for change in outcome.changes:
            say(f"{change.id}  {change.path}  {change.summary}")
    say(" ".join(s for s in outcome.sentences() if not (outcome.failed and s == outcome.reason)))
    if outcome.plan is not None:
        warn("`dormouse dream --approve` applies this plan, and `--reject` drops it.")
    elif outcome.resting:
        warn("--force lifts the rest.")
