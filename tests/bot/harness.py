"""The bot, running against the loopback fakes: in this process, or as the installed program."""

import asyncio
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

from dormouse.bot.app import serve
from dormouse.bot.parts import Intervals
from tests.fakes.telegram import OWNER, PATIENCE, TOKEN

FAST = Intervals(fast_jobs=0.05, slow_jobs=0.1, first_retry=0.01, draft=0.05)


def connection(telegram, provider):
    """The settings that point a home at both fakes."""
    return {
        "telegram_bot_token": TOKEN,
        "telegram_url": telegram.url,
        "owner_id": OWNER,
        "model": "compatible:fake",
        "model_url": provider.url,
        "spacy_model": "blank",
    }


class RunningBot:
    def __init__(self, home, intervals=FAST):
        self.home = home
        self.printed = []
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        serving = serve(home, self._stop, self.printed.append, intervals)
        self.outcome = asyncio.run_coroutine_threadsafe(serving, self._loop)

    def stop(self):
        if self._loop.is_closed():
            return
        self._loop.call_soon_threadsafe(self._stop.set)
        try:
            self.outcome.result(PATIENCE)
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def settled(self, telegram):
        """Waits until every update so far has been fetched and dealt with."""
        waiting = "SELECT 1 FROM inbox WHERE status = 'waiting'"
        telegram.wait(lambda: not telegram.unconfirmed and not self.home.state.rows(waiting))

    def ticked(self, telegram):
        """Waits until the scheduler has gone round twice, by having it deliver two notices."""
        for _ in range(2):
            self.home.state.notices.post("tick", "tick")
            assert telegram.reply().text == "tick"
            telegram.wait(lambda: not self.home.state.notices.untold())
            self.home.state.notices.clear("tick")

    def journal(self, origin="owner"):
        return journal(self.home, origin)


def journal(home, origin="owner"):
    return [m.text for m in home.memory.journal.messages() if m.origin == origin]


def environment(telegram, provider):
    return {
        **provider.environment(),
        "TELEGRAM_BOT_TOKEN": TOKEN,
        "DORMOUSE_TELEGRAM_URL": telegram.url,
        "DORMOUSE_OWNER_ID": str(OWNER),
        "DORMOUSE_SPACY_MODEL": "blank",
        "DORMOUSE_READ_LINKS": "false",
    }


@contextmanager
def program(telegram, provider, **variables):
    """`dormouse run` on the test's home. Killed at the end if it is still there."""
    process = subprocess.Popen(
        [sys.executable, "-m", "dormouse", "run"],
        env={**os.environ, **environment(telegram, provider), **variables},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        process.stdout.close()
