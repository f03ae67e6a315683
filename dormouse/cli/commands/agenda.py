"""`dormouse agenda` and `dormouse brief`."""

import sys
from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report, say, warn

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
    from dormouse.assistant.agenda import export, listing

    with open_home(ctx, now) as home:
        if ics:
            sys.stdout.buffer.write(export.as_ical(home))
            return
        listing.refresh(home)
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
    report(as_json, rows, listing.lines(items, today) or ["Nothing is on."])


@commands.command()
def brief(ctx: typer.Context, now: Now = None) -> None:
    """Print the morning brief. With nothing to say, it prints nothing."""
    from dormouse.assistant.agenda import brief, listing

    with open_home(ctx, now) as home:
        listing.refresh(home)
        if lines := brief.compose(home).lines():
            say("\n".join(lines))
        elif sys.stdout.isatty():
            warn("Nothing to tell you today.")
