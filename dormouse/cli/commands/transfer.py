"""`dormouse import` and `dormouse export`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import (
    Json,
    Output,
    on_home,
    open_home,
    progress,
    report,
    warn,
)

commands = typer.Typer()

_EMBEDDING_STOPPED = (
    "Stopped. Everything is imported and searchable by keyword. "
    "Run the same command to embed the rest, or leave it to `dormouse run` or `dormouse chat`."
)

if TYPE_CHECKING:
    from dormouse.home import Home


@commands.command("import")
def import_(
    ctx: typer.Context,
    path: Annotated[Path, typer.Argument(help="A file, a folder or a zip.")],
    owner: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which speaker is you, if that is unclear.")
    ] = None,
    day_first: Annotated[
        bool | None,
        typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2026."),
    ] = None,
    link: Annotated[
        bool, typer.Option("--link", help="Search a folder where it is, instead of copying it.")
    ] = False,
    restore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NOTE", help="From an export, get back a deleted note or folder, or all."
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count, and change nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Bring in a chat history, a folder of notes, a document or a Dormouse export."""
    from dormouse.transfer import imports

    with open_home(ctx, read_only=dry_run) as home:
        with _if_interrupted("Stopped. What was added stays. Run the same command to go on."):
            imported = imports.import_path(
                home,
                path,
                owner=owner,
                day_first=day_first,
                wanted=restore or (),
                link=link,
                dry_run=dry_run,
                progress=progress,
                embed=False,
            )
        report(as_json, imported.as_json(), imported.lines())
        for warning in imported.warnings:
            warn(warning)
        if not dry_run:
            with _if_interrupted(_EMBEDDING_STOPPED):
                imports.embed_backlog(home, progress)
            if sys.stderr.isatty():
                warn(imports.searchable(home.recall.backlog()))


@on_home(commands)
def export(
    home: "Home",
    path: Annotated[Path, typer.Argument(help="A folder, NAME.zip or NAME.json.")] = Path(),
    private: Annotated[bool, typer.Option("--private", help="Include memory/.private.")] = False,
) -> Output:
    """Write one file from which `import` restores this home. It holds no keys."""
    exported = home.export(path, private=private)
    for warning in exported.warnings:
        warn(warning)
    return exported, [f"Exported {exported.files:,} files to {exported.path}"]


@contextmanager
def _if_interrupted(remedy: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        warn(remedy)
        raise
