"""Whether a message can be lost or journalled twice.

    python -m benchmarks.telegram_kills [--messages 1000] [--kills 50] [--seed 1]

`dormouse run` is killed at random moments while the fake Bot API injects 429s, 500s and dropped
connections. The model repeats the number of each message, so every reply can be traced.
"""

import argparse
import itertools
import random
import re
import tempfile
import time
from collections import Counter
from pathlib import Path

from dormouse import settings
from dormouse.assistant import Home
from tests.bot.harness import journal, program
from tests.fakes.provider import FakeProvider, Step
from tests.fakes.telegram import DROP, FakeTelegram

FAULT_RATE = 0.05
BACKLOG = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    dice, fault_dice = random.Random(options.seed), random.Random(-options.seed)
    texts = [f"parcel {number} has come" for number in range(options.messages)]
    faults = Counter()

    def chaos(method):
        if fault_dice.random() < FAULT_RATE:
            faults[fault := fault_dice.choice([429, 500, DROP])] += 1
            return fault
        return None

    # Ten seconds apart by Telegram's clock, so that each is a turn of its own.
    first_date = int(time.time()) - 10 * options.messages
    with (
        tempfile.TemporaryDirectory() as folder,
        FakeTelegram() as telegram,
        FakeProvider() as provider,
    ):
        provider.default = lambda request: Step(re.findall(r"parcel \d+", request.last)[-1])
        telegram.chaos = chaos
        unsent = iter(texts)
        said = 0

        def replies():
            return [shown.text for shown in telegram.shown if shown.text.startswith("parcel")]

        def keep_talking(until):
            """Stays a few messages ahead of the bot until so many have been answered."""
            nonlocal said
            while (answered := len(set(replies()))) < until:
                for text in itertools.islice(unsent, max(answered + BACKLOG - said, 0)):
                    telegram.say(text, date=first_date + 10 * said)
                    said += 1
                telegram.wait(lambda before=answered: len(set(replies())) > before)

        variables = {"DORMOUSE_HOME": folder, "DORMOUSE_DREAM_MODEL": "none"}
        for moment in sorted(dice.sample(range(options.messages), options.kills)):
            with program(telegram, provider, **variables):
                keep_talking(until=moment)
                time.sleep(dice.uniform(0, 0.2))
        with program(telegram, provider, **variables):
            keep_talking(until=options.messages)

        home = Home(settings.load(Path(folder), {}))
        heard, answers = Counter(journal(home)), Counter(journal(home, "assistant"))
        home.close()

    numbers = [int(reply.split()[1]) for reply in replies()]
    print(f"messages {options.messages}, kills {options.kills}, faults {dict(faults)}")
    print(f"not in the journal     {sum(text not in heard for text in texts)}")
    print(f"not answered           {options.messages - len(set(numbers))}")
    print(f"journalled twice       {sum(n > 1 for n in (heard + answers).values())}")
    print(f"answered out of order  {sum(b < a for a, b in itertools.pairwise(numbers))}")
    print(f"replies repeated       {len(numbers) - len(set(numbers))}")


if __name__ == "__main__":
    main()
