"""A whole warm recall against one stock sentence-transformers `encode`, timed turn about.

    python benchmarks/recall_speed.py locomo10.json [--messages 10000 100000]

The journal is LoCoMo's messages over and over, forty to a day. Repeats share their embedding,
which shortens the set-up; every one is still a row of its own to scan, rank and pack.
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
from recall_cases import History, home_of, read_locomo

from dormouse.memory import message_id

YARDSTICK = "sentence-transformers/all-MiniLM-L6-v2"
LAST_DAY = datetime(2024, 2, 1, 9, tzinfo=UTC)
A_DAY = 40
QUESTIONS = 300


def repeated(histories: list[History], count: int) -> History:
    said = islice(cycle(message for history in histories for message in history.messages), count)
    first = LAST_DAY - timedelta(count // A_DAY)
    messages = [
        replace(m, id=message_id(n), time=first + timedelta(n // A_DAY, minutes=n % A_DAY))
        for n, m in enumerate(said)
    ]
    cases = [case for history in histories for case in history.cases]
    return History(f"repeated-{count}", messages, cases[:: max(1, len(cases) // QUESTIONS)])


def measure(history: History, homes: Path) -> dict[str, float]:
    from sentence_transformers import SentenceTransformer

    stock = SentenceTransformer(YARDSTICK, device="cpu")
    encodes, recalls = [], []
    with home_of(history, homes) as home:
        stock.encode("warm")
        home.recall.recall("Who is warm by now?", LAST_DAY, wait=True)
        for case in history.cases:
            started = time.perf_counter()
            stock.encode(case.text)
            encodes.append(1000 * (time.perf_counter() - started))
            recalls.append(home.recall.recall(case.text, case.now, wait=True).ms)
    yardstick = np.median(encodes)
    median, slow = np.percentile(recalls, [50, 95])
    figures = {"encode_ms": yardstick, "p50_ms": median, "p95_ms": slow}
    figures |= {"p50_ratio": median / yardstick, "p95_ratio": slow / yardstick}
    return {name: round(float(value), 2) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--homes", type=Path, help="keep the homes here, to index only once")
    options = parser.parse_args()
    histories = read_locomo(options.locomo)
    with tempfile.TemporaryDirectory() as scratch:
        for count in options.messages:
            figures = measure(repeated(histories, count), options.homes or Path(scratch))
            print(json.dumps({"messages": count, **figures}), flush=True)


if __name__ == "__main__":
    main()
