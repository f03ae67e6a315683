"""Outside MCP servers and their tools."""

from typing import Annotated

import typer

from dormouse.cli.shell import Json, open_home, report, say, warn

commands = typer.Typer()
tools = typer.Typer()
commands.add_typer(tools, name="tools")

Server = Annotated[str, typer.Argument(help="The server's name.")]
ToolName = Annotated[str, typer.Argument(metavar="TOOL", help="As `dormouse tools` lists it.")]


@tools.callback(invoke_without_command=True)
def list_tools(ctx: typer.Context, as_json: Json = False) -> None:
    """Connect to each outside server and list its tools."""
    if ctx.invoked_subcommand:
        return
    from dormouse.connect.commands import NONE_YET, describe, listed

    with open_home(ctx) as home:
        names = home.servers.names()
        found, problems = listed(home.servers, names)
    rows = [{"server": tool.server, "name": tool.name, "allowed": tool.allowed} for tool in found]
    report(as_json, rows, describe(found) if names else [NONE_YET])
    for problem in problems:
        warn(problem)


tools.command("list", help=list_tools.__doc__)(list_tools)


@tools.command(context_settings={"allow_interspersed_args": False})
def add(
    ctx: typer.Context,
    server: Server,
    words: Annotated[list[str], typer.Argument(metavar="[NAME=VALUE]... COMMAND... | ADDRESS")],
) -> None:
    """Add a server. NAME=VALUE is a variable for a command, or a header for an address."""
    _run(ctx, "add", server, *(words[1:] if words[0] == "--" else words))


@tools.command()
def test(ctx: typer.Context, server: Server) -> None:
    """Connect to one server, and fail if it does not answer."""
    _run(ctx, "test", server)


@tools.command()
def remove(ctx: typer.Context, server: Server) -> None:
    """Remove a server, with its sign-in and what you allowed it."""
    _run(ctx, "remove", server)


@tools.command()
def allow(ctx: typer.Context, server: Server, tool: ToolName) -> None:
    """Always allow a tool, until it changes."""
    _run(ctx, "allow", server, tool)


@tools.command()
def ask(ctx: typer.Context, server: Server, tool: ToolName) -> None:
    """Have an allowed tool ask each time again."""
    _run(ctx, "ask", server, tool)


@tools.command()
def login(
    ctx: typer.Context,
    server: Server,
    address: Annotated[str, typer.Argument(help="Where the browser ended, to finish.")] = "",
) -> None:
    """Sign in to a server, with a browser on any device."""
    _run(ctx, "login", server, address)
    if not address:
        say(f"Then run: dormouse tools login {server} 'ADDRESS'")


def _run(ctx: typer.Context, verb: str, *words: str) -> None:
    from dormouse.connect.commands import VERBS

    with open_home(ctx) as home:
        say("\n".join(VERBS[verb](home.servers, *words)))
