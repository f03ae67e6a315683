"""`dormouse stats`."""

import typer

from dormouse.cli.shell import Json, open_home, report

commands = typer.Typer()


@commands.command("stats")
def count(ctx: typer.Context, as_json: Json = False) -> None:
    """Count what is stored."""
    from dormouse.assistant.admin import stats

    with open_home(ctx) as home:
        counted = stats.stats(home)
    report(as_json, counted, counted.lines())
