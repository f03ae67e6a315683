"""The bot's routine check, once a day, in a process that is killed at seeded moments.

Arguments: the days, the kills, and the file to which each step is appended.
"""

import os
import random
import signal
import sys
import threading
import time
from datetime import datetime, timedelta
from importlib import import_module
from pathlib import Path
from zoneinfo import ZoneInfo

from dormouse import settings
from dormouse.bot.handlers.routines import run_due
from dormouse.home import Home
from dormouse.routines import runs

FIRST = datetime(2026, 3, 2, 17, tzinfo=ZoneInfo("Europe/Berlin"))
SLOW_TO_IMPORT = ("dormouse.llm.agent", "dormouse.recall", "pydantic_ai.models.openai", "spacy")


def work(days, log, kill_on, share):
    def note(line):
        with log.open("a") as file:
            file.write(f"{line}\n")

    done = log.read_text().splitlines().count("day")
    home = Home(settings.load(), lambda: FIRST + timedelta(done))
    killer, run_seconds = None, 0
    while done < days:
        # After a first run, whose length spreads the kills all through a run and its delivery.
        if done >= kill_on and run_seconds and not killer and runs.due(home):
            killer = threading.Timer(share * run_seconds, os.kill, (os.getpid(), signal.SIGKILL))
            killer.start()
        while True:
            started = time.monotonic()
            if not (deliveries := run_due(home)):
                break
            for delivery in deliveries:
                note(f"sent {delivery.card.journalled}")
                delivery.sent()
                note("marked")
            run_seconds = min(time.monotonic() - started, 0.5)
        note("day")
        done += 1
    if killer:
        killer.join()


def main(days, kills, log):
    for name in SLOW_TO_IMPORT:
        import_module(name)

    chance = random.Random(7)
    for kill_on in [*(n * days // (kills + 1) for n in range(kills)), days]:
        share = chance.random()
        if not (child := os.fork()):
            work(days, log, kill_on, share)
            os._exit(0)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL:
            with log.open("a") as file:
                file.write("killed\n")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
