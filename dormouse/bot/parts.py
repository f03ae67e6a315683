"""What the poller, the worker and the scheduler share: timings, parts and background tasks."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from telegram import Bot

from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.outbound.buttons import Buttons
from dormouse.bot.outbound.sender import Sender
from dormouse.home import Home
from dormouse.models.threads import in_background

log = logging.getLogger(__name__)
T = TypeVar("T")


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


async def in_daemon_thread(work: Callable[[], T]) -> T:
    """Like `asyncio.to_thread`, but the process does not wait for the thread at exit.

    For a dream or an import, which can be interrupted at any point and resumed at the next start.
    """
    return await asyncio.wrap_future(in_background(work))


async def wait_for_event(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), seconds)
    return event.is_set()


class Background:
    """Running tasks, kept so that their errors are logged and shutdown can wait for them."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)
        return task

    async def close(self, grace: float) -> None:
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=grace)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("Background work failed.", exc_info=error)
