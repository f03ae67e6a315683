"""The log of applied changes, with their author, time and undo information."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import TYPE_CHECKING, Any

from dormouse.memory.changes import Change
from dormouse.memory.draft import UndoInfo
from dormouse.state import State

if TYPE_CHECKING:
    from pydantic import TypeAdapter


@dataclass(frozen=True)
class Record:
    change: Change
    author: str
    """`owner`, `assistant`, `dream`, `import`, or `agent:NAME`."""
    time: datetime
    traces: tuple[UndoInfo, ...]
    undone: bool = False


@cache
def _adapter(type: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # slow to import, and most commands read no history

    return TypeAdapter(type)


def dump_changes(changes: Iterable[Change]) -> str:
    """As JSON, for a plan that waits for approval."""
    return _adapter(list[Change]).dump_json(list(changes), exclude_defaults=True).decode()


def load_changes(text: str) -> list[Change]:
    return list(_adapter(list[Change]).validate_json(text))


class History:
    def __init__(self, state: State) -> None:
        self._state = state

    def get(self, id: str) -> Record | None:
        return next(iter(self._select("WHERE id = ?", id)), None)

    def latest(self, limit: int | None = None) -> list[Record]:
        """Newest first."""
        return self._select("ORDER BY number DESC LIMIT ?", limit or -1)

    def among(self, ids: Sequence[str]) -> list[Record]:
        """Newest first."""
        listed = "SELECT value FROM json_each(?)"
        return self._select(f"WHERE id IN ({listed}) ORDER BY number DESC", json.dumps([*ids]))

    def citing(self, message_id: str) -> list[Record]:
        """The changes that quote a message, undone ones included."""
        return self._about(message_id)

    def touching(self, path: str) -> list[Record]:
        return self._about(path)

    def count(self) -> int:
        return int(self._state.rows("SELECT count(*) FROM changes")[0][0])

    def add(self, record: Record) -> None:
        change = record.change
        traces = _adapter(tuple[UndoInfo, ...]).dump_json(record.traces, exclude_defaults=True)
        row = (record.time.isoformat(), record.author, dump_changes([change]), traces.decode())
        with self._state.transaction() as db:
            db.execute(
                "INSERT INTO changes (id, time, author, change, traces) VALUES (?, ?, ?, ?, ?)",
                (change.id, *row),
            )
            subjects = change.paths | {evidence.source.id for evidence in change.evidence}
            db.executemany(
                "INSERT INTO change_subjects VALUES (?, ?)", [(s, change.id) for s in subjects]
            )

    def mark_undone(self, id: str) -> None:
        with self._state.transaction() as db:
            db.execute("UPDATE changes SET undone = 1 WHERE id = ?", (id,))

    def _about(self, subject: str) -> list[Record]:
        subjects = "SELECT change FROM change_subjects WHERE subject = ?"
        return self._select(f"WHERE id IN ({subjects}) ORDER BY number", subject)

    def _select(self, clause: str, *parameters: object) -> list[Record]:
        return list(map(_record, self._state.rows(f"SELECT * FROM changes {clause}", parameters)))


def _record(row: sqlite3.Row) -> Record:
    return Record(
        load_changes(row["change"])[0],
        row["author"],
        datetime.fromisoformat(row["time"]),
        _adapter(tuple[UndoInfo, ...]).validate_json(row["traces"]),
        bool(row["undone"]),
    )
