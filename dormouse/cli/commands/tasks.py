"""Tasks, lists and the day ahead."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, report_changes

commands = typer.Typer()


@commands.command()
def todo(
    ctx: typer.Context,
    text: Annotated[
        list[str] | None, typer.Argument(help="A task to add, with its due day if it has one.")
    ] = None,
    to: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="A list or project to add it to.")
    ] = None,
    done: Annotated[
        str | None, typer.Option(metavar="TASK", help="Tick a task, by its id or its words.")
    ] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """List the open tasks, add one or tick one."""
    from dormouse.assistant.notes import tasks

    with open_home(ctx, now) as home:
        if text or done:
            ticked = tasks.tick(home, done) if done else ()
            added = [tasks.add(home, " ".join(text), to=to)] if text else []
            report_changes(as_json, [*ticked, *added])
            return
        listed = [t for t in tasks.open_tasks(home) if not to or t.list.casefold() == to.casefold()]
        lines = [f"{task.id}  {tasks.describe(task, home.now().date())}" for task in listed]
    report(as_json, listed, lines or ["No open tasks."])


@commands.command()
def today(ctx: typer.Context, now: Now = None, as_json: Json = False) -> None:
    """Show every open task, today's reminders and what is coming up."""
    from dormouse.assistant.agenda import listing, open_items

    with open_home(ctx, now) as home:
        listing.refresh(home)
        day = open_items.today(home)
    report(as_json, day, day.lines())


@commands.command()
def archive(
    ctx: typer.Context,
    project: Annotated[str, typer.Argument(help="The project's name.")],
    as_json: Json = False,
) -> None:
    """Archive a finished project. It stays searchable."""
    from dormouse.assistant.notes import tasks

    with open_home(ctx) as home:
        report_changes(as_json, tasks.archive(home, project))
