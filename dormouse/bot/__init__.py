"""Telegram: the inbox, access, handlers and rendering. Importing this loads no client yet."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from dormouse.settings import Settings

if TYPE_CHECKING:
    from dormouse.home import Home


def check_token(settings: Settings) -> str:
    """The bot's username. A DormouseError says why the token cannot be used."""
    from dormouse.bot.outbound import client

    return asyncio.run(client.username(settings))


def run(home: "Home", say: Callable[[str], None] = print) -> None:
    """Runs the bot and the scheduler until SIGINT or SIGTERM. `say` gets the pairing link."""
    from dormouse.bot import app

    app.run(home, say)
