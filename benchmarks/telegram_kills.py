"""Whether a message can be lost or journalled twice.

    python -m benchmarks.telegram_kills [--messages 10000] [--kills 500] [--seed 1] [--minutes N]

`dormouse run` is killed at random moments while the fake Bot API injects 429s, 500s and dropped
connections. The model repeats the number of each message, so every reply can be traced. The clock
is simulated, at 100 messages a day, and recall is by keyword only.
"""

import argparse
import itertools
import multiprocessing
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from dormouse import settings
from dormouse.home import Home
from tests.bot.harness import environment, journal
from tests.fakes.provider import FakeProvider, Step
from tests.fakes.telegram import DROP, FakeTelegram

FAULT_RATE = 0.05
BACKLOG = 5
FIRST_MORNING = 1_772_445_600  # 2026-03-02 10:00 UTC
FORKS = multiprocessing.get_context("forkserver")


def date_of(number):
    """Ten seconds apart, so that each message is a turn of its own."""
    return FIRST_MORNING + number // 100 * 86_400 + number % 100 * 10


def child(variables, seconds):
    from benchmarks import forked_bot

    forked_bot.run(variables, seconds)


@contextmanager
def running(variables, seconds):
    process = FORKS.Process(target=child, args=(variables, seconds))
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=float("inf"), help="stop early")
    options = parser.parse_args()
    dice, fault_dice = random.Random(options.seed), random.Random(-options.seed)
    texts = [f"parcel {number} has come" for number in range(options.messages)]
    faults = Counter()

    def chaos(method):
        if fault_dice.random() < FAULT_RATE:
            faults[fault := fault_dice.choice([429, 500, DROP])] += 1
            return fault
        return None

    FORKS.set_forkserver_preload(
        ["benchmarks.forked_bot", "tests.bot.harness", "tests.fakes.provider"]
    )
    seconds = FORKS.RawValue("d", FIRST_MORNING)
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeTelegram() as telegram,
        FakeProvider() as provider,
    ):
        provider.default = lambda request: Step(re.findall(r"parcel \d+", request.last)[-1])
        telegram.chaos = chaos
        unsent = iter(texts)
        said = read = 0
        numbers, distinct = [], set()

        def answered():
            nonlocal read
            new = telegram.shown[read:]
            read += len(new)
            found = [int(shown.text.split()[1]) for shown in new if shown.text.startswith("parcel")]
            numbers.extend(found)
            distinct.update(found)
            return len(distinct)

        def keep_talking(until):
            """Stays a few messages ahead of the bot until so many have been answered."""
            nonlocal said
            while (before := answered()) < until:
                for text in itertools.islice(unsent, max(before + BACKLOG - said, 0)):
                    seconds.value = date_of(said)
                    telegram.say(text, date=date_of(said))
                    said += 1
                telegram.wait(lambda before=before: answered() > before, patience=600)

        variables = {
            **environment(telegram, provider),
            "DORMOUSE_HOME": folder,
            "DORMOUSE_DREAM_MODEL": "none",
            "DORMOUSE_TIMEZONE": "UTC",
            "DORMOUSE_EMBEDDER": folder,  # no model is there, so recall is by keyword
            # Nothing here uses TLS, and loading the system's certificates slows each restart.
            "SSL_CERT_FILE": "",
            "SSL_CERT_DIR": folder,
        }
        kills, started = 0, time.monotonic()
        for moment in sorted(dice.sample(range(options.messages), options.kills)):
            with running(variables, seconds):
                keep_talking(until=moment)
                time.sleep(dice.uniform(0, 0.2))
            kills, minutes = kills + 1, (time.monotonic() - started) / 60
            print(f"{said} sent, {kills} kills, {minutes:.1f} min", file=sys.stderr)
            if minutes > options.minutes:
                del texts[said:]
                break
        with running(variables, seconds):
            keep_talking(until=len(texts))

        home = Home(settings.load(Path(folder), {}))
        heard, answers = Counter(journal(home)), Counter(journal(home, "assistant"))
        home.close()

    print(f"messages {len(texts)}, kills {kills}, faults {dict(faults)}")
    print(f"not in the journal     {sum(text not in heard for text in texts)}")
    print(f"not answered           {len(texts) - len(distinct)}")
    print(f"journalled twice       {sum(n > 1 for n in (heard + answers).values())}")
    print(f"answered out of order  {sum(b < a for a, b in itertools.pairwise(numbers))}")
    print(f"replies repeated       {len(numbers) - len(distinct)}")


if __name__ == "__main__":
    main()
