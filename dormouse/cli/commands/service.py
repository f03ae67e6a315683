"""`dormouse service`: keeping the bot running."""

import typer

from dormouse.cli.shell import open_home, say

commands = typer.Typer()
service = typer.Typer(help="Keep the bot running, with systemd or launchd.", no_args_is_help=True)
commands.add_typer(service, name="service")


@service.command()
def install(ctx: typer.Context) -> None:
    """Start the bot now, at each login or boot, and again if it fails."""
    from dormouse.admin import service

    with open_home(ctx) as home:
        say("\n".join(service.install(home.settings)))


@service.command()
def status(ctx: typer.Context) -> None:
    """Say whether the bot is running."""
    from dormouse.admin import service

    with open_home(ctx) as home:
        say(service.state(home.settings))


@service.command()
def remove() -> None:
    """Stop the service and delete it. Memory is kept."""
    from dormouse.admin import service

    say("\n".join(service.remove()))
