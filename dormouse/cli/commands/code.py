"""`dormouse code`: the graph of a repository, for coding agents."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from dormouse.cli.shell import Json, emit_json, printable, read_input, warn
from dormouse.errors import NotFoundError

if TYPE_CHECKING:
    from dormouse.code.graph import Graph

commands = typer.Typer()
code = typer.Typer(help="Index a repository, and ask about its code.", no_args_is_help=True)
commands.add_typer(code, name="code")

Repo = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Default: the indexed one that you are in.")
]
Name = Annotated[str, typer.Argument(help="A dotted name or enough of its end, or a file.")]
Depth = Annotated[int, typer.Option(min=1, max=8, metavar="N", help="How many steps to follow.")]


@code.command()
def index(ctx: typer.Context, dir: Path, as_json: Json = False) -> None:
    """Build or refresh a repository's graph."""
    with _graph(ctx, dir) as graph:
        from dormouse.code.repositories import summary

        _report(as_json, *summary(graph))


@code.command()
def edges(ctx: typer.Context, repo: Repo = None, as_json: Json = False) -> None:
    """List every call inside the repository."""
    with _graph(ctx, repo) as graph:
        from dormouse.code import questions

        found = questions.edges(graph)
        form = "{from[path]}:{line} {from[name]} -> {to[name]}"
        lines = (form.format_map(e) + (" (guess)" if e["guess"] else "") for e in found)
        _report(as_json, found, lines)


@code.command()
def context(
    ctx: typer.Context,
    symbol: Name,
    repo: Repo = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="The most in each list.")] = 50,
    as_json: Json = False,
) -> None:
    """Show a symbol's callers, callees, relatives and notes."""
    with _graph(ctx, repo) as graph:
        from dormouse.code import questions

        answer = questions.context(graph, symbol, limit)
        _report(as_json, answer.json, answer.lines)


@code.command()
def impact(
    ctx: typer.Context,
    symbol: Name,
    repo: Repo = None,
    direction: Literal["up", "down", "both"] = "up",
    depth: Depth = 3,
    as_json: Json = False,
) -> None:
    """Show what depends on a symbol (up), or what it depends on (down)."""
    with _graph(ctx, repo) as graph:
        from dormouse.code import questions

        answer = questions.impact(graph, symbol, direction, depth)
        _report(as_json, answer.json, answer.lines)


@code.command()
def changes(ctx: typer.Context, repo: Repo = None, depth: Depth = 3, as_json: Json = False) -> None:
    """Show what the diff on standard input touches, with callers, tests and notes."""
    with _graph(ctx, repo) as graph:
        from dormouse.code import diffs

        answer = diffs.changes(graph, read_input("-"), depth)
        _report(as_json, answer.json, answer.lines)


@code.command()
def gate(ctx: typer.Context) -> None:
    """Claude Code's PreToolUse hook: callers and lessons for the edit on standard input."""
    from dormouse.code.gate import main

    main(ctx.obj)


@code.command()
def install(
    ctx: typer.Context,
    project: Annotated[
        Path | None,
        typer.Option(metavar="DIR", exists=True, help="For this project alone, not the user."),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take them out again.")] = False,
) -> None:
    """Add the hooks and four skills to Claude Code."""
    from dormouse.code import install

    users = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    # A project's settings.json is shared through git, and the hooks have this machine's paths.
    file = project / ".claude" / "settings.local.json" if project else users / "settings.json"
    _report(False, None, install.uninstall(file) if undo else install.install(_home(ctx), file))


def _home(ctx: typer.Context) -> Path:
    from dormouse import settings
    from dormouse.code.repositories import is_installed

    if not is_installed():
        raise NotFoundError(
            "The code graph is not installed. Run: pip install 'dormouse-bot[code]'"
        )
    return settings.load(ctx.obj).home


@contextmanager
def _graph(ctx: typer.Context, repo: Path | None) -> Iterator["Graph"]:
    from dormouse.code import repositories

    home = _home(ctx)
    if not (repo := repo or repositories.holding(home, Path.cwd())):
        raise NotFoundError("This folder is not indexed. Run `dormouse code index DIR` first.")
    with repositories.opened(home, repo) as graph:
        for remark in graph.remarks:
            warn(remark)
        yield graph


def _report(as_json: bool, value: object, lines: Iterable[str]) -> None:
    """Like `shell.report`, without importing the memory, which takes as long as a query."""
    if as_json:
        emit_json(value)
    else:
        print(printable("\n".join(lines)))
