"""Following the links between notes."""

from typing import Annotated

import typer

from dormouse.cli.piped import read_input
from dormouse.cli.shell import Json, open_home, report

commands = typer.Typer()

Name = Annotated[list[str], typer.Argument(metavar="NAME", help="A person, a project or a note.")]
Depth = Annotated[int, typer.Option(min=1, max=8, help="How many links to follow.")]


@commands.command()
def context(ctx: typer.Context, name: Name, as_json: Json = False) -> None:
    """Show everything around a person or a project."""
    from dormouse.assistant.links import links

    with open_home(ctx) as home:
        found = links.context(home, " ".join(name))
    report(as_json, found, found.lines())


@commands.command()
def impact(
    ctx: typer.Context,
    name: Name,
    depth: Depth = 3,
    outgoing: Annotated[
        bool, typer.Option("--outgoing", help="Walk what it refers to instead.")
    ] = False,
    as_json: Json = False,
) -> None:
    """List the notes that refer to NAME, and those that refer to them."""
    from dormouse.assistant.links import links

    with open_home(ctx) as home:
        found = links.impact(home, " ".join(name), depth=depth, outgoing=outgoing)
    report(as_json, found, found.lines())


@commands.command()
def changes(
    ctx: typer.Context,
    diff: Annotated[str, typer.Argument(metavar="[FILE]", help="Default: standard input.")] = "-",
    depth: Depth = 3,
    as_json: Json = False,
) -> None:
    """List the notes that a unified diff of notes affects."""
    from dormouse.assistant.links import links

    text = read_input(diff)
    with open_home(ctx) as home:
        found = links.changes(home, text, depth=depth)
    report(as_json, found, found.lines())
