"""Totals over what the owner spent, did and measured."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

from dormouse.cli.shell import Json, Now, emit_json, open_home, say, warn

commands = typer.Typer()

_LISTED = 40


def _day(name: str, help: str) -> object:
    return typer.Option(name, formats=["%Y-%m-%d"], metavar="DAY", help=help)


@commands.command()
def tally(
    ctx: typer.Context,
    words: Annotated[
        list[str] | None, typer.Argument(help="What to count, such as “food last month”.")
    ] = None,
    first: Annotated[datetime | None, _day("--from", "The first day, as YYYY-MM-DD.")] = None,
    last: Annotated[datetime | None, _day("--to", "The last day, included.")] = None,
    by: Annotated[
        Literal["day", "week", "month"] | None, typer.Option(help="One row or bar for each.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table.")] = None,
    chart: Annotated[Path | None, typer.Option(metavar="FILE", help="Write a PNG.")] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Count and add up what you spent, did and measured."""
    from dormouse.lang.dates import Period
    from dormouse.tallies.amounts import shown
    from dormouse.tallies.book import period_of

    with open_home(ctx, now) as home:
        typed, subject = period_of(" ".join(words or ()), home.now())
        period = Period(first.date() if first else typed.start, last.date() if last else typed.end)
        if period.start > period.end:
            raise typer.BadParameter("--from is after --to. Swap them.")
        selection = home.recall.tallies.select(subject, period)
        standings = home.recall.tallies.standings(subject, home.now().date())
    if csv:
        # With a byte order mark, Excel reads £ and é as they are.
        csv.write_text(selection.as_csv(by), "utf-8-sig", newline="")
    if chart:
        from dormouse.tallies import chart as drawing

        chart.write_bytes(drawing.chart(selection, by, "svg" if chart.suffix == ".svg" else "png"))
    if as_json:
        emit_json(selection.as_json())
        for line in selection.table.unread:
            warn(line)
        return
    latest = ((r.day, r.thing.what, r.amount, r.thing.unit) for r in selection.rows(_LISTED))
    rows: list[tuple[date, str, float | None, str]] = [*(selection.intervals(by) if by else latest)]
    if not by and selection.count > _LISTED:
        say(f"The latest {_LISTED}. --by month sums them up, and --csv writes them all.")
    width = max((len(what) for _, what, _, _ in rows), default=0)
    for day, what, amount, unit in rows:
        say(f"{day}  {what:{width}}  {'' if amount is None else shown(amount, unit):>12}".rstrip())
    say("\n".join([*([""] if rows else []), *selection.summary(), *standings]))
