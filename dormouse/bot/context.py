"""The parts that the poller, the worker and the scheduler share."""

from dataclasses import dataclass

from telegram import Bot

from dormouse.assistant import Home
from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.outbound.buttons import Buttons
from dormouse.bot.outbound.sender import Sender


@dataclass(frozen=True)
class Intervals:
    """The bot's timings, in seconds."""

    fast_jobs: float = 5.0  # reminders and notices
    slow_jobs: float = 60.0  # jobs that read the journal or the disk
    long_poll: int = 30
    first_retry: float = 0.25
    longest_retry: float = 30.0
    burst: float = 3.0  # messages sent this close together are one turn
    rest_of_paste: float = 1.5  # the wait for more after a message that Telegram may have split
    typing: float = 4.0  # Telegram shows the indicator for five
    draft: float = 0.9  # Telegram takes 40 in 30 seconds
    draft_refresh: float = 20.0  # a draft disappears after 30
    stop_button: float = 2.5  # a reply that streams for longer gets one
    shutdown_grace: float = 60.0  # for the current turn to finish, after SIGTERM

    def backoff(self, failures: int) -> float:
        return min(self.first_retry * 2.0 ** min(failures - 1, 16), self.longest_retry)


@dataclass(frozen=True)
class BotContext:
    home: Home
    bot: Bot
    intervals: Intervals
    inbox: Inbox
    buttons: Buttons
    sender: Sender
