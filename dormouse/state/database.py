"""The connection to state.sqlite, its migrations, and secure deletion."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from dormouse.errors import StorageError, storage_error

Parameters = Sequence[Any] | Mapping[str, Any]

_BUSY_SECONDS = 30
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then try again.",
    sqlite3.SQLITE_BUSY: "Another Dormouse is busy with it; try again in a moment.",
    sqlite3.SQLITE_READONLY: "Make the home folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the home folder writable.",
    **dict.fromkeys(_DAMAGED, "Restart Dormouse, which will set the file aside and carry on."),
}


class Database:
    """One connection, shared by threads under a lock. Other processes wait on SQLite's lock."""

    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
        self.path = path
        self.was_damaged = False
        self._lock = threading.RLock()
        try:
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(path.with_suffix(".lock")), self._translated():
                self._open(clock)
        except OSError as error:
            raise storage_error(path.parent, error) from error

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing. One opened inside another joins it."""
        with self._lock, self._translated():
            if self._db.in_transaction:
                yield self._db
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield self._db

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self._lock, self._translated():
            return self._db.execute(sql, parameters).fetchall()

    def value(self, key: str) -> str | None:
        found = self.rows("SELECT value FROM vars WHERE key = ?", (key,))
        return str(found[0][0]) if found else None

    def set_value(self, key: str, value: str | None) -> None:
        with self.transaction() as db:
            db.execute("DELETE FROM vars WHERE key = ?", (key,))
            if value is not None:
                db.execute("INSERT INTO vars VALUES (?, ?)", (key, value))

    def scrub(self) -> None:
        """Leave no byte of a deleted row in free pages, the WAL or a copy that was set aside."""
        self.rows("VACUUM")
        if self.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]:
            raise StorageError(f"Another program is reading {self.path}. Close it and try again.")
        for copy in self.path.parent.glob(f"{self.path.name}*.damaged-*"):
            copy.unlink()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _open(self, clock: Callable[[], datetime]) -> None:
        if self._connect():
            self._migrate()
            return
        now = clock()
        for file in list(self.path.parent.glob(f"{self.path.name}*")):
            if ".damaged-" not in file.name:
                file.replace(file.with_name(f"{file.name}.damaged-{now:%Y%m%dT%H%M%S}"))
        self._connect()
        self._migrate()
        self.set_value("reset", now.isoformat())
        self.was_damaged = True

    def _connect(self) -> bool:
        """False if the file is damaged."""
        self._db = sqlite3.connect(
            self.path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._db.row_factory = sqlite3.Row
        try:
            for pragma in ("journal_mode = WAL", "secure_delete = ON", "foreign_keys = ON"):
                self._db.execute(f"PRAGMA {pragma}")
            if self._db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
                return True
        except sqlite3.DatabaseError as error:
            if _code(error) not in _DAMAGED:
                raise
        self._db.close()
        return False

    def _migrate(self) -> None:
        folder = files(__package__) / "migrations"
        steps = {int(step.name[:3]): step for step in folder.iterdir()}
        version = self.rows("PRAGMA user_version")[0][0]
        if version > max(steps):
            raise StorageError(f"{self.path} was written by a newer Dormouse. Upgrade this one.")
        if scripts := [steps[n].read_text("utf-8") for n in sorted(steps) if n > version]:
            self._db.executescript(
                "\n".join(["BEGIN;", *scripts, f"PRAGMA user_version = {max(steps)};", "COMMIT;"])
            )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if remedy := _REMEDIES.get(_code(error)):
                raise StorageError(f"Cannot use {self.path}: {error}. {remedy}") from error
            raise


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, without its extension."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
