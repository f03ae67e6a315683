"""The `dormouse` command: its global options, and the one place that prints errors."""

import io
import logging
import os
import sys
from importlib import import_module, metadata
from itertools import pairwise
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

import typer

from dormouse import hub, settings
from dormouse.cli import commands
from dormouse.cli.shell import say, warn
from dormouse.errors import DormouseError, storage_error

NO_TOKEN = (
    "No Telegram bot token is set, so this is the terminal chat. To go on Telegram, "
    "run `dormouse init`, or set TELEGRAM_BOT_TOKEN to a token from @BotFather."
)


def start(
    ctx: typer.Context,
    home: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The home folder.", show_default=False)
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """A Telegram assistant whose memory is a folder of markdown.

    With no command: `run` if a bot token is set, otherwise `chat`.
    """
    ctx.obj = home
    if version:
        say(f"dormouse {metadata.version('dormouse-bot')}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        on_telegram = settings.load(home).telegram_bot_token
        if not on_telegram:
            warn(NO_TOKEN)
        application()([*(["--home", str(home)] if home else []), "run" if on_telegram else "chat"])


def application() -> typer.Typer:
    # Typer's own tracebacks print local variables, and those hold keys and private text.
    app = typer.Typer(name="dormouse", add_completion=False, pretty_exceptions_enable=False)
    app.callback(invoke_without_command=True)(start)
    for module in iter_modules(commands.__path__, f"{commands.__name__}."):
        app.add_typer(import_module(module.name).commands)
    return app


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(encoding="utf-8", errors="replace")
    _print_downloads()
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        application()(arguments, prog_name="dormouse")
    except SystemExit as stop:
        # Claude Code blocks the owner's prompt when a hook exits with 2, as wrong usage does.
        if stop.code == 2 and ("agent", "hook") in pairwise(arguments):
            sys.exit(1)
        raise
    except DormouseError as error:
        warn(" ".join(str(error).split()))
        sys.exit(1)
    except OSError as error:
        warn(str(storage_error(error.filename or "the disk", error)))
        sys.exit(1)


def _print_downloads() -> None:
    hub.log.handlers = [logging.StreamHandler(sys.stderr)]
    hub.log.setLevel(logging.INFO)
    hub.log.propagate = False
