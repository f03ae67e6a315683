from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, emit_json, open_home, say

commands = typer.Typer()

Raise = Annotated[
    float | None,
    typer.Option("--raise", metavar="DOLLARS", help="Raise the ceiling, for this month only."),
]


@commands.command()
def usage(ctx: typer.Context, by: Raise = None, as_json: Json = False, now: Now = None) -> None:
    """Show what the models have cost this month."""
    from dormouse.assistant.admin.usage import describe, raise_ceiling, usage

    with open_home(ctx, now) as home:
        statement = usage(home) if by is None else raise_ceiling(home, by)
        if as_json:
            emit_json(statement)
        else:
            say("\n".join(describe(statement)))
