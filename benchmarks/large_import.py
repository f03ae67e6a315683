"""The memory and time that a very large export takes to import.

    python benchmarks/large_import.py [--megabytes 500]

Writes a synthetic ChatGPT export and imports it in a fresh process, then does the same with a
tiny one, whose peak is the program and its models. The large import is stopped once everything
is searchable by keyword and embedding has run for long enough to give its rate. Unix only.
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
from contextlib import contextmanager, suppress
from itertools import accumulate, product
from pathlib import Path

from dormouse import settings
from dormouse.assistant import Home
from dormouse.assistant.transfer import imports

NEEDLE = "The spare key is under the heron statue"
EMBEDDING_SECONDS = 30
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


def measure(export: Path) -> dict[str, float]:
    home = Home(settings.load(export.with_suffix(""), {}))
    started = time.perf_counter()
    found: dict[str, float] = {}
    first = (0.0, 0)

    @contextmanager
    def progress(stage: str) -> Iterator[Callable[[int, int], None]]:
        def embedding(done: int, total: int) -> None:
            nonlocal first
            now = time.perf_counter() - started
            first = first if first[0] else (now, done)
            if now - first[0] > EMBEDDING_SECONDS:
                rate = (done - first[1]) / (now - first[0])
                found.update(keywords=first[0], embeddings=now + (total - done) / rate)
                raise EnoughError

        if stage == "Indexing keywords":
            found["journal"] = time.perf_counter() - started
        yield embedding if stage.endswith("embedding") else lambda done, total: None

    with suppress(EnoughError):
        imports.import_path(home, export, progress=progress)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found["megabytes"] = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    hits = home.recall.search("heron statue", home.now(), 3)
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
    print(f"in the journal after {large['journal']:.0f} s")
    if "keywords" in large:
        keywords, embeddings = large["keywords"], large["embeddings"]
        print(f"searchable by keyword after {keywords:.0f} s")
        print(f"embedded after a projected {embeddings:.0f} s ({embeddings / keywords:.0f} times)")


if __name__ == "__main__":
    main()
