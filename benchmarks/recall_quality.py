"""How much of LoCoMo's labelled evidence reaches a 4,000-character block.

    python benchmarks/recall_quality.py locomo10.json [FOLDER ...] [--ablate] [--feedback]

Beside Dormouse's figure stands that of BM25 alone, packed into the same block. Each FOLDER (see
recall_cases.read_folder) is scored too, and so is silence on tests/recall/cases/unrelated.txt.
"""

import argparse
import json
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from recall_cases import (
    Case,
    History,
    as_texting,
    home_of,
    percent,
    read_folder,
    read_locomo,
)

from dormouse.home import Home
from dormouse.lang.words import FUNCTION_WORDS, spelling
from dormouse.recall import Hit
from dormouse.recall.block.render import Block
from dormouse.recall.index.passages import of_day

BUDGET = 4000
UNRELATED = Path(__file__).parents[1] / "tests/recall/cases/unrelated.txt"

Scores = dict[str, dict[str, list[float]]]


def bm25_alone(history: History, home: Home) -> Iterator[tuple[Case, list[Hit]]]:
    """FTS5's own ranking with Porter's stemmer, best first until the block is full."""
    journal = home.memory.journal
    passages = [passage for day in journal.days() for passage in of_day(journal.day(day))]
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE said USING fts5 (text, tokenize = porter)")
    db.executemany("INSERT INTO said VALUES (?)", [(passage.wording,) for passage in passages])
    for case in history.cases:
        asked = {word.term for word in spelling(case.text)} - FUNCTION_WORDS
        query = " OR ".join(f'"{word}"' for word in sorted(asked)) or '""'
        rows = db.execute("SELECT rowid FROM said(?) ORDER BY rank LIMIT 100", (query,))
        block = Block(BUDGET, case.now.date())
        best = [passages[row - 1] for (row,) in rows]
        yield case, [Hit.of(passage, None) for passage in best if block.add(passage)]
    db.close()


def without_embedder(history: History, homes: Path) -> Iterator[tuple[str, Case, list[Hit]]]:
    with home_of(history, homes, embedder=str(homes)) as home:  # a folder with no model in it
        for case in history.cases:
            yield "with no embedder at all", case, ask(home, case)


def feedback(history: History, homes: Path) -> Iterator[tuple[str, Case, list[Hit]]]:
    """For every other question, an owner marks the evidence useful and the best other hit wrong.

    They rate only what they were shown: the block, and a search's first fifty results.
    """
    halves = {"rated half": history.cases[::2], "other half": history.cases[1::2]}
    with home_of(history, homes) as home:
        for half, cases in halves.items():
            yield from ((f"{half}, before", case, ask(home, case)) for case in cases)
        for case in halves["rated half"]:
            shown = [hit.id for hit in ask(home, case)]
            searched = [hit.id for hit in home.recall.search(case.text, case.now, 50, wait=True)]
            for id in set(case.evidence) & {*shown, *searched}:
                home.recall.rate(case.text, id, True, shown)
            for id in [id for id in shown if id not in case.evidence][:1]:
                home.recall.rate(case.text, id, False, shown)
        for half, cases in halves.items():
            yield from ((f"{half}, after", case, ask(home, case)) for case in cases)
        (home.settings.memory_dir / ".dormouse/feedback.jsonl").unlink()


def ask(home: Home, case: Case) -> list[Hit]:
    return list(home.recall.recall(case.text, case.now, budget=BUDGET, wait=True).hits)


def measure(histories: list[History], homes: Path, options: argparse.Namespace) -> Scores:
    scores: Scores = defaultdict(lambda: defaultdict(list))
    for history in histories:
        with home_of(history, homes) as home:
            runs = [("Dormouse", case, ask(home, case)) for case in history.cases]
            runs += [("BM25 alone", *answered) for answered in bm25_alone(history, home)]
            for text in UNRELATED.read_text("utf-8").splitlines():
                silent = not ask(home, replace(history.cases[0], text=text))
                scores["Dormouse"]["silent on unrelated"].append(silent)
        runs += without_embedder(history, homes) if options.ablate else ()
        runs += feedback(history, homes) if options.feedback else ()
        for name, case, hits in runs:
            for kind in ("evidence", case.kind):
                scores[name][kind].append(history.shown(case, hits))
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--homes", type=Path, help="keep the homes here, to embed only once")
    parser.add_argument("--texted", action="store_true", help="also LoCoMo cut up as people text")
    parser.add_argument("--ablate", action="store_true", help="also with no embedder")
    parser.add_argument("--feedback", action="store_true", help="what ratings change")
    options = parser.parse_args()
    sets = {"locomo": read_locomo(options.locomo)}
    if options.texted:
        sets["locomo, texted"] = [as_texting(history) for history in sets["locomo"]]
    sets |= {folder.name: read_folder(folder) for folder in options.folders}
    with tempfile.TemporaryDirectory() as scratch:
        for title, histories in sets.items():
            print(f"{title}: {sum(len(history.cases) for history in histories)} questions")
            for name, kinds in measure(histories, options.homes or Path(scratch), options).items():
                figures = {kind: percent(shares) for kind, shares in sorted(kinds.items())}
                print(f"  {name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    main()
