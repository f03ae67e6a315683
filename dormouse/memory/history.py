"""The log of applied changes, with their author, time and undo information."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter

from dormouse.memory.changes import Change
from dormouse.memory.draft import UndoInfo
from dormouse.memory.markup import unescape
from dormouse.state import State

_STRUCTURAL_KEYS = ("kind", "status", "written", "order", "day", "said")


@dataclass(frozen=True)
class Record:
    change: Change
    author: str
    """`owner`, `assistant`, `dream`, `import`, or `agent:NAME`."""
    time: datetime
    traces: tuple[UndoInfo, ...]
    undone: bool = False


@cache
def _traces() -> TypeAdapter[tuple[UndoInfo, ...]]:
    return TypeAdapter(tuple[UndoInfo, ...])


@cache
def _changes() -> TypeAdapter[list[Change]]:
    return TypeAdapter(list[Change])


def dump_changes(changes: Iterable[Change]) -> str:
    """As JSON, for a plan that waits for approval."""
    return _changes().dump_json(list(changes), exclude_defaults=True).decode()


def load_changes(text: str) -> list[Change]:
    return _changes().validate_json(text)


def words_in(text: str) -> str:
    """The text and ids in serialised changes, one value a line, without structural fields."""

    def values(node: object) -> Iterator[str]:
        if isinstance(node, dict):
            node = [value for key, value in node.items() if key not in _STRUCTURAL_KEYS]
        if isinstance(node, list):
            for part in node:
                yield from values(part)
        elif isinstance(node, str):
            yield f"{unescape(node)}\n"

    return "".join(values(json.loads(text)))


class History:
    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, id: str) -> Record | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def latest(self, limit: int | None = None, offset: int = 0) -> list[Record]:
        """Newest first."""
        return self._select("ORDER BY number DESC LIMIT ? OFFSET ?", limit or -1, offset)

    def among(self, ids: Sequence[str]) -> list[Record]:
        """Newest first."""
        numbered = [
            self._state.rows("SELECT * FROM changes WHERE id = ?", (id,)) for id in set(ids)
        ]
        rows = sorted((row for rows in numbered for row in rows), key=lambda row: -row["number"])
        return [_record(row) for row in rows]

    def citing(self, message_id: str) -> list[Record]:
        """The changes that quote a message, undone ones included."""
        return self._about(message_id)

    def touching(self, path: str) -> list[Record]:
        return self._about(path)

    def count(self) -> int:
        return int(self._state.rows("SELECT count(*) FROM changes")[0][0])

    def add(self, record: Record) -> None:
        change = record.change
        with self._state.transaction() as db:
            db.execute(
                "INSERT INTO changes (id, time, author, change, traces) VALUES (?, ?, ?, ?, ?)",
                (
                    change.id,
                    record.time.isoformat(),
                    record.author,
                    dump_changes([change]),
                    _traces().dump_json(record.traces, exclude_defaults=True).decode(),
                ),
            )
            subjects = change.paths | {evidence.source.id for evidence in change.evidence}
            db.executemany(
                "INSERT INTO change_subjects VALUES (?, ?)", [(s, change.id) for s in subjects]
            )

    def mark_undone(self, id: str) -> None:
        with self._state.transaction() as db:
            db.execute("UPDATE changes SET undone = 1 WHERE id = ?", (id,))

    def matching(self, matches: Callable[[str], bool]) -> list[str]:
        """The ids of the changes whose text `matches`."""
        rows = self._state.rows("SELECT id, change, traces FROM changes")
        return [row[0] for row in rows if matches(words_in(row[1]) + words_in(row[2]))]

    def erase(self, ids: Sequence[str]) -> int:
        with self._state.transaction() as db:
            db.executemany("DELETE FROM changes WHERE id = ?", [(id,) for id in ids])
        return len(ids)

    def _about(self, subject: str) -> list[Record]:
        return self._select(
            "WHERE id IN (SELECT change FROM change_subjects WHERE subject = ?) ORDER BY number",
            subject,
        )

    def _select(self, clause: str, *parameters: object) -> list[Record]:
        return list(map(_record, self._state.rows(f"SELECT * FROM changes {clause}", parameters)))


def _record(row: sqlite3.Row) -> Record:
    return Record(
        load_changes(row["change"])[0],
        row["author"],
        datetime.fromisoformat(row["time"]),
        _traces().validate_json(row["traces"]),
        bool(row["undone"]),
    )
