"""The connection to state.sqlite, its migrations, and secure deletion."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from dormouse.errors import StorageError, storage_error

Parameters = Sequence[Any] | Mapping[str, Any]

_OLDEST_SQLITE = (3, 24)  # the first with ON CONFLICT ... DO UPDATE
_BUSY_SECONDS = 30
_UNWRITABLE = (
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN),
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REMEDIES = {
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, then try again.",
    sqlite3.SQLITE_BUSY: "Another Dormouse is busy with it; try again in a moment.",
    sqlite3.SQLITE_READONLY: "Make the home folder writable.",
    sqlite3.SQLITE_CANTOPEN: "Make the home folder writable.",
    **dict.fromkeys(_DAMAGED, "Restart Dormouse, which will set the file aside and carry on."),
}


class UnwritableError(StorageError):
    """The disk is full or read-only."""


class Database:
    """One connection, shared by threads under a lock. Other processes wait on SQLite's lock."""

    def __init__(self, path: Path, clock: Callable[[], datetime]) -> None:
        self.path = path
        self.was_damaged = False
        self._lock = threading.RLock()
        self._clock = clock
        self._db: sqlite3.Connection
        self._in_memory = False
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StorageError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Dormouse needs "
                f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Install a newer Python."
            )
        try:
            self._open()
        except UnwritableError as error:
            try:
                self._open_in_memory()
            except sqlite3.Error:
                raise error from None

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. One opened inside another joins it.

        On a full or read-only disk, only one that need not be `durable` can succeed.
        """
        with self._lock, self._translated():
            if self._db.in_transaction:
                yield self._db
                return
            if self._in_memory and durable:
                self._open()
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

    def _open(self) -> None:
        previous = self._db if self._in_memory else None
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")), self._translated():
                if not self._connect():
                    self._start_anew()
                self._migrate()
        except (OSError, StorageError) as error:
            if previous:
                self._db = previous
            if isinstance(error, OSError):
                raise UnwritableError(str(storage_error(self.path.parent, error))) from error
            raise
        self._in_memory = False
        if previous:
            previous.close()

    def _open_in_memory(self) -> None:
        """A copy to read from, since even reading a database in WAL mode takes a writable disk."""
        self._db = _connection(":memory:")
        if self.path.exists():
            # Without `immutable`, commits that are still in the WAL are seen too.
            wal = self.path.with_name(f"{self.path.name}-wal")
            mode = "mode=ro" if wal.exists() and wal.stat().st_size else "immutable=1"
            with closing(sqlite3.connect(f"{self.path.as_uri()}?{mode}", uri=True)) as file:
                file.backup(self._db)
        self._migrate()
        self._in_memory = True

    def _start_anew(self) -> None:
        now = self._clock()
        for file in list(self.path.parent.glob(f"{self.path.name}*")):
            if ".damaged-" not in file.name:
                file.replace(file.with_name(f"{file.name}.damaged-{now:%Y%m%dT%H%M%S}"))
        self._connect()
        self.was_damaged = True

    def _connect(self) -> bool:
        """False if the file is damaged."""
        self._db = _connection(self.path)
        try:
            for pragma in ("journal_mode = WAL", "secure_delete = ON", "foreign_keys = ON"):
                self._db.execute(f"PRAGMA {pragma}")
            if self._db.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok":
                return True
        except sqlite3.DatabaseError as error:
            if _code(error) not in _DAMAGED:
                self._db.close()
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
                kind = UnwritableError if _code(error) in _UNWRITABLE else StorageError
                raise kind(f"Cannot use {self.path}: {error}. {remedy}") from error
            raise


def _connection(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, without its extension."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
