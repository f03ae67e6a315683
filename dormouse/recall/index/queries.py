"""Reading the index, within one transaction so that all results are consistent."""

import sqlite3
from collections.abc import Collection, Iterator, Sequence, Sized
from datetime import date
from typing import Any

import numpy as np

from dormouse.memory import Stamp
from dormouse.models.arrays import Integers
from dormouse.recall.index.passages import Passage, Trait

PASSAGE_COLUMNS = (
    "id, source, path, text, heading, speaker, kind, origin, marks,"
    " day, until, expires, moment, place, turn, fresh, situations"
)
FOLLOWED = ("passages", "removed", "vectors", "statements")
_BATCH = 2000
_MOST_PARAMETERS = 900  # SQLite before 3.32 allows 999
# For a passage `p`, its vector `v`, where it lacks that or, if it is the owner's, its statements.
_UNFINISHED = (
    "passages p LEFT JOIN vectors v ON v.digest = p.digest AND v.model = ?"
    f" WHERE (v.number IS NULL OR traits & {Trait.OWN:d}"
    " AND NOT EXISTS (SELECT 1 FROM statements s WHERE s.number = v.number))"
)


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

    def languages(self) -> list[str]:
        return str(self._db.execute("SELECT languages FROM edition").fetchone()[0]).split()

    def last_numbers(self) -> dict[str, int]:
        """The last autoincrement value of each table that a reader follows."""
        given = dict(self._db.execute("SELECT name, seq FROM sqlite_sequence"))
        return {table: given.get(table, 0) for table in FOLLOWED}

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
        """New rows' vectors, then old rows' new vectors, as (row, number, vector)."""
        query = "SELECT row, number, vector FROM {} CROSS JOIN {} USING (digest) WHERE model = ?"
        yield from self._batches(
            query.format("passages", "vectors") + " AND row > ?", self._model, after_row
        )
        if after_row:
            old_rows = query.format("vectors", "passages") + " AND number > ? AND row <= ?"
            yield from self._batches(old_rows, self._model, after_vector, after_row)

    def statements(self, after_row: int, after_serial: int) -> Iterator[list[Any]]:
        """New rows' statements, then old rows' new statements, as (row, records)."""
        query = (
            "SELECT row, records FROM {} WHERE model = ? AND length(records)"
            " AND p.digest = v.digest AND s.number = v.number"
        )
        if after_row:
            new_rows = query.format("passages p CROSS JOIN vectors v CROSS JOIN statements s")
            yield from self._batches(f"{new_rows} AND row > ?", self._model, after_row)
        by_serial = query.format("statements s CROSS JOIN vectors v CROSS JOIN passages p")
        yield from self._batches(
            f"{by_serial} AND serial > ? AND (row <= ?3 OR NOT ?3)",
            *(self._model, after_serial, after_row),
        )

    def having(self, term: str, most: int) -> Integers:
        """The latest rows that have this term."""
        (listed,) = self._db.execute(
            "SELECT group_concat(rowid) FROM"
            " (SELECT rowid FROM keywords WHERE keywords MATCH ? ORDER BY rowid DESC LIMIT ?)",
            ('"{}"'.format(term.replace('"', '""')), most),
        ).fetchone()
        return np.fromstring(listed or "", np.int64, sep=",")

    def messages_with(self, terms: Sequence[str], first: date, last: date) -> list[int]:
        """One row for each message that has every term, newest first. Replies are left out."""
        query = (
            "SELECT min(row) FROM passages WHERE kind = 'message' AND origin != 'assistant'"
            " AND row IN (SELECT rowid FROM keywords WHERE keywords MATCH ?)"
            " AND day BETWEEN ? AND ? GROUP BY source ORDER BY day DESC, moment DESC"
        )
        quoted = " ".join('"{}"'.format(term.replace('"', '""')) for term in terms)
        return [
            r for (r,) in self._db.execute(query, (quoted, first.toordinal(), last.toordinal()))
        ]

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

    def with_placeholders(self) -> list[Passage]:
        query = (
            f"SELECT {PASSAGE_COLUMNS} FROM passages WHERE instr(text, '[secret:') AND row IN"
            " (SELECT rowid FROM keywords WHERE keywords MATCH 'secret') ORDER BY moment, id"
        )
        return [_passage(row) for row in self._db.execute(query)]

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

    def unembedded(self, after: int) -> Iterator[list[Any]]:
        """Unfinished rows past `after`, as (row, moment, length, traits, lacks its vector)."""
        query = f"SELECT row, moment, length, traits, v.number IS NULL FROM {_UNFINISHED}"
        return self._batches(f"{query} AND row > ?", self._model, after)

    def to_embed(self, rows: Sequence[int]) -> list[tuple[Passage, bool]]:
        """Those that are still unfinished, one for each digest, and whether each has a vector."""
        query = (
            f"SELECT p.digest, v.number IS NOT NULL, {PASSAGE_COLUMNS} FROM {_UNFINISHED}"
            f" AND row IN ({placeholders(rows)})"
        )
        found = {row[0]: row for row in self._db.execute(query, (self._model, *rows))}
        return [(_passage(row[2:]), bool(row[1])) for row in found.values()]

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
