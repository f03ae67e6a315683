"""How the cost of everyday work grows from 10,000 stored messages to 100,000.

    python -m benchmarks.scale FOLDER [--turns 5000]

The made-up homes are built in FOLDER once, and each run works on copies. The model is the instant
fake on loopback. Each size runs in a process of its own, so that its memory is its own.
"""

import argparse
import gc
import multiprocessing
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from itertools import count, cycle
from pathlib import Path

from benchmarks import synthetic
from dormouse import settings
from dormouse.chat import turn
from dormouse.forget import forget
from dormouse.home import Home
from dormouse.notes import dreams
from dormouse.notes.messages import hear
from tests.fakes.provider import FakeProvider

SIZES = (10_000, 100_000)


def timed(work: Callable[[], object], times: int = 1) -> float:
    """The median, in milliseconds."""
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        work()
        taken.append(1000 * (time.perf_counter() - started))
    return statistics.median(taken)


def resident_mb() -> float:
    gc.collect()
    return int(re.findall(r"VmRSS:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(original: Path, soak: int) -> dict[str, float]:
    import dormouse.bot.app  # noqa: F401 (the bot's libraries count towards its memory)

    with tempfile.TemporaryDirectory() as scratch, FakeProvider() as provider:
        folder = shutil.copytree(original, Path(scratch, "home"))
        now = synthetic.NOW
        configured = settings.load(
            folder, {**provider.environment(), "DORMOUSE_DREAM_MODEL": "none"}
        )
        home = Home(configured, lambda: now)
        home.recall.sync()
        questions, edits = cycle(synthetic.questions(400)), count()

        def one_turn() -> None:
            nonlocal now
            now += timedelta(minutes=7)
            turn.answer(home, [hear(home, next(questions))])
            provider.requests.clear()

        def one_edit() -> None:
            word = f"quince{next(edits)}"
            with (folder / "memory/profile/anouk.md").open("a", encoding="utf-8") as note:
                note.write(f"- Anouk grows {word}\n")
            assert word in home.recall.recall(f"who grows {word}?", now).block

        def night() -> None:
            assert dreams.dream(home, force=True).ran

        def command(*arguments: str) -> None:
            program = [sys.executable, "-m", "dormouse", "--home", str(folder), *arguments]
            subprocess.run(program, check=True, capture_output=True)

        def first_recall() -> None:
            fresh = Home(configured, lambda: now)
            assert fresh.recall.recall(next(questions), now).block
            fresh.close()

        figures = {
            "`dormouse facts`, start to exit (ms)": timed(lambda: command("facts"), 3),
            "Opening the home and the first recall (ms)": timed(first_recall, 3),
        }
        home.recall.recall(next(questions), now, wait=True)
        figures["One turn (ms)"] = timed(one_turn, 100)
        figures["A hand edit, and the recall that finds it (ms)"] = timed(one_edit, 20)
        home.recall.sync()
        figures["The first dream, which summarises every past month (ms)"] = timed(night)
        for _ in range(100):
            one_turn()
        home.recall.sync()
        figures["A night's dream by rules, 200 messages (ms)"] = timed(night)
        figures["Forgetting a word (ms)"] = timed(lambda: forget.forget(home, "quince7"))
        for name in ("memory", "data"):
            files = (file for file in (folder / name).rglob("*") if file.is_file())
            figures[f"{name}/ on disk (MB)"] = sum(file.stat().st_size for file in files) / 2**20
        figures["Resident memory (MB)"] = resident_mb()
        for part in range(1, 6 if soak else 0):
            figures[f"Soak, fifth {part}: one turn (ms)"] = timed(one_turn, soak // 5)
            figures[f"Soak, fifth {part}: resident memory (MB)"] = resident_mb()
        home.close()
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", type=Path)
    parser.add_argument("--turns", type=int, default=5000, help="in the soak, at the larger size")
    options = parser.parse_args()
    results = []
    for size, soak in zip(SIZES, (0, options.turns), strict=True):
        original = synthetic.home_with(size, options.homes)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            results.append(pool.submit(measure, original, soak).result())
    small, large = results
    print(f"| | {SIZES[0]:,} | {SIZES[1]:,} | Ratio |\n|---|--:|--:|--:|")
    for name, value in large.items():
        before = f"{small[name]:,.0f}" if name in small else ""
        ratio = f"{value / small[name]:.1f}" if name in small else ""
        print(f"| {name} | {before} | {value:,.0f} | {ratio} |")


if __name__ == "__main__":
    main()
