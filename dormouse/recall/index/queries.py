"""Reading the index, within one transaction so that all results are consistent."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence, Sized
from datetime import date
from typing import Any

import numpy as np

from dormouse.memory import Stamp
from dormouse.recall.arrays import Integers
from dormouse.recall.index.passages import Passage

PASSAGE_COLUMNS = (
    "id, source, path, text, heading, speaker, kind, origin, marks,"
    " day, until, expires, moment, place, turn, fresh, situations"
)
_BATCH = 2000
_MOST_PARAMETERS = 900  # SQLite before 3.32 allows 999


def placeholders(values: Sized) -> str:
    return ",".join("?" * len(values))


def row_values(p: Passage) -> tuple[object, ...]:
    days = (day.toordinal() if day else 0 for day in (p.day, p.until, p.expires))
    return (
        *(p.id, p.source, p.path, p.text, p.heading, p.speaker, p.kind, p.origin),
        *(" ".join(p.marks), *days, p.moment, p.place, p.turn, p.fresh, p.situations),
    )


def _passage(row: Sequence[Any]) -> Passage:
    values = list(row)
    values[8] = tuple(values[8].split())
    values[9:12] = [date.fromordinal(day) if day else None for day in values[9:12]]
    return Passage(*values)


class IndexReader:
    def __init__(self, db: sqlite3.Connection, model: str) -> None:
        self._db = db
        self._model = model

    def edition(self) -> int:
        return int(self._db.execute("SELECT token FROM edition").fetchone()[0])

    def last_numbers(self) -> dict[str, int]:
        """The last autoincrement value of `passages`, `removed` and `vectors`."""
        given = dict(self._db.execute("SELECT name, seq FROM sqlite_sequence"))
        return {table: given.get(table, 0) for table in ("passages", "removed", "vectors")}

    def stamps(self) -> dict[str, Stamp]:
        return {row[0]: row[1:] for row in self._db.execute("SELECT * FROM files")}

    def counts(self) -> tuple[int, int]:
        """How many passages there are, and how many of them are embedded."""
        embedded = "passages JOIN vectors USING (digest) WHERE model = ?"
        query = f"SELECT (SELECT count(*) FROM passages), (SELECT count(*) FROM {embedded})"
        passages, vectors = self._db.execute(query, (self._model,)).fetchone()
        return passages, vectors

    def added(self, names: Sequence[str], after: int) -> Iterator[list[Any]]:
        query = f"SELECT speaker, {', '.join(names)} FROM passages WHERE row > ? ORDER BY row"
        return self._batches(query, after)

    def removed(self, after: int) -> list[int]:
        query = "SELECT row FROM removed WHERE number > ?"
        return [row for (row,) in self._db.execute(query, (after,))]

    def vectors(self, after_row: int, after_vector: int) -> Iterator[list[Any]]:
        """New rows' vectors, then old rows' new vectors, as (row, number, vector, statements)."""
        query = (
            "SELECT row, number, vector, records FROM {} CROSS JOIN {} USING (digest)"
            " LEFT JOIN statements USING (number) WHERE model = ? AND {}"
        )
        new_rows = query.format("passages", "vectors", "row > ?")
        yield from self._batches(new_rows, self._model, after_row)
        if after_row:
            old_rows = query.format("vectors", "passages", "number > ? AND row <= ?")
            yield from self._batches(old_rows, self._model, after_vector, after_row)

    def having(self, term: str, most: int) -> Integers:
        """The latest rows that have this term."""
        (listed,) = self._db.execute(
            "SELECT group_concat(rowid) FROM"
            " (SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?)",
            ('"{}"'.format(term.replace('"', '""')), most),
        ).fetchone()
        return np.fromstring(listed or "", np.int64, sep=",")

    def commonest(self, terms: Sequence[str]) -> str | None:
        """Of these terms, the one that most passages have."""
        query = (
            f"SELECT term FROM vocabulary WHERE term IN ({placeholders(terms)}) ORDER BY doc DESC"
        )
        return next((term for (term,) in self._db.execute(query, terms)), None)

    def rows_of(self, sources: Collection[str]) -> list[int]:
        query = "SELECT row FROM passages WHERE source IN ({})"
        return [row for (row,) in self._among(query, list(sources))]

    def rows_in(self, paths: Collection[str]) -> list[int]:
        query = "SELECT row FROM passages WHERE path IN ({})"
        return [row for (row,) in self._among(query, list(paths))]

    def passages(self, rows: Sequence[int]) -> list[Passage]:
        query = f"SELECT row, {PASSAGE_COLUMNS} FROM passages WHERE row IN ({placeholders(rows)})"
        found = {row[0]: _passage(row[1:]) for row in self._db.execute(query, rows)}
        return [found[row] for row in rows]

    def passage(self, wanted: str) -> Passage | None:
        query = f"SELECT {PASSAGE_COLUMNS} FROM passages WHERE source IN (?, ?) AND id = ?"
        row = self._db.execute(query, (wanted, wanted.rpartition(".")[0], wanted)).fetchone()
        return _passage(row) if row else None

    def texts(self, rows: Sequence[int]) -> dict[int, str]:
        query = f"SELECT row, text FROM passages WHERE row IN ({placeholders(rows)})"
        return dict(self._db.execute(query, rows))

    def ids(self, rows: Sequence[int]) -> list[str]:
        found = dict(self._among("SELECT row, id FROM passages WHERE row IN ({})", rows))
        return [found[row] for row in rows]

    def word_signs(self, numbers: Sequence[int]) -> list[bytes]:
        """The word sign bits of these vectors. Empty for number 0, which means not embedded."""
        query = f"SELECT number, words FROM vectors WHERE number IN ({placeholders(numbers)})"
        found = dict(self._db.execute(query, numbers))
        return [found.get(number, b"") for number in numbers]

    def unembedded(self, after: int) -> list[tuple[int, int]]:
        """Rows past `after` with no vector, each with its moment: 0 in a note."""
        return self._db.execute(
            "SELECT row, moment FROM passages p WHERE row > ? AND NOT EXISTS"
            " (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.model = ?)",
            (after, self._model),
        ).fetchall()

    def to_embed(self, rows: Sequence[int]) -> list[Passage]:
        """Those rows that still exist and have no vector, one for each digest."""
        query = (
            f"SELECT {PASSAGE_COLUMNS} FROM passages p WHERE row IN ({placeholders(rows)}) AND NOT"
            " EXISTS (SELECT 1 FROM vectors v WHERE v.digest = p.digest AND v.model = ?)"
        )
        passages = map(_passage, self._db.execute(query, (*rows, self._model)))
        return list({passage.digest: passage for passage in passages}.values())

    def paths_with_situations(self) -> list[str]:
        query = "SELECT DISTINCT path FROM passages WHERE situations != ''"
        return [path for (path,) in self._db.execute(query)]

    def _among(self, query: str, values: Sequence[object]) -> Iterator[Any]:
        for at in range(0, len(values), _MOST_PARAMETERS):
            part = values[at : at + _MOST_PARAMETERS]
            yield from self._db.execute(query.format(placeholders(part)), part)

    def _batches(self, query: str, *values: object) -> Iterator[list[Any]]:
        cursor = self._db.execute(query, values)
        while batch := cursor.fetchmany(_BATCH):
            yield batch
