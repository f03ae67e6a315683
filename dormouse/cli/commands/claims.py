"""`dormouse check`."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, Now, open_home, report

commands = typer.Typer()


@commands.command()
def check(
    ctx: typer.Context,
    claim: Annotated[list[str], typer.Argument(metavar="CLAIM", help="One plain statement.")],
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Show the stored evidence for and against a claim."""
    from dormouse.assistant.links import claims

    with open_home(ctx, now) as home:
        checked = claims.check(home, " ".join(claim))
    report(as_json, checked, checked.lines())
