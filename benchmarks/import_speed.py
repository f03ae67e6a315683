"""`dormouse import` of 10,000 short messages, against stock sentence-transformers in batches.

    python benchmarks/import_speed.py locomo10.json

The messages are LoCoMo's, cut into sentences as people text, and no two are the same. The import
is timed from the start of its process to its exit. The yardstick is timed once it has loaded.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from datetime import timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median

from recall_cases import as_texting, read_locomo
from recall_speed import A_DAY, LAST_DAY, YARDSTICK

MESSAGES = 10_000
ROUNDS = 3


def short_messages(locomo: Path) -> list[str]:
    """If there are too few sentences, pairs of them make up the rest."""
    said = [m.text for history in read_locomo(locomo) for m in as_texting(history).messages]
    return list(dict.fromkeys([*said, *map(", ".join, pairwise(said))]))[:MESSAGES]


def write_chat(path: Path, texts: list[str]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for n, text in enumerate(texts):
            speaker, role = ("Assistant", "assistant") if n % 2 else ("Sam", "owner")
            at = LAST_DAY - timedelta(n // A_DAY, minutes=-(n % A_DAY))
            line = {"time": at.isoformat(), "speaker": speaker, "role": role, "text": text}
            print(json.dumps(line), file=file)


def main() -> None:
    from sentence_transformers import SentenceTransformer

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    texts = short_messages(parser.parse_args().locomo)
    stock = SentenceTransformer(YARDSTICK, device="cpu")
    stock.encode(texts[:100])
    print(f"{len(texts):,} messages of {sum(map(len, texts)) / len(texts):.0f} characters")
    ratios = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as folder:
            write_chat(chat := Path(folder, "chat.jsonl"), texts)
            command = [sys.executable, "-m", "dormouse", "--home", f"{folder}/home", "import", chat]
            started = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            imported = time.perf_counter()
        stock.encode(texts)
        ours, theirs = imported - started, time.perf_counter() - imported
        ratios.append(ours / theirs)
        print(f"import {ours:.1f} s, stock {theirs:.1f} s: {ratios[-1]:.2f} times", flush=True)
    print(f"median {median(ratios):.2f} times")


if __name__ == "__main__":
    main()
