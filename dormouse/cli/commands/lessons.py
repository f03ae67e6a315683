"""`dormouse lessons` and `dormouse procedures`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, report_changes

if TYPE_CHECKING:
    from dormouse.assistant.notes.lessons import Learned

commands = typer.Typer()
lesson_commands = typer.Typer()
commands.add_typer(lesson_commands, name="lessons")

Id = Annotated[str, typer.Argument(help="The lesson's id, from `dormouse lessons`.")]
Agent = Annotated[
    str | None, typer.Option(metavar="NAME", help="Act as this agent, not as the owner.")
]


class Result(StrEnum):
    success = "success"
    failure = "failure"


@lesson_commands.callback(invoke_without_command=True)
def list_lessons(
    ctx: typer.Context,
    intent: Annotated[
        str | None, typer.Option("--for", metavar="INTENT", help="Only those that apply to this.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the lessons, or add, score, restore or remove one."""
    from dormouse.assistant.notes import lessons

    if ctx.invoked_subcommand:
        return
    with open_home(ctx) as home:
        found = lessons.applying(home, intent) if intent else lessons.listed(home)
    none = "None applies." if intent else 'No lessons. Add one: dormouse lessons add "When X: Y"'
    report(as_json, found, [f"{lesson.id}  {lesson.describe()}" for lesson in found] or [none])


@lesson_commands.command()
def add(
    ctx: typer.Context,
    text: Annotated[list[str], typer.Argument(help="Such as: When packing: take the charger.")],
    staged: Annotated[bool, typer.Option("--staged", help="Leave it for review.")] = False,
    agent: Agent = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Add a lesson. One that conflicts with another waits for review."""
    from dormouse.assistant.notes import lessons

    with open_home(ctx, now) as home:
        _show(as_json, lessons.add(home, " ".join(text), agent=agent, staged=staged))


@lesson_commands.command()
def outcome(
    ctx: typer.Context,
    id: Id,
    result: Annotated[Result, typer.Argument(case_sensitive=False)],
    agent: Agent = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Count how following a lesson went."""
    from dormouse.assistant.notes import lessons

    with open_home(ctx, now) as home:
        _show(as_json, lessons.record(home, id, success=result is Result.success, agent=agent))


@lesson_commands.command()
def restore(ctx: typer.Context, id: Id, now: Now = None, as_json: Json = False) -> None:
    """Take a lesson out of quarantine, with its counters at zero."""
    from dormouse.assistant.notes import lessons

    with open_home(ctx, now) as home:
        _show(as_json, lessons.restore(home, id))


@lesson_commands.command()
def remove(ctx: typer.Context, id: Id, now: Now = None, as_json: Json = False) -> None:
    """Move a lesson to History."""
    from dormouse.assistant.notes import lessons

    with open_home(ctx, now) as home:
        _show(as_json, lessons.remove(home, id))


@commands.command()
def procedures(
    ctx: typer.Context,
    trigger: Annotated[
        str | None, typer.Option("--propose", metavar="SITUATION", help="Propose one for this.")
    ] = None,
    steps: Annotated[
        list[str] | None, typer.Option("--step", metavar="TEXT", help="Once for each step.")
    ] = None,
    agent: Agent = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """List the procedures, or propose one for review."""
    from dormouse.assistant.notes import lessons

    with open_home(ctx, now) as home:
        if trigger or steps:
            proposed = lessons.propose_procedure(home, trigger or "", steps or [], agent=agent)
            report_changes(as_json, proposed)
            return
        found = lessons.procedures(home)
    report(as_json, found, [f"{p.id}  {p.describe()}" for p in found] or ["No procedures."])


def _show(as_json: bool, learned: "Learned") -> None:
    value = {"lesson": learned.lesson, "changes": [change.id for change in learned.changes]}
    report(as_json, value, [learned.remark, f"{learned.lesson.id}  {learned.lesson.describe()}"])
