"""The agenda, the morning brief, tasks and what else is open."""

import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, Output, changed, on_home, open_home, report, say, warn
from dormouse.lang.translation import _

if TYPE_CHECKING:
    from dormouse.home import Home

commands = typer.Typer()


@commands.command()
def agenda(
    ctx: typer.Context,
    days: Annotated[int, typer.Option(min=1, max=731, metavar="N", help="Days in all.")] = 7,
    ics: Annotated[
        bool, typer.Option("--ics", help="Print Dormouse's own events as an iCalendar file.")
    ] = False,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """List events, birthdays, reminders and due tasks, from today on."""
    from dormouse.agenda import listing

    with open_home(ctx, now) as home:
        if ics:
            from dormouse.agenda import export

            sys.stdout.buffer.write(export.as_ical(home))
            return
        listing.refresh(home, listing.PATIENCE)
        items, today = listing.ahead(home, days), home.now().date()
    rows = [
        {
            "day": item.day,
            "time": item.time and f"{item.time:%H:%M}",
            "text": item.text,
            "kind": item.kind,
        }
        for item in items
    ]
    report(as_json, rows, listing.lines(listing.by_day(items, today)) or ["Nothing is on."])


@on_home(commands)
def event(
    home: "Home",
    text: Annotated[list[str], typer.Argument(help="Such as: judo every tuesday 4.30.")],
) -> Output:
    """Add an event, once or repeating, or move, skip or cancel one."""
    from dormouse.agenda import plans

    return changed(plans.tell(home, " ".join(text)))


@commands.command()
def brief(
    ctx: typer.Context,
    wish: Annotated[
        list[str] | None, typer.Argument(help="Such as: 7:30, off, or: leave out tasks.")
    ] = None,
    now: Now = None,
) -> None:
    """Print the morning brief, or change it. With nothing to say, it prints nothing."""
    from dormouse.agenda import brief, listing

    with open_home(ctx, now) as home:
        if wish:
            told = brief.tell(home, " ".join(wish))
            say(told if isinstance(told, str) else "\n".join(changed(told)[1]))
            return
        listing.refresh(home, listing.PATIENCE)
        brief.warn_of_unfollowed_rules(home)
        if lines := brief.compose(home).lines():
            say("\n".join(lines))
        elif sys.stdout.isatty():
            warn(_("Nothing to tell you today."))


@on_home(commands)
def todo(
    home: "Home",
    text: Annotated[
        list[str] | None, typer.Argument(help="A task to add, or the name of a list to show.")
    ] = None,
    to: Annotated[
        str | None, typer.Option("--list", metavar="NAME", help="A list or project to add it to.")
    ] = None,
    done: Annotated[
        str | None, typer.Option(metavar="TASK", help="Tick a task, by its id or its words.")
    ] = None,
) -> Output:
    """List the open tasks, add one or tick one."""
    from dormouse.agenda import tasks

    ticked = tasks.tick(home, done) if done else ()
    result = tasks.todo(home, " ".join(text or ()), to) if text or not done else ()
    day = home.now().date()
    if isinstance(result, tuple):
        from dormouse.chat.steps import for_owner  # Listing should not wait for this.

        return changed([replace(c, summary=for_owner(c.summary, day)) for c in (*ticked, *result)])
    lines = [f"{task.id}  {tasks.describe(task, day)}" for task in result]
    return result, lines or ["No open tasks."]


@on_home(commands)
def today(home: "Home") -> Output:
    """Show every open task, today's reminders and what is coming up."""
    from dormouse.agenda import listing, open_items

    listing.refresh(home, listing.PATIENCE)
    day = open_items.today(home)
    return open_items.fields(home, day), day.lines()


@on_home(commands)
def waiting(
    home: "Home",
    close: Annotated[
        str | None, typer.Option(metavar="THREAD", help="Close one, by its id or its words.")
    ] = None,
) -> Output:
    """List what you are waiting for or deciding, or close one of those threads."""
    from dormouse.agenda import open_items

    if close:
        return changed(open_items.close(home, close))
    threads = open_items.threads(home)
    return threads, [f"{t.id}  {t.line()}" for t in threads] or ["Nothing is open."]


@on_home(commands)
def archive(
    home: "Home", project: Annotated[str, typer.Argument(help="The project's name.")]
) -> Output:
    """Archive a finished project. It stays searchable."""
    from dormouse.agenda import tasks

    return changed(tasks.archive(home, project))
