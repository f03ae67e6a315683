"""The `dormouse` command: its global options, and the one place that prints errors."""

import io
import os
import sys
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

import typer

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
    _print_downloads()
    if version:
        from importlib import metadata

        say(f"dormouse {metadata.version('dormouse-bot')}")
        raise typer.Exit
    if ctx.invoked_subcommand is None:
        from dormouse import settings

        on_telegram = settings.load(home).telegram_bot_token
        if not on_telegram:
            warn(NO_TOKEN)
        application()([*(["--home", str(home)] if home else []), "run" if on_telegram else "chat"])


def _print_downloads() -> None:
    import logging

    log = logging.getLogger("dormouse.models.hub")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    log.propagate = False


def application(only: str | None = None) -> typer.Typer:
    """Building every command is slow, so with `only` it has just the module of that one."""
    # Typer's own tracebacks print local variables, and those hold keys and private text.
    app = typer.Typer(
        name="dormouse", add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(invoke_without_command=True)(start)
    groups: list[typer.Typer] = []
    for module in iter_modules(commands.__path__, f"{commands.__name__}."):
        groups.append(import_module(module.name).commands)
        if only in _names(groups[-1]):
            groups = groups[-1:]
            break
    for group in groups:
        for command in group.registered_commands:  # or the list of commands would cut it short
            command.short_help = (command.help or command.callback.__doc__ or "").partition("\n")[0]
        app.add_typer(group)
    return app


def _names(group: typer.Typer) -> list[str]:
    named = [c.name or getattr(c.callback, "__name__", "") for c in group.registered_commands]
    return named + [str(inner.name) for inner in group.registered_groups]


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(encoding="utf-8", errors="replace")
    arguments = sys.argv[1:] if arguments is None else arguments
    command = arguments[2:3] if arguments[:1] == ["--home"] else arguments[:1]
    try:
        application(*command)(arguments, prog_name="dormouse")
    except SystemExit as stop:
        # Claude Code blocks a prompt or an edit when a hook exits with 2, as wrong usage does.
        if stop.code == 2 and {("agent", "hook"), ("code", "gate")} & {*pairwise(arguments)}:
            sys.exit(1)
        raise
    except DormouseError as error:
        warn(" ".join(str(error).split()))
        sys.exit(1)
    except OSError as error:
        warn(str(storage_error(error.filename or "the disk", error)))
        sys.exit(1)
