"""What a turn on Telegram costs beyond recall.

    python -m benchmarks.telegram_latency [--messages 10000] [--turns 200] [--homes DIR]

`dormouse run` talks to the loopback Bot API and to a model that answers at once. A turn is timed
from the update being queued to the reply reaching the server, so both fakes' time is in it. Each
question is also recalled alone, on a copy of the same home, straight after its turn.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.synthetic import home_with, questions
from dormouse import settings
from dormouse.home import Home
from tests.bot.harness import program
from tests.fakes.provider import FakeProvider
from tests.fakes.telegram import FakeTelegram

WARM_UP = 40
PAUSE = 0.5  # nobody types faster, and the last turn is indexed meanwhile


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--homes", type=Path, help="Keeps the generated home for the next run.")
    options = parser.parse_args()
    turns, recalls = [], []

    with (
        tempfile.TemporaryDirectory() as scratch,
        FakeTelegram() as telegram,
        FakeProvider() as provider,
    ):
        original = home_with(options.messages, options.homes or Path(scratch))
        served, alone = (shutil.copytree(original, Path(scratch, name)) for name in "ab")
        home = Home(settings.load(alone, {}))
        variables = {"DORMOUSE_HOME": str(served), "DORMOUSE_DREAM_MODEL": "none"}
        with program(
            telegram, provider, **variables, DORMOUSE_SPACY_MODEL=home.settings.spacy_model
        ):
            home.recall.recall("Is everything loaded?", home.now(), wait=True)
            for question in questions(WARM_UP + options.turns):
                started = time.perf_counter()
                telegram.say(question)
                while (reply := telegram.reply()).text != provider.default.text:
                    print(f"The bot said: {reply.text}")
                turns.append(reply.time - started)
                time.sleep(PAUSE)
                started = time.perf_counter()
                home.recall.recall(question, home.now())
                recalls.append(time.perf_counter() - started)
                time.sleep(PAUSE)
        home.close()

    with_memory = sum("<memory>" in request.last for request in provider.requests[WARM_UP:])
    print(f"{options.messages:,} messages, {options.turns} turns, {with_memory} with a block")
    turn, recall = (report(*pair) for pair in [("update to reply", turns), ("recall", recalls)])
    print(f"{'difference':16} median {turn - recall:6.1f} ms, a ratio of {turn / recall:.1f}")


def report(name: str, seconds: list[float]) -> float:
    times = [1000 * each for each in seconds[WARM_UP:]]
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{name:16} median {median:6.1f} ms, 95th percentile {slow:6.1f} ms")
    return median


if __name__ == "__main__":
    main()
