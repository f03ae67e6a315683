"""The parts that the poller, the worker and the scheduler share."""

from dataclasses import dataclass

from telegram import Bot

from dormouse.assistant import Home
from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.outbound.buttons import Buttons
from dormouse.bot.outbound.sender import Sender
from dormouse.bot.pace import Intervals


@dataclass(frozen=True)
class BotContext:
    """An open line between one home and one Telegram bot."""

    home: Home
    bot: Bot
    pace: Intervals
    inbox: Inbox
    buttons: Buttons
    chat: Sender
