"""The memory and time that a very large export takes to import.

    python benchmarks/large_import.py [--megabytes 500]

Writes a synthetic ChatGPT export and imports it in a fresh process, then does the same with a
tiny one, whose peak is the program and its models. Everything is made searchable by keyword. The
times for embedding are projected from a minute of each kind of work. Unix only.
"""

import argparse
import json
import multiprocessing
import random
import resource
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import accumulate, product
from pathlib import Path

from dormouse import settings
from dormouse.home import Home
from dormouse.models.embedder import load_embedder
from dormouse.recall import Stage
from dormouse.recall.index.passages import of_day
from dormouse.transfer import imports

NEEDLE = "The spare key is under the heron statue"
EMBEDDING_SECONDS = 60
THREE_YEARS = 3 * 365 * 86400


class EnoughError(Exception):
    """Stops the import, as Ctrl-C would."""


def write_export(path: Path, size: int) -> tuple[int, int]:
    """Conversations in no order of date, with word frequencies like a language's."""
    chance = random.Random(0)
    syllables = ["".join(pair) for pair in product("bdfgklmnprstv", "aeiou")]
    words = ["".join(chance.choices(syllables, k=chance.randint(1, 3))) for _ in range(50_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    messages = chars = 0
    with path.open("w", encoding="utf-8") as file:
        while not messages or file.tell() < size:
            start, parent, mapping = 1_680_000_000 + chance.randrange(THREE_YEARS), None, {}
            for turn in range(12):
                sentences = (
                    " ".join(chance.choices(words, cum_weights=weights, k=14)).capitalize() + "."
                    for _ in range(18 if turn % 2 else 2)
                )
                text = " ".join(sentences) if messages else NEEDLE
                id = str(uuid.UUID(int=chance.getrandbits(128)))
                message = {
                    "id": id,
                    "author": {"role": "assistant" if turn % 2 else "user", "metadata": {}},
                    "create_time": start + 40.5 * turn,
                    "content": {"content_type": "text", "parts": [text]},
                    "status": "finished_successfully",
                    "metadata": {"request_id": id, "model_slug": "model"},
                    "recipient": "all",
                }
                mapping[id] = {"id": id, "message": message, "parent": parent, "children": []}
                parent, messages, chars = id, messages + 1, chars + len(text)
            file.write("," if file.tell() else "[")
            json.dump({"id": parent, "mapping": mapping, "current_node": parent}, file)
        file.write("]")
    return messages, chars


def seconds_to_embed(home: Home, stage: Stage) -> float:
    """For what is left up to this stage, projected if it takes long."""
    started = time.perf_counter()

    def tell(done: int, total: int) -> None:
        if (spent := time.perf_counter() - started) > EMBEDDING_SECONDS and done:
            raise EnoughError(spent * total / done)

    try:
        home.recall.sync(tell, stage)
    except EnoughError as enough:
        return enough.args[0]
    return time.perf_counter() - started


def seconds_one_by_one(home: Home) -> float:
    """The yardstick: every passage embedded by itself on one core, projected from a sample."""
    embedder, started, sampled = load_embedder(home.embedder), time.perf_counter(), 0
    for path in home.memory.tree.journal_paths():
        for passage in of_day(home.memory.journal.day(path)):
            for _, encoded in embedder.encode_passages([passage.wording]):
                embedder.packed(encoded)
            sampled += 1
        if (spent := time.perf_counter() - started) > EMBEDDING_SECONDS:
            break
    return spent * home.recall.health().passages / sampled


def measure(export: Path) -> dict[str, float]:
    home = Home(settings.load(export.with_suffix(""), {}))
    started = time.perf_counter()
    found: dict[str, float] = {}

    @contextmanager
    def progress(stage: str) -> Iterator[Callable[[int, int], None]]:
        if stage == "Indexing keywords":
            found["journal"] = time.perf_counter() - started
        yield lambda done, total: None

    imports.import_path(home, export, progress=progress, embed=False)
    found["keywords"] = time.perf_counter() - started
    found["own words"] = found["keywords"] + seconds_to_embed(home, Stage.OWN_WORDS)
    found["one by one"] = seconds_one_by_one(home)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found["megabytes"] = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    hits = home.recall.search("heron statue", home.now(), 3, wait=True)
    home.close()
    if not any(NEEDLE in hit.text for hit in hits):
        raise SystemExit("The planted message was not found.")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500)
    size = parser.parse_args().megabytes * 10**6
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for name, wanted in (("tiny.json", 100_000), ("large.json", size)):
            messages, chars = write_export(Path(folder, name), wanted)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                results.append(process.submit(measure, Path(folder, name)).result())
    tiny, large = results
    print(f"{size / 1e6:.0f} MB, {messages:,} messages, {chars / 1e6:.0f} MB of text")
    print(f"peak memory {large['megabytes']:.0f} MB, against {tiny['megabytes']:.0f} MB for a tiny")
    print(f"  export: {large['megabytes'] - tiny['megabytes']:.0f} MB beyond the models")
    journal, keywords, own, slow = (
        large[key] for key in ("journal", "keywords", "own words", "one by one")
    )
    print(f"in the journal after {journal:.0f} s")
    print(f"searchable by keyword after {keywords:.0f} s ({keywords / journal:.2f} times that)")
    print(f"embedding every passage one by one would take {slow:.0f} s")
    print(f"the owner's words embedded after {own:.0f} s ({own / slow:.3f} times that)")


if __name__ == "__main__":
    main()
