"""One interval job that checks what is due.

Due times live in state.sqlite and not in the scheduler, whose own triggers drop a job that a
sleeping machine missed and misfire around clock changes.
"""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from dormouse.bot.background import Background, detached
from dormouse.bot.context import BotContext
from dormouse.bot.errors import reason
from dormouse.bot.handlers.registry import ScheduledJob
from dormouse.bot.outbound.sender import Blocked, Disconnected
from dormouse.errors import StorageError

log = logging.getLogger(__name__)


class Scheduler:
    def __init__(
        self, line: BotContext, background: Background, chores: Sequence[ScheduledJob]
    ) -> None:
        self._line = line
        self._background = background
        self._chores = chores
        self._resting_until: dict[str, float] = {}
        self._last_tick = 0.0

    async def run(self) -> None:
        tick = self._line.pace.tick
        scheduler = AsyncIOScheduler(timezone=UTC)
        job = scheduler.add_job(
            self._tick, "interval", seconds=tick, misfire_grace_time=None, coalesce=True
        )
        scheduler.start()
        try:
            await self._tick()
            while True:
                await asyncio.sleep(tick)
                # A clock that was set back would otherwise stall the job for as long.
                if time.monotonic() - self._last_tick > 3 * tick:
                    job.reschedule("interval", seconds=tick)
        finally:
            scheduler.shutdown(wait=False)

    async def _tick(self) -> None:
        """Each chore runs on its own, so that a dream does not hold up a reminder."""
        now = self._last_tick = time.monotonic()
        for chore in self._chores:
            if now >= self._resting_until.get(chore.name, now):
                self._resting_until[chore.name] = math.inf  # while it runs
                self._background.start(self._do(chore))

    async def _do(self, chore: ScheduledJob) -> None:
        home, chat = self._line.home, self._line.chat
        key, rests = f"chore:{chore.name}", chore.slow
        try:
            for delivery in await detached(lambda: chore.check(home)) or ():
                if not (chat.id and chat.reachable):
                    break
                await chat.send(delivery.card)
                await asyncio.to_thread(delivery.sent)
            await asyncio.to_thread(home.state.notices.clear, key)
        except (Blocked, Disconnected):
            pass  # still due, and tried again once the owner can be reached
        except Exception as error:  # one broken chore must not end the others
            rests = True
            log.exception("The scheduled %s failed.", chore.name)
            with suppress(StorageError):
                text = f"The scheduled {chore.name} failed. {reason(error)}"
                await asyncio.to_thread(home.state.notices.post, key, text)
        finally:
            self._resting_until[chore.name] = time.monotonic() + rests * self._line.pace.slow_chores
