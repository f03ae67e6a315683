"""Where the parts are wired together, started, restarted after a failure, and stopped."""

import asyncio
import logging
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from filelock import FileLock, Timeout
from telegram import Bot, User
from telegram.error import InvalidToken

from dormouse.bot import handlers
from dormouse.bot.errors import STORAGE_ERRORS, reason, redacted_logging
from dormouse.bot.handlers.archives import ProgressMessages, clear_temp_files
from dormouse.bot.inbound.inbox import Inbox
from dormouse.bot.inbound.poller import Access, Poller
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
from dormouse.bot.parts import Background, BotContext, Intervals, in_daemon_thread
from dormouse.bot.scheduler import Scheduler
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.translation import N_, _, speaking

Say = Callable[[str], None]

log = logging.getLogger(__name__)


def run(home: Home, say: Say) -> None:
    async def until_signalled() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal(number: int, _frame: object) -> None:
            signal.signal(number, signal.SIG_DFL)  # a second signal exits at once
            loop.call_soon_threadsafe(stop.set)

        with ExitStack() as restore:
            for number in (signal.SIGINT, signal.SIGTERM):
                restore.callback(signal.signal, number, signal.signal(number, on_signal))
            await serve(home, stop, say, Intervals())

    with redacted_logging(home.settings):
        asyncio.run(until_signalled())


async def serve(home: Home, stop: asyncio.Event, say: Say, intervals: Intervals) -> None:
    """Runs the bot and the scheduler until `stop` is set and the current turn is finished."""
    with _single_instance(home), speaking(lambda: home.language):
        async with connect(home.settings) as bot:
            stopped = asyncio.create_task(stop.wait())
            identifying = asyncio.create_task(_identify(bot, intervals))
            await asyncio.wait([stopped, identifying], return_when=asyncio.FIRST_COMPLETED)
            if identifying.done():
                await _serve(home, bot, identifying.result(), stopped, say, intervals)
            identifying.cancel()


async def _serve(
    home: Home, bot: Bot, me: User, stopped: asyncio.Task[bool], say: Say, intervals: Intervals
) -> None:
    buttons, background, access = Buttons(home.state), Background(), Access(home, say)
    sender = Sender(home, bot, me.id, buttons, intervals.backoff)
    context = BotContext(home, bot, intervals, Inbox(home.state, me.id), buttons, sender)
    worker = Worker(context, background)
    jobs = [*handlers.JOBS, worker.incognito.job, ProgressMessages().job]
    clear_temp_files(home)
    access.announce(me.username or "")
    with suppress(*STORAGE_ERRORS):  # for the links of the view page
        home.state.set_value(f"bot username {me.id}", me.username)

    def start(name: str, run: Callable[[], Awaitable[None]]) -> asyncio.Task[None]:
        return asyncio.create_task(supervise(context, name, run))

    working = start(N_("message handler"), worker.run)
    listening = [
        start(N_("connection to Telegram"), Poller(context, access, worker.arrived).run),
        start(N_("scheduler"), lambda: Scheduler(context, background).run(jobs)),
        start(N_("command menu"), lambda: _keep_menu(bot, intervals, stopped)),
    ]
    preparing = start(N_("loading of the models"), lambda: _prepare(home))
    ended, _rest = await asyncio.wait([stopped, working, *listening], return_when="FIRST_COMPLETED")

    for task in (preparing, *listening):
        task.cancel()
    worker.finish()
    await asyncio.wait([working], timeout=intervals.shutdown_grace)
    working.cancel()
    await asyncio.gather(working, preparing, *listening, return_exceptions=True)
    await background.close(grace=3)
    for first in ended:
        first.result()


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
            text = _("The {name} failed, and is being restarted. {reason}")
            text = text.format(name=_(name), reason=reason(error))
        finally:
            steady.cancel()
        failures += 1
        with suppress(*STORAGE_ERRORS):
            await asyncio.to_thread(notices.post, key, text)
        await asyncio.sleep(context.intervals.backoff(failures))
    await clear_notice(after=0)


async def _identify(bot: Bot, intervals: Intervals) -> User:
    try:
        return await retry(bot.get_me, intervals.backoff)
    except InvalidToken:
        raise TokenRejected from None
    except PERMANENT as error:
        raise unreachable(error, bot) from None


async def _prepare(home: Home) -> None:
    """Loads the models in the background. Until they are ready, recall uses keywords only."""
    # The model first, since every reply needs it.
    with suppress(Exception):  # the first turn hits the same error and reports it
        await in_daemon_thread(lambda: home.model.warm())
    await asyncio.to_thread(lambda: home.recall.start())


async def _keep_menu(bot: Bot, intervals: Intervals, stopped: asyncio.Task[bool]) -> None:
    """Sets the command menu, and again whenever the language changes."""
    shown = None
    while not stopped.done():  # a request that is just ending can swallow the cancellation
        if (menu := handlers.menu()) != shown and await attempt(bot.set_my_commands(menu)):
            shown = menu
        pause = intervals.fast_jobs if menu == shown else intervals.slow_jobs
        await asyncio.wait([stopped], timeout=pause)


@contextmanager
def _single_instance(home: Home) -> Iterator[None]:
    lock = FileLock(home.settings.data_dir / "run.lock", timeout=0.2)  # `status` holds it briefly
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
