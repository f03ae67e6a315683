"""Dreams: what one does to recall, how its time grows, and what a night takes.

    python benchmarks/dream.py recall locomo10.json
    python benchmarks/dream.py scale [FOLDER]
    python benchmarks/dream.py filing
    PYTHONPATH=. python benchmarks/dream.py night

`scale` times nights of 200 new messages on copies of synthetic.py's two homes, turn about. FOLDER
keeps those homes between runs. The larger also has more facts: one for every 50 messages.
`filing` is the CPU time of one dream that files 300 facts, and of one that files 3,000.
`night` is 200 messages, with a stand-in model that proposes a fact to be judged from each.
"""

import json
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

import synthetic
from recall_cases import History, home_of, percent, read_locomo

from dormouse import settings
from dormouse.dream.start import start
from dormouse.home import Home
from dormouse.memory import Message, message_id
from dormouse.models.classifier import examples
from dormouse.models.entailment import PROCESS
from dormouse.notes import dreams

SIZES = (10_000, 100_000)
A_DAY = 200
NIGHTS = 5
MESSAGES_TO_A_FACT = 50
FACTS_TO_A_NOTE = 20


def dream(home: Home, now: datetime) -> int:
    return len(start(replace(dreams.context_of(home), now=now), force=True).changes)


def evidence(history: History, home: Home) -> Iterator[float]:
    for case in history.cases:
        yield history.shown(case, home.recall.recall(case.text, case.now, wait=True).hits)


def recall(locomo: Path, scratch: Path) -> dict[str, object]:
    before, after, changes = [], [], 0
    for history in read_locomo(locomo):
        with home_of(history, scratch) as home:
            before += evidence(history, home)
            changes += dream(home, history.cases[0].now)
            after += evidence(history, home)
    return {"before": percent(before), "after": percent(after), "changes": changes}


def copy_of(size: int, homes: Path, scratch: Path) -> Home:
    folder = shutil.copytree(synthetic.home_with(size, homes), scratch / f"copy-{size}")
    home = Home(settings.load(folder, {}))
    for note in range(size // MESSAGES_TO_A_FACT // FACTS_TO_A_NOTE):
        kind = ("profile", "semantic/user")[note % 2]
        lines = (f"- 2020-01-01: Collects series {note}-{n}\n" for n in range(FACTS_TO_A_NOTE))
        home.memory.tree.write(f"{kind}/filler{note}.md", "".join(lines).encode())
    return home


def a_day(number: int) -> list[Message]:
    morning = synthetic.NOW + timedelta(days=number)
    said = list(synthetic.messages((number + 1) * A_DAY))[-A_DAY:]
    said[::20] = [replace(m, text=f"I collect set {number}{n}") for n, m in enumerate(said[::20])]
    said[2] = replace(said[2], text=f"We moved to Number{number}")
    return [
        replace(message, id=message_id(morning, n), time=morning + timedelta(minutes=3 * n))
        for n, message in enumerate(said)
    ]


def scale(homes: Path, scratch: Path) -> dict[str, object]:
    seconds: dict[int, list[float]] = {size: [] for size in SIZES}
    with ExitStack() as stack:
        copies = {n: stack.enter_context(closing(copy_of(n, homes, scratch))) for n in SIZES}
        # The first night also summarises every past month, and is not counted.
        for number in range(NIGHTS + 1):
            day = a_day(number)
            for size, home in copies.items():
                home.memory.journal.add(day)
                home.recall.sync()  # A running bot indexes messages as they come.
                started = time.perf_counter()
                dream(home, day[-1].time + timedelta(hours=8))
                seconds[size].append(time.perf_counter() - started)
    small, large = (median(seconds[size][1:]) for size in SIZES)
    return {"seconds": [round(small, 3), round(large, 3)], "ratio": round(large / small, 2)}


def filing(scratch: Path) -> dict[str, object]:
    seconds = {}
    # The first is a warm-up, which loads the models.
    for count in (10, 300, 3000):
        with closing(
            Home(settings.load(scratch / str(count), {"DORMOUSE_DREAM_MODEL": "none"}))
        ) as home:
            times = [synthetic.NOW + timedelta(minutes=n) for n in range(count)]
            home.memory.journal.add(
                Message(message_id(n), "chat", said, "Owner", "owner", f"I collect set{n} stamps")
                for n, said in enumerate(times)
            )
            home.recall.sync()
            started = time.process_time()
            assert dream(home, times[-1] + timedelta(hours=8)) == count
            seconds[count] = time.process_time() - started
    small, large = seconds[300], seconds[3000]
    return {"seconds": [round(small, 1), round(large, 1)], "ratio": round(large / small, 1)}


def night(scratch: Path) -> dict[str, object]:
    from tests.fakes.provider import FakeProvider, Request, Step

    def propose(request: Request) -> Step:
        rows = (json.loads(line) for line in request.last.splitlines() if line.startswith("{"))
        said = [row for row in rows if row.get("from") == "owner" and "id" in row]
        found = [
            {"text": f"In fact {r['text']}", "quote": r["text"], "message": r["id"]} for r in said
        ]
        return Step(data={"facts": [fact | {"about": "owner"} for fact in found]})

    clauses = [text for text, label in examples("clauses") if text[0] == "i" and label != "none"]
    with FakeProvider() as provider:
        provider.default = propose
        with closing(Home(settings.load(scratch, provider.environment()))) as home:
            home.memory.journal.add(
                Message(
                    message_id(n), "chat", synthetic.NOW + timedelta(minutes=n), "Me", "owner", text
                )
                for n, text in enumerate(clauses[:A_DAY])
            )
            started = sum(os.times()[:4])
            changes = dream(home, synthetic.NOW + timedelta(days=1))
            PROCESS.stop()  # so that its use is counted
    processes = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return {
        "cpu_seconds": round(sum(os.times()[:4]) - started),
        "peak_mb": sum(resource.getrusage(who).ru_maxrss for who in processes) // 1024,
        "changes": changes,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        match sys.argv[1:]:
            case ["recall", locomo]:
                print(json.dumps(recall(Path(locomo), Path(folder))))
            case ["scale", *kept]:
                print(json.dumps(scale(Path(*kept or [folder]), Path(folder))))
            case ["filing"]:
                print(json.dumps(filing(Path(folder))))
            case ["night"]:
                print(json.dumps(night(Path(folder))))
            case _:
                sys.exit(__doc__)
