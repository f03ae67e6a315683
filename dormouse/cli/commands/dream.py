"""Dreaming, confirming a note, and scoring a dream model."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, Output, on_home, open_home, progress, report, shown, warn
from dormouse.errors import DormouseError, NotFoundError

if TYPE_CHECKING:
    from dormouse.dream import DreamResult
    from dormouse.home import Home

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
    from dormouse import Memory

    if approve + reject + (dry_run or if_due) > 1:
        raise typer.BadParameter("--approve and --reject each stand alone")
    with open_home(ctx, now, read_only=dry_run) as home:
        if approve or reject:
            outcome = _decide(home, approve)
        else:
            with progress("Dreaming") as advance:
                outcome = Memory(home).dream(
                    force=force, if_due=if_due, dry_run=dry_run, progress=advance
                )
        keys = ("ran", "cost_usd", "changes", "diff", "plan")
        value = {"reason": outcome.reason or None, **{key: getattr(outcome, key) for key in keys}}
        report(as_json, value, _lines(outcome))
        if outcome.plan is not None and not as_json:
            warn("`dormouse dream --approve` applies this plan, and `--reject` drops it.")
        elif outcome.resting and not as_json:
            warn("--force lifts the rest.")
        if outcome.failed:
            # The error is printed here, so the notice posted for it would be a duplicate.
            for notice in home.state.notices.untold():
                if outcome.reason in notice.text:
                    home.state.notices.told(notice)
            raise DormouseError(outcome.reason)


@on_home(commands)
def confirm(home: "Home", path: NotePath = None) -> Output:
    """Say that a note still holds. With no path, list a few that are past their ttl_days."""
    from dormouse.dream import ReportedChange
    from dormouse.notes import dreams

    if path:
        entries = [ReportedChange.of(change) for change in dreams.confirm(home, path)]
        return entries, [f"{path} is confirmed as of today."]
    asked = dreams.questions(home)
    return asked, [f"{q.path}  {q.text}" for q in asked] or ["No note is waiting to be confirmed."]


@on_home(commands, "score-model")
def score_model(home: "Home") -> Output:
    """Score your dream model on a made-up story. Your memory is neither read nor changed."""
    from dormouse.admin.scoring import score_model

    with progress("Dreaming") as advance:
        return shown(score_model(home, progress=advance))


def _decide(home: "Home", approve: bool) -> "DreamResult":
    from dormouse.dream import DreamResult
    from dormouse.notes import dreams

    if not (held := dreams.held(home)) or held.plan is None:
        raise NotFoundError("No plan is waiting. Make one with `dormouse dream --dry-run`.")
    if approve:
        return dreams.approve(home, held.plan)
    dreams.reject(home, held.plan)
    return DreamResult(ran=False, reason="The plan is dropped, and no note has changed.")


def _lines(outcome: "DreamResult") -> list[str]:
    changes = [f"{change.id}  {change.path}  {change.summary}" for change in outcome.changes]
    told = " ".join(s for s in outcome.sentences() if not (outcome.failed and s == outcome.reason))
    return [*(changes if outcome.plan is None else [outcome.diff]), told]
