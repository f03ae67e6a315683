"""`dormouse mcp`."""

from contextlib import closing
from typing import Annotated

import typer

from dormouse import settings

commands = typer.Typer()


@commands.command()
def mcp(
    ctx: typer.Context,
    agent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Whose writes these are. Default: the client's name."),
    ] = None,
) -> None:
    """Serve this memory to another agent, over MCP on standard input and output."""
    from dormouse.assistant import Home
    from dormouse.mcp import serve

    # Not open_home: that prints notices and marks them as told, and nobody reads this log.
    with closing(Home(settings.load(ctx.obj))) as home:
        serve(home, agent)
