"""Two figures for a rules dream: what it does to recall, and how its time grows with the journal.

    python benchmarks/dream.py recall locomo10.json
    python benchmarks/dream.py scale locomo10.json [--messages 10000 100000]

`scale` times nights of 200 new messages over journals of each size, turn about. Each journal counts
as dreamt, and has notes with one fact for every 50 of its messages.
"""

import argparse
import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from recall_cases import History, home_of, percent, read_locomo
from recall_speed import LAST_DAY, repeated

from dormouse.assistant import Home, dreams
from dormouse.dream import night
from dormouse.memory import Message, message_id

A_DAY = 200
NIGHTS = 5
MESSAGES_TO_A_FACT = 50
FACTS_TO_A_NOTE = 20


def dream(home: Home, now: datetime) -> int:
    return len(night.start(replace(dreams.dreamer(home), now=now), force=True).changes)


def evidence(history: History, home: Home) -> Iterator[float]:
    for case in history.cases:
        yield history.shown(case, home.recall.recall(case.text, case.now, wait=True).hits)


def recall(histories: list[History], homes: Path) -> None:
    before, after, changes = [], [], 0
    for history in histories:
        with home_of(history, homes) as home:
            before += evidence(history, home)
            changes += dream(home, history.cases[0].now)
            after += evidence(history, home)
    print(json.dumps({"before": percent(before), "after": percent(after), "changes": changes}))


def as_if_dreamt(home: Home, facts: int) -> None:
    home.memory.apply([], "dream", LAST_DAY, dreamt=home.memory.journal.undreamt())
    for note in range(facts // FACTS_TO_A_NOTE):
        folder = ("profile", "semantic/user")[note % 2]
        lines = (f"- 2020-01-01: Collects series {note}-{n}\n" for n in range(FACTS_TO_A_NOTE))
        home.memory.tree.write(f"{folder}/filler{note}.md", "".join(lines).encode())


def a_day(said: list[Message], number: int) -> list[Message]:
    morning = LAST_DAY + timedelta(days=100 + number)
    return [
        replace(message, id=message_id(morning, n), time=morning + timedelta(minutes=3 * n))
        for n, message in enumerate(said[number * A_DAY : (number + 1) * A_DAY])
    ]


def scale(histories: list[History], homes: Path, sizes: list[int]) -> None:
    said = [message for history in histories for message in history.messages]
    seconds: dict[int, list[float]] = {size: [] for size in sizes}
    with ExitStack() as stack:
        opened = {n: stack.enter_context(home_of(repeated(histories, n), homes)) for n in sizes}
        for size, home in opened.items():
            as_if_dreamt(home, size // MESSAGES_TO_A_FACT)
        # The first night also summarises every past month, and is not counted.
        for number in range(NIGHTS + 1):
            day = a_day(said, number)
            for size, home in opened.items():
                home.memory.journal.add(day)
                home.recall.sync()  # A running bot indexes messages as they come.
                started = time.perf_counter()
                dream(home, day[-1].time + timedelta(hours=8))
                seconds[size].append(time.perf_counter() - started)
    figures = {size: round(median(times[1:]), 3) for size, times in seconds.items()}
    ratio = figures[max(sizes)] / figures[min(sizes)]
    print(json.dumps({"seconds": figures, "ratio": round(ratio, 2)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure", choices=["recall", "scale"])
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--homes", type=Path, help="for `scale`: copy recall_speed.py's homes")
    options = parser.parse_args()
    histories = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as scratch:
        if options.figure == "recall":
            recall(histories, Path(scratch))
        else:
            if options.homes:
                shutil.copytree(options.homes, scratch, dirs_exist_ok=True)
            scale(histories, Path(scratch), options.messages)


if __name__ == "__main__":
    main()
