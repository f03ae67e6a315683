"""Restarting a long-running part of the bot after it fails."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from dormouse.bot.context import BotContext
from dormouse.bot.errors import STORAGE_ERRORS, reason
from dormouse.bot.outbound.client import TokenRejected

log = logging.getLogger(__name__)


async def supervise(context: BotContext, name: str, run: Callable[[], Awaitable[None]]) -> None:
    """Runs `run` again, with backoff, until it returns. A rejected token is not retried.

    A notice stands from a failure until the part has run steadily again, or has finished.
    """
    notices, key, failures = context.home.state.notices, f"part:{name}", 0

    async def clear_notice(after: float) -> None:
        nonlocal failures
        await asyncio.sleep(after)
        failures = 0
        with suppress(*STORAGE_ERRORS):
            await asyncio.to_thread(notices.clear, key)

    while True:
        steady = asyncio.create_task(clear_notice(after=context.intervals.slow_jobs))
        try:
            await run()
            break
        except TokenRejected:
            raise
        except Exception as error:  # whatever the cause, the other parts go on
            log.exception("The %s failed.", name)
            text = f"The {name} failed, and is being restarted. {reason(error)}"
        finally:
            steady.cancel()
        failures += 1
        with suppress(*STORAGE_ERRORS):
            await asyncio.to_thread(notices.post, key, text)
        await asyncio.sleep(context.intervals.backoff(failures))
    await clear_notice(after=0)
