"""All of memory on one page."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from dormouse.cli.shell import Now, say

commands = typer.Typer()


@commands.command()
def view(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="Default: view.html in the home.")] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
    now: Now = None,
) -> None:
    """Write everything that is known as one private HTML page, and open it."""
    import webbrowser

    from dormouse.home import Home
    from dormouse.view import page

    # Not `open_home`, which may end by asking the calendar's server.
    with closing(Home.at(ctx.obj, now)) as home:
        written = page.write(home, file)
    say(str(written))
    if not no_open:
        webbrowser.open(written.as_uri())
