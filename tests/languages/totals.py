"""Runs the model-labelled messages of cases/*/totals.*.jsonl. None of them is training data."""

import json
from pathlib import Path

from dormouse.notes.messages import new_message
from dormouse.tallies.reading import Sense
from dormouse.tallies.recording import Recorder
from dormouse.tallies.records import row_of

RIGHT = {"counted", "left out", "asked"}


def outcomes(home, code, part):
    """Each case's outcome, with its text and what was read. Nothing is written to the home."""
    file = Path(__file__).with_name("cases") / code / f"totals.{part}.jsonl"
    return [_outcome(home, json.loads(line)) for line in file.read_text("utf-8").splitlines()]


def _outcome(home, case):
    book, text = home.recall.tallies, case["text"]
    change = Recorder(book, home.memory.notes).read(new_message(home, text))
    rows = [row_of(fact) for fact in change.new_facts] if change else []
    found = [
        row and [(home.now().date() - row.day).days, row.amount, row.thing.unit] for row in rows
    ]
    if any(record not in case["records"] for record in found):
        return "wrong", (text, rows)
    if case.get("asks"):
        asks = any(spot.sense is Sense.ASKED and spot.what for spot in book.read(text))
        return "asked" if asks else "not asked", (text, book.read(text))
    if not case["records"]:
        return "left out", (text, rows)
    return "counted" if found == case["records"] else "missed", (text, rows)
