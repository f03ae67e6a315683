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
    also: Annotated[
        str | None,
        typer.Option(metavar="NUMBERS", help="Uncertain matches to erase too: 1,3 or all."),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what matches.")] = False,
    as_json: Json = False,
) -> None:
    """Erase whatever has TEXT as whole words, in any case or form. It cannot be undone."""
    from dormouse.forget import forget

    if bool(text) == bool(id):
        raise typer.BadParameter("give either the words to forget or --id")
    with open_home(ctx, read_only=dry_run) as home:
        if yes and not (dry_run or also):
            receipt = forget.forget(home, text, id)
            report(as_json, receipt, receipt.lines())
            return
        preview = forget.preview(home, text, id)
        asking = not (yes or dry_run) and sys.stdin.isatty()
        if asking and preview.uncertain and also is None:
            warn("\n".join(preview.lines(None)))
            also = typer.prompt("Which numbered ones too? (1,3 or all)", "none", err=True)
        if chosen := _chosen([match.key for match in preview.uncertain], also or "none"):
            preview = forget.preview(home, text, id, also=chosen)
        if dry_run or not (yes or preview.found):
            report(as_json, preview, preview.lines(None))
            return
        if not yes:
            warn("\n".join(preview.lines()))
            if not (asking and typer.confirm("Erase this for good?", err=True)):
                raise RefusedError("Nothing was erased. Add --yes to erase it.")
        receipt = forget.forget(home, text, id, also=chosen, shown=preview.shown)
    report(as_json, receipt, receipt.lines())


def _chosen(keys: list[str], answer: str) -> list[str]:
    by_number = {str(number): [key] for number, key in enumerate(keys, 1)}
    choices = {"all": keys, "none": [], **by_number}
    words = answer.lower().replace(",", " ").split()
    if wrong := [word for word in words if word not in choices]:
        raise RefusedError(
            f"No uncertain match is numbered {wrong[0]}, so nothing was erased. "
            "--dry-run lists them."
        )
    return [key for word in words for key in choices[word]]
