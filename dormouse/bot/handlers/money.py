"""What the models cost, and the button that raises the ceiling."""

from dormouse.assistant import Home
from dormouse.assistant.admin import usage
from dormouse.bot.handlers.registry import HandlerGroup, Request
from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.styled import lines

group = HandlerGroup("Basics")


@group.command("usage", "What the models have cost this month")
def spent(home: Home, _request: Request) -> Card:
    statement = usage.usage(home)
    buttons = [[raise_button(home)]] if statement.dreams_paused else []
    return Card(lines(*usage.describe(statement)), buttons)


def raise_button(home: Home) -> Button:
    statement = usage.usage(home)
    label = f"Raise this month's ceiling to ${statement.ceiling_usd + usage.RAISE_USD:,.2f}"
    return raise_ceiling.button(label, statement.month, statement.ceiling_usd)


@group.action("money.raise")
def raise_ceiling(home: Home, month: str, ceiling: str) -> Card:
    """Only from the ceiling that the button named, so that two such buttons raise it once."""
    statement = usage.usage(home)
    if (str(statement.month), str(statement.ceiling_usd)) == (month, ceiling):
        statement = usage.raise_ceiling(home)
    return Card(lines(*usage.describe(statement)))
