"""A record, the row that holds it, and an index over all rows. See docs/totals.md."""

import re
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dormouse.errors import StorageError, UnreadableError
from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _
from dormouse.memory import Fact, MemoryStore, Stamp, layout
from dormouse.models.arrays import Floats, Integers
from dormouse.tallies.amounts import MONEY, WORDS, amounts_in, is_money, read_number, unit_named

READING = "reading"
"""The mark of a measurement such as a weight, which is never added up."""

_CELL = re.compile(r"([-−]?)\s*(\d[\d,]*(?:\.\d+)?)\s*([^\d|.,]*)")
# A row exactly as Dormouse writes it, which is read ten times as fast as a note's bullet.
_ROW = re.compile(
    rf"^- (\d{{4}}-\d\d-\d\d): ([\w ]+?)(?: \| (-?\d+(?:\.\d+)?)(?: ([^\s|·]+))?)?( · {READING})?"
    r"(?: · \[source\]\(\S+#\^(m\w{12})\))+ \^(f\w{12})\r?$",
    re.MULTILINE,
)


class Thing(NamedTuple):
    what: str
    unit: str
    is_reading: bool = False


class Row(NamedTuple):
    day: date
    thing: Thing
    amount: float | None
    """None for a bare occurrence, and below zero for a refund."""
    source: str
    """The id of its message. Empty for a row typed by hand."""
    id: str
    path: str


@dataclass(frozen=True)
class Table:
    """Every record, oldest first, with the columns that a total needs."""

    rows: NDArray[np.object_]
    days: Integers
    amounts: Floats
    """NaN for a bare occurrence."""
    codes: Integers
    """Each row's place in `things`."""
    things: list[Thing]
    unread: list[str] = field(default_factory=list)
    """A line for the owner about each row that is not understood."""

    @classmethod
    def of(cls, rows: list[Row], unread: list[str]) -> "Table":
        codes: dict[Thing, int] = {}
        return cls(
            np.fromiter(rows, object, len(rows)),
            np.array([row.day.toordinal() for row in rows], int),
            np.array([row.amount for row in rows], float),
            np.array([codes.setdefault(row.thing, len(codes)) for row in rows], int),
            list(codes),
            unread,
        )

    @classmethod
    def joined(cls, parts: list["Table"]) -> "Table":
        codes: dict[Thing, int] = {}
        recoded = [
            np.array([codes.setdefault(thing, len(codes)) for thing in part.things], int)[
                part.codes
            ]
            for part in parts
        ]
        days = np.concatenate([part.days for part in parts])
        order = days.argsort(kind="stable")
        # A price with no currency dates from before the first one that had one.
        first = next((thing.unit for thing in codes if thing.unit in WORDS["currencies"]), MONEY)
        return cls(
            np.concatenate([part.rows for part in parts])[order],
            days[order],
            np.concatenate([part.amounts for part in parts])[order],
            np.concatenate(recoded)[order],
            [thing._replace(unit=first) if thing.unit == MONEY else thing for thing in codes],
            [line for part in parts for line in part.unread],
        )

    def latest(self, count: int) -> list[Row]:
        """Newest first."""
        return list(self.rows[::-1][:count])


class TableCache:
    """Kept in memory only. It rereads just the months whose files have changed."""

    def __init__(self, memory: MemoryStore) -> None:
        self._memory = memory
        self._lock = threading.Lock()
        self._months: dict[str, tuple[Stamp, Table]] = {}
        self._whole = Table.of([], [])

    def table(self) -> Table:
        files = self._memory.tree.tally_files()
        files.pop(layout.TARGETS.path, None)
        with self._lock:
            known = self._months
            if files != {path: stamp for path, (stamp, _table) in known.items()}:
                self._months = {
                    path: known[path]
                    if known.get(path, [None])[0] == at
                    else (at, self._read(path))
                    for path, at in sorted(files.items())
                }
                parts = (table for _stamp, table in self._months.values())
                self._whole = Table.joined([Table.of([], []), *parts])
            return self._whole

    def _read(self, path: str) -> Table:
        try:
            text = self._memory.tree.read(path) or ""
        except (UnreadableError, StorageError) as error:
            return Table.of([], [str(error)])
        with suppress(ValueError):  # a day that does not exist, which the slow way reports
            # Only if nothing but such rows follows the title and its blank line.
            plain = list(_plain_rows(text, path))
            if len(plain) == text.partition("\n# ")[2].strip().count("\n") - 1 > 0:
                gone = self._memory.forgotten.ids()
                return Table.of([row for row in plain if row.id not in gone], [])
        note = self._memory.notes.get(path)
        facts = [fact for fact in (note.facts if note else ()) if fact.status == "current"]
        rows = list(map(row_of, facts))
        unread = [
            _(
                "Line {line} of {path} is not counted. Write it like “- 2026-03-02: tea | £2.50”."
            ).format(line=fact.line, path=path)
            for fact, row in zip(facts, rows, strict=True)
            if row is None
        ]
        return Table.of([row for row in rows if row], unread)


def _plain_rows(text: str, path: str) -> Iterator[Row]:
    for day, what, number, unit, reading, source, id in _ROW.findall(text):
        thing = Thing(what, unit_named(unit), bool(reading))
        yield Row(
            date.fromisoformat(day), thing, float(number) if number else None, source, id, path
        )


def row_text(what: str, amount: float | None, unit: str) -> str:
    what = one_line(what.replace("|", " "))
    if amount is None:
        return what
    digits = f"{amount:.4f}".rstrip("0").rstrip(".")
    has_cents = is_money(unit) and len(digits.partition(".")[2]) == 1
    return f"{what} | {digits}{'0' if has_cents else ''} {unit}".strip()


def row_of(fact: Fact) -> Row | None:
    """None if it has no day, or an amount that cannot be read."""
    what, cell, *_ = (part.strip() for part in f"{fact.text}|".split("|"))
    cell, is_reading = cell.removesuffix(f" · {READING}"), fact.has(READING) or READING in cell
    written = list(amounts_in(cell.lstrip("-−")))
    amount, unit = None, ""
    if len(written) == 1 and written[0].end - written[0].start == len(cell.lstrip("-−")):
        amount, unit = written[0].value(paid=False)
    elif plain := _CELL.fullmatch(cell):
        unit = unit_named(plain[3])
        amount = read_number(plain[2], is_measure=unit == plain[3] or not is_money(unit))
    if not fact.said or not what or (amount is None and (cell or any(amounts_in(what)))):
        return None
    amount = -amount if amount and cell[0] in "-−" else amount
    source = fact.sources[-1].id if fact.sources else ""
    return Row(fact.said, Thing(what, unit, is_reading), amount, source, fact.id, fact.path)
