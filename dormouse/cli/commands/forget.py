"""Erasing something everywhere."""

import sys
from typing import Annotated

import typer

from dormouse.cli.shell import Json, open_home, report, warn
from dormouse.errors import RefusedError

commands = typer.Typer()


@commands.command("forget")
def erase(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="A word, a phrase or a person's name.")] = "",
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="One fact or message instead.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what matches.")] = False,
    as_json: Json = False,
) -> None:
    """Erase whatever has TEXT as whole words, in any case. It cannot be undone."""
    from dormouse.assistant.notes import forget

    if bool(text) == bool(id):
        raise typer.BadParameter("give either the words to forget or --id")
    with open_home(ctx) as home:
        if dry_run or not yes:
            preview = forget.preview(home, text, id)
            if dry_run or not preview.found:
                report(as_json, preview, preview.lines())
                return
            warn("\n".join(preview.lines()))
            if not (sys.stdin.isatty() and typer.confirm("Erase all this for good?", err=True)):
                raise RefusedError("Nothing was erased. Add --yes to erase it.")
        receipt = forget.forget(home, text, id)
    report(as_json, receipt, receipt.lines())
