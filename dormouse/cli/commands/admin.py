"""Running the bot, whether each part works, and what is stored and spent."""

from typing import TYPE_CHECKING, Annotated

import typer

from dormouse.cli.shell import Json, Now, Output, on_home, open_home, report, say, shown
from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.home import Home

commands = typer.Typer()

Raise = Annotated[
    float | None,
    typer.Option("--raise", metavar="DOLLARS", help="Raise the ceiling, for this month only."),
]


@commands.command()
def run(ctx: typer.Context) -> None:
    """Run the Telegram bot and the scheduler, until SIGINT or SIGTERM."""
    from dormouse import bot

    with open_home(ctx) as home:
        bot.run(home, say)


@on_home(commands)
def stats(home: "Home") -> Output:
    """Count what is stored."""
    from dormouse.admin.stats import stats

    return shown(stats(home))


@on_home(commands)
def usage(home: "Home", by: Raise = None) -> Output:
    """Show what the models have cost this month."""
    from dormouse.admin.stats import describe_spend

    if by is not None:
        home.ledger.raise_ceiling(by)
    statement = home.ledger.statement()
    return statement, describe_spend(statement)


@commands.command("status")
def check(ctx: typer.Context, now: Now = None, as_json: Json = False) -> None:
    """Check the token, the model, the index, dreams and backups, and name remedies."""
    from dormouse.admin import status
    from dormouse.bot import check_token

    with open_home(ctx, now) as home:
        checks = status.status(home, check_token)
    lines = [f"{'ok' if c.ok else '!!'}  {c.name:<9} {c.detail}" for c in checks]
    report(as_json, checks, lines)
    if broken := status.fatal(checks):
        raise DormouseError(broken.detail)
