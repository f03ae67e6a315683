"""`dormouse run`."""

import typer

from dormouse.cli.shell import open_home, say

commands = typer.Typer()


@commands.command()
def run(ctx: typer.Context) -> None:
    """Run the Telegram bot and the scheduler, until SIGINT or SIGTERM."""
    from dormouse import bot

    with open_home(ctx) as home:
        bot.run(home, say)
