"""`dormouse lessons` and `dormouse procedures`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dormouse.cli.shell import Json, Output, changed, on_home, open_home, report

if TYPE_CHECKING:
    from dormouse.home import Home
    from dormouse.notes.lessons import Learned

commands = typer.Typer()
lesson_commands = typer.Typer()
commands.add_typer(lesson_commands, name="lessons")

Id = Annotated[str, typer.Argument(help="The lesson's id, from `dormouse lessons`.")]
Agent = Annotated[
    str | None, typer.Option(metavar="NAME", help="Act as this agent, not as the owner.")
]
Result = Annotated[Literal["success", "failure"], typer.Argument(case_sensitive=False)]


@lesson_commands.callback(invoke_without_command=True)
def list_lessons(
    ctx: typer.Context,
    intent: Annotated[
        str | None, typer.Option("--for", metavar="INTENT", help="Only those that apply to this.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the lessons, or add, score, restore or remove one."""
    from dormouse.notes import lessons

    if ctx.invoked_subcommand:
        return
    with open_home(ctx) as home:
        found = lessons.applying(home, intent) if intent else lessons.listed(home)
    none = "None applies." if intent else 'No lessons. Add one: dormouse lessons add "When X: Y"'
    report(as_json, found, [f"{lesson.id}  {lesson.describe()}" for lesson in found] or [none])


@on_home(lesson_commands)
def add(
    home: "Home",
    text: Annotated[list[str], typer.Argument(help="Such as: When packing: take the charger.")],
    staged: Annotated[bool, typer.Option("--staged", help="Leave it for review.")] = False,
    agent: Agent = None,
) -> Output:
    """Add a lesson. One that conflicts with another waits for review."""
    from dormouse.notes import lessons

    return _learned(lessons.add(home, " ".join(text), agent=agent, staged=staged))


@on_home(lesson_commands)
def outcome(home: "Home", id: Id, result: Result, agent: Agent = None) -> Output:
    """Count how following a lesson went."""
    from dormouse.notes import lessons

    return _learned(lessons.record(home, id, success=result == "success", agent=agent))


@on_home(lesson_commands)
def restore(home: "Home", id: Id) -> Output:
    """Take a lesson out of quarantine, with its counters at zero."""
    from dormouse.notes import lessons

    return _learned(lessons.restore(home, id))


@on_home(lesson_commands)
def remove(home: "Home", id: Id) -> Output:
    """Move a lesson to History."""
    from dormouse.notes import lessons

    return _learned(lessons.remove(home, id))


@on_home(commands)
def procedures(
    home: "Home",
    trigger: Annotated[
        str | None, typer.Option("--propose", metavar="SITUATION", help="Propose one for this.")
    ] = None,
    steps: Annotated[
        list[str] | None, typer.Option("--step", metavar="TEXT", help="Once for each step.")
    ] = None,
    agent: Agent = None,
) -> Output:
    """List the procedures, or propose one for review."""
    from dormouse.notes import lessons

    if trigger or steps:
        return changed(lessons.propose_procedure(home, trigger or "", steps or [], agent=agent))
    found = lessons.procedures(home)
    return found, [f"{one.id}  {one.describe()}" for one in found] or ["No procedures."]


def _learned(learned: "Learned") -> Output:
    value = {"lesson": learned.lesson, "changes": [change.id for change in learned.changes]}
    return value, [learned.remark, f"{learned.lesson.id}  {learned.lesson.describe()}"]
