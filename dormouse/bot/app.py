"""Where the parts are wired together, started and stopped."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout
from telegram import Bot, User
from telegram.error import InvalidToken

from dormouse.assistant import Home
from dormouse.bot import handlers
from dormouse.bot.background import Background, detached
from dormouse.bot.context import BotContext
from dormouse.bot.errors import discreet_logging
from dormouse.bot.inbound.access import Access
from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.inbound.poller import Poller
from dormouse.bot.inbound.worker import Worker
from dormouse.bot.outbound.buttons import Buttons
from dormouse.bot.outbound.client import (
    PERMANENT,
    TokenRejected,
    attempt,
    connect,
    retry,
    unreachable,
)
from dormouse.bot.outbound.sender import Sender
from dormouse.bot.pace import Intervals
from dormouse.bot.scheduler import Scheduler
from dormouse.errors import DormouseError

Say = Callable[[str], None]


def run(home: Home, say: Say) -> None:
    async def until_signalled() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # a second one does not wait
            loop.call_soon_threadsafe(stop.set)

        with ExitStack() as restore:
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, on_signal))
            await serve(home, stop, say, Intervals())

    with discreet_logging(home.settings):
        asyncio.run(until_signalled())


async def serve(home: Home, stop: asyncio.Event, say: Say, pace: Intervals) -> None:
    """Runs the bot and the scheduler until `stop` is set and the turn in hand is finished."""
    with _only_one(home):
        async with connect(home.settings) as bot:
            stopped = asyncio.create_task(stop.wait())
            greeting = asyncio.create_task(_identify(bot, pace))
            await asyncio.wait([stopped, greeting], return_when=asyncio.FIRST_COMPLETED)
            if greeting.done():
                await _serve(home, bot, greeting.result(), stopped, say, pace)
            greeting.cancel()


async def _serve(
    home: Home, bot: Bot, me: User, stopped: asyncio.Task[bool], say: Say, pace: Intervals
) -> None:
    buttons, background, access = Buttons(home.state), Background(), Access(home, say)
    chat = Sender(home, bot, me.id, buttons, pace)
    line = BotContext(home, bot, pace, Inbox(home.state, me.id), buttons, chat)
    worker = Worker(line, background)
    handlers.clear_transit(home)
    access.announce(me.username or "")

    working = asyncio.create_task(worker.run())
    listening = [
        asyncio.create_task(Poller(line, access, worker.arrived).run()),
        asyncio.create_task(Scheduler(line, background, handlers.JOBS).run()),
    ]
    preparing = asyncio.create_task(_prepare(home, bot))
    ended, _ = await asyncio.wait([stopped, working, *listening], return_when="FIRST_COMPLETED")

    for task in (preparing, *listening):
        task.cancel()
    worker.finish()
    await asyncio.wait([working], timeout=pace.farewell)
    working.cancel()
    await asyncio.gather(working, preparing, *listening, return_exceptions=True)
    await background.close(grace=3)
    for first in ended:
        first.result()


async def _identify(bot: Bot, pace: Intervals) -> User:
    try:
        return await retry(bot.get_me, pace)
    except InvalidToken:
        raise TokenRejected from None
    except PERMANENT as error:
        raise unreachable(error, bot) from None


async def _prepare(home: Home, bot: Bot) -> None:
    """Nothing waits for this: until the models are loaded, recall goes by keyword."""

    async def load() -> None:
        # The model first, since no reply can do without it.
        with suppress(DormouseError):  # the first turn meets it again, and tells the owner
            await detached(lambda: home.model.warm())
        await asyncio.to_thread(lambda: home.recall.start())

    await asyncio.gather(load(), attempt(bot.set_my_commands(handlers.menu())))


@contextmanager
def _only_one(home: Home) -> Iterator[None]:
    lock = FileLock(home.settings.data_dir / "run.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise DormouseError(
            f"Dormouse is already running on {home.settings.home}. "
            "Stop that one first, or give this one another --home."
        ) from None
    try:
        yield
    finally:
        lock.release()
