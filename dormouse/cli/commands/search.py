"""`dormouse search`: previews of the best passages, and one of them in full."""

from typing import Annotated

import typer

from dormouse.cli.commands.recall import hit_as_json
from dormouse.cli.shell import Json, Now, emit_json, open_home, say, update_index, warn
from dormouse.errors import NotFoundError

commands = typer.Typer()


@commands.command()
def search(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="What to look for.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="Results on a page.")] = 10,
    page: Annotated[int, typer.Option(min=1, help="Which page of them.")] = 1,
    opened: Annotated[
        str | None, typer.Option("--open", metavar="ID", help="Show one result in full.")
    ] = None,
    now: Now = None,
    as_json: Json = False,
) -> None:
    """Search the notes and the journal."""
    if (text is None) == (opened is None):
        raise typer.BadParameter("give either TEXT or --open ID")
    with open_home(ctx, now) as home:
        if opened is None:
            update_index(home)
            hits = home.recall.search(text or "", home.now(), limit * page, wait=True)
            hits = hits[limit * (page - 1) :]
        elif found := home.recall.passage(opened):
            hits = [found]
        else:
            raise NotFoundError(f"There is no passage {opened}. Search again for its id.")
    if as_json:
        emit_json([hit_as_json(hit) for hit in hits])
        return
    if not hits:
        warn("Nothing found.")
    for hit in hits:
        say(f"{hit.day or 'undated   '}  {hit.label}  {hit.path}  {hit.id}")
        say(hit.text if opened else f"    {hit.preview(text or '')}")
