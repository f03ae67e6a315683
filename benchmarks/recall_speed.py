"""A whole warm recall against one stock sentence-transformers `encode`, timed turn about.

    python benchmarks/recall_speed.py locomo10.json [--messages 10000 100000]

The journal is LoCoMo's messages over and over, forty to a day. Repeats share their embedding,
which shortens the set-up; every one is still a row of its own to scan, rank and pack.

With `--importing`, a reply's recall is timed instead while a large import is being embedded, and
while that is paused.
"""

import argparse
import json
import tempfile
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from recall_cases import Case, History, home_of, read_locomo

from dormouse.home import Home
from dormouse.memory import message_id
from dormouse.recall import Stage

YARDSTICK = "sentence-transformers/all-MiniLM-L6-v2"
LAST_DAY = datetime(2024, 2, 1, 9, tzinfo=UTC)
A_DAY = 40
QUESTIONS = 300
IMPORTED = 60_000
BETWEEN_REPLIES = 1.0  # seconds


def repeated(histories: list[History], count: int) -> History:
    said = islice(cycle(message for history in histories for message in history.messages), count)
    first = LAST_DAY - timedelta(count // A_DAY)
    messages = [
        replace(m, id=message_id(n), time=first + timedelta(n // A_DAY, minutes=n % A_DAY))
        for n, m in enumerate(said)
    ]
    cases = [case for history in histories for case in history.cases]
    return History(f"repeated-{count}", messages, cases[:: max(1, len(cases) // QUESTIONS)])


def against_stock(home: Home, cases: list[Case]) -> dict[str, float]:
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(YARDSTICK, device="cpu")
    encodes, recalls = [], []
    stock.encode("warm")
    home.recall.recall("Who is warm by now?", LAST_DAY, wait=True)
    for case in cases:
        started = time.perf_counter()
        stock.encode(case.text)
        encodes.append(1000 * (time.perf_counter() - started))
        recalls.append(home.recall.recall(case.text, case.now, wait=True).ms)
    yardstick = np.median(encodes)
    median, slow = np.percentile(recalls, [50, 95])
    figures = {"encode_ms": yardstick, "p50_ms": median, "p95_ms": slow}
    figures |= {"p50_ratio": median / yardstick, "p95_ratio": slow / yardstick}
    return {name: round(float(value), 2) for name, value in figures.items()}


def while_importing(home: Home, history: History) -> dict[str, float]:
    """In rounds, so that a change in the machine's speed falls on both alike."""
    year = timedelta(365)
    home.memory.journal.add(
        replace(m, id=message_id(m.id, n), time=m.time - n * year, text=f"{m.text} ({m.id} {n})")
        for n in range(1, 1 + IMPORTED // len(history.messages))
        for m in history.messages
    )
    home.recall.sync(through=Stage.KEYWORDS)
    home.recall.start()
    times: dict[str, list[float]] = {"busy": [], "idle": []}
    cases = iter(history.cases)
    for state in ["busy", "idle"] * 4:
        home.recall.resume_backlog() if state == "busy" else home.recall.postpone_backlog()
        time.sleep(3)
        before = home.recall.backlog().done
        for case in islice(cases, 10):
            time.sleep(BETWEEN_REPLIES)
            started = time.perf_counter()
            home.recall.recall(case.text, case.now)
            times[state].append(1000 * (time.perf_counter() - started))
        backlog = home.recall.backlog()
        if state == "busy" and not (backlog.waiting and backlog.done > before):
            raise SystemExit("The import was not being embedded throughout the round.")
    busy, idle = (np.percentile(times[state], [50, 95]) for state in times)
    figures = {"idle_ms": idle[0], "busy_ms": busy[0], "p50_ratio": busy[0] / idle[0]}
    figures["p95_ratio"] = busy[1] / idle[1]
    return {name: round(float(value), 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--homes", type=Path, help="keep the homes here, to index only once")
    parser.add_argument("--importing", action="store_true")
    options = parser.parse_args()
    histories = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.messages:
            history = repeated(histories, count)
            with home_of(history, options.homes or Path(scratch)) as home:
                if options.importing:
                    figures = while_importing(home, history)
                else:
                    figures = against_stock(home, history.cases)
            print(json.dumps({"messages": count, **figures}), flush=True)


if __name__ == "__main__":
    main()
