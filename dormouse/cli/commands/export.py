"""`dormouse export`."""

from pathlib import Path
from typing import Annotated

import typer

from dormouse.cli.shell import Json, emit_json, open_home, say, warn

commands = typer.Typer()


@commands.command()
def export(
    ctx: typer.Context,
    path: Annotated[Path, typer.Argument(help="A folder, NAME.zip or NAME.json.")] = Path(),
    private: Annotated[bool, typer.Option("--private", help="Include memory/.private.")] = False,
    as_json: Json = False,
) -> None:
    """Write one file from which `import` restores this home. It holds no keys."""
    from dormouse.assistant.transfer import exports

    with open_home(ctx) as home:
        exported = exports.export(home, path, private=private)
    for warning in exported.warnings:
        warn(warning)
    if as_json:
        emit_json(exported)
    else:
        say(f"Exported {exported.files:,} files to {exported.path}")
