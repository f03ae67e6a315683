"""Runs each scheduled job on an APScheduler interval.

A job only checks what is due. Due times are kept in state.sqlite, because APScheduler's date and
cron triggers drop what a sleeping machine missed and misfire when daylight saving changes.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from dormouse.bot.errors import reason
from dormouse.bot.handlers.registry import ScheduledJob
from dormouse.bot.outbound.sender import Blocked, Disconnected
from dormouse.bot.parts import Background, BotContext, in_daemon_thread
from dormouse.errors import StorageError
from dormouse.lang.translation import _

log = logging.getLogger(__name__)
# It warns each time that a job is skipped for still running, as a dream is for minutes.
logging.getLogger("apscheduler").setLevel(logging.ERROR)


class Scheduler:
    def __init__(self, context: BotContext, background: Background) -> None:
        self._context = context
        self._background = background
        # After the machine has slept, each job runs once, however late.
        defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 1}
        self._scheduler = AsyncIOScheduler(timezone=UTC, job_defaults=defaults)

    async def run(self, jobs: Sequence[ScheduledJob]) -> None:
        intervals = self._context.intervals
        for job in jobs:
            seconds = intervals.slow_jobs if job.slow else intervals.fast_jobs
            self._scheduler.add_job(self._start, "interval", [job], id=job.name, seconds=seconds)
        self._scheduler.start()
        try:
            while True:
                for job in jobs:
                    self._run_in(0, job)
                # APScheduler waits by the wall clock, so setting that back would stall every job.
                await _clock_set_back(intervals.fast_jobs)
        finally:
            self._scheduler.shutdown(wait=False)

    def _run_in(self, seconds: float, job: ScheduledJob) -> None:
        when = datetime.now(UTC) + timedelta(seconds=seconds)
        self._scheduler.modify_job(job.name, next_run_time=when)

    async def _start(self, job: ScheduledJob) -> None:
        # Shutdown cancels APScheduler's tasks at once. A delivery needs time to be marked as sent.
        with suppress(asyncio.CancelledError):
            await asyncio.shield(self._background.start(self._run(job)))

    async def _run(self, job: ScheduledJob) -> None:
        home, sender, key = self._context.home, self._context.sender, f"chore:{job.name}"
        try:
            for delivery in await in_daemon_thread(lambda: job.check(home)) or ():
                if not (sender.chat_id and sender.reachable):
                    break
                await (sender.show_status if delivery.card.status else sender.send)(delivery.card)
                await asyncio.to_thread(delivery.sent)
            await asyncio.to_thread(home.state.notices.clear, key)
        except (Blocked, Disconnected):
            pass  # still due, and tried again once the owner can be reached
        except Exception as error:  # whatever the cause, the owner is told
            log.exception("The scheduled %s failed.", job.name)
            with suppress(StorageError):
                text = _("The scheduled {name} failed. {reason}")
                text = text.format(name=_(job.name), reason=reason(error))
                await asyncio.to_thread(home.state.notices.post, key, text)
            if self._scheduler.running:
                self._run_in(self._context.intervals.slow_jobs, job)


async def _clock_set_back(seconds: float) -> None:
    """Returns once the wall clock has gone backwards during a wait of `seconds`."""
    while True:
        before = time.time()
        await asyncio.sleep(seconds)
        if time.time() < before:
            return
