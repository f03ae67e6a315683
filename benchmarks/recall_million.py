"""Recall's speed, memory and quality with LoCoMo's histories buried in a million messages.

    python benchmarks/recall_million.py locomo10.json longmemeval/ homes/ [--messages 1000000]

Each filler message is a different pair of LongMemEval's sentences. Its vector is not embedded: it
is the sum of those sentences' real vectors plus noise, so no two are the same. All else is real.
The home is built once, and measured in a fresh process. Unix only.
"""

import argparse
import json
import multiprocessing
import resource
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from recall_cases import History, home_of, percent, read_folder, read_locomo
from recall_speed import LAST_DAY, QUESTIONS, against_stock

from dormouse.home import Home
from dormouse.lang.sentences import sentences
from dormouse.memory import Message, message_id
from dormouse.models.arrays import Floats, unit
from dormouse.models.embedder import Embedder, Packed, load_embedder, quantised
from dormouse.recall import Stage
from dormouse.recall.index import statements
from dormouse.recall.index.database import Embedded, Index
from dormouse.recall.index.passages import Passage, of_day
from dormouse.recall.rank import candidates, keywords

A_DAY, A_SESSION = 120, 12
SENTENCES = 6000  # of each speaker's
NOISE = 0.5  # its length, beside a vector of length one
SPEAKERS = (("Sam", "owner"), ("Assistant", "assistant"))


@dataclass(frozen=True)
class Sentence:
    text: str
    vector: Floats
    words: bytes
    statements: np.ndarray


def real_sentences(embedder: Embedder, said: list[Message], speaker: str) -> list[Sentence]:
    found = dict.fromkeys(s for m in said for s in sentences(m.text) if 20 <= len(s) <= 140)
    chosen = islice(found, 0, None, max(1, len(found) // SENTENCES))
    passages = [Passage("", "", "", text, speaker=speaker) for text in chosen]
    needed = [t for p in passages for t in (p.wording, *statements.texts_needed(embedder, p))]
    encoded, made = dict(embedder.encode_passages(needed)), []
    for passage in passages:
        packed = embedder.packed(encoded[passage.wording])
        vector = unit(np.frombuffer(packed.vector, np.int8).astype(np.float32))
        records = statements.records(embedder, passage, encoded)
        lasting = np.frombuffer(records, statements.record_type(embedder.width))
        made.append(Sentence(passage.text, vector, packed.words, lasting))
    return made


def pairs(real: list[Sentence], chance: np.random.Generator) -> Iterator[tuple[Sentence, Sentence]]:
    seen = set()
    while True:
        if (pair := tuple(chance.integers(len(real), size=2).tolist())) not in seen:
            seen.add(pair)
            yield real[pair[0]], real[pair[1]]


def made_up(passage: Passage, pair: tuple[Sentence, ...], chance: np.random.Generator) -> Embedded:
    def perturbed(vector: Floats) -> np.ndarray:
        return quantised(unit(vector) + NOISE * unit(chance.standard_normal(len(vector))))

    first, second = pair
    lasting = first.statements.copy()
    for record in lasting:
        record["topic"] = perturbed(record["topic"].astype(np.float32))
    packed = Packed(perturbed(first.vector + second.vector).tobytes(), first.words + second.words)
    return Embedded(passage.digest, packed, lasting.tobytes() if passage.is_own else None)


def add_filler(home: Home, source: list[Message], count: int) -> None:
    embedder, chance = load_embedder(home.embedder), np.random.default_rng(0)
    supply = [
        pairs(real_sentences(embedder, [m for m in source if m.origin == origin], name), chance)
        for name, origin in SPEAKERS
    ]
    pair_of: dict[str, tuple[Sentence, ...]] = {}
    for first in range(0, count, A_DAY):
        day, messages = LAST_DAY - timedelta(count // A_DAY - first // A_DAY), []
        for n in range(min(A_DAY, count - first)):
            id, at = message_id(first + n), day + timedelta(hours=n // A_SESSION, seconds=20 * n)
            pair = pair_of[id] = next(supply[n % 2])
            text = " ".join(sentence.text for sentence in pair)
            messages.append(Message(id, "filler", at, *SPEAKERS[n % 2], text))
        home.memory.journal.add(messages)
    home.recall.sync(through=Stage.KEYWORDS)
    with closing(Index(home.settings.data_dir / "index.sqlite", home.embedder)) as index:
        for path in home.memory.tree.journal_paths():
            filler = (p for p in of_day(home.memory.journal.day(path)) if p.id in pair_of)
            index.store([made_up(passage, pair_of[passage.id], chance) for passage in filler])


def evidence(home: Home, histories: list[History]) -> float:
    return percent(
        history.shown(case, home.recall.recall(case.text, case.now, wait=True).hits)
        for history in histories
        for case in history.cases
    )


def measure(histories: list[History], empty: History, homes: Path) -> dict[str, float]:
    import_module("dormouse.bot.app")  # so that its libraries count towards the memory
    with home_of(empty, homes) as home:
        figures = {"passages": home.recall.health().embedded, "evidence": evidence(home, histories)}
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        figures["peak_mb"] = round(peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
        cases = [case for history in histories for case in history.cases]
        figures |= against_stock(home, cases[:: max(1, len(cases) // QUESTIONS)])
        print(json.dumps(figures), flush=True)
        everything = 2 * figures["passages"]
        with (
            patch.object(candidates, "_MEASURED", everything),
            patch.object(keywords, "_MOST_POSTINGS", everything),
        ):
            return {"evidence_by_exact_search": evidence(home, histories)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("longmemeval", type=Path)
    parser.add_argument("homes", type=Path)
    parser.add_argument("--messages", type=int, default=1_000_000)
    options = parser.parse_args()
    histories = read_locomo(options.locomo)
    real = [message for history in histories for message in history.messages]
    name = f"buried-{options.messages}"
    if not (options.homes / name).exists():
        source = [m for history in read_folder(options.longmemeval) for m in history.messages]
        with home_of(History(name, real, []), options.homes) as home:
            add_filler(home, source, options.messages - len(real))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        measured = process.submit(measure, histories, History(name, [], []), options.homes)
        print(json.dumps(measured.result()))


if __name__ == "__main__":
    main()
