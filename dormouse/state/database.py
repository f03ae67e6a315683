"""state.sqlite: the connection, its migrations, secure deletion, and notices for the owner."""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from dormouse.errors import StorageError, storage_error
from dormouse.lang.translation import N_, _

Parameters = Sequence[Any] | Mapping[str, Any]

_MIGRATIONS = {int(f.name[:3]): f for f in Path(__file__).with_name("migrations").glob("*.sql")}
_OLDEST_SQLITE = (3, 24)  # the first with ON CONFLICT ... DO UPDATE
_BUSY_SECONDS = 30
_UNWRITABLE = (
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN),
)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REMEDIES = {
    sqlite3.SQLITE_FULL: N_("Free some disk space and try again."),
    sqlite3.SQLITE_IOERR: N_("Check the disk and its free space, then try again."),
    sqlite3.SQLITE_BUSY: N_("Another Dormouse is busy with it; try again in a moment."),
    sqlite3.SQLITE_READONLY: N_("Make the home folder writable."),
    sqlite3.SQLITE_CANTOPEN: N_("Make the home folder writable."),
    **dict.fromkeys(_DAMAGED, N_("Restart Dormouse, which will set the file aside and carry on.")),
}

STATE_LOST = "state"
"""The key of the notice that the database had to be started anew."""

_NOTICE_STAYS = timedelta(days=7)

_EVENT = "event: "


class UnwritableError(StorageError):
    """The disk is full or read-only."""


class State:
    """One connection, shared by threads under a lock. Other processes wait on SQLite's lock."""

    def __init__(
        self, path: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        self.path = path
        self.notices = Notices(self)
        self._was_damaged = False
        self._lock = threading.RLock()
        self._clock = clock
        self._db: sqlite3.Connection
        self._in_memory = False
        if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
            raise StorageError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Dormouse needs "
                f"{'.'.join(map(str, _OLDEST_SQLITE))} or later. Install a newer Python."
            )
        # Outside data/, so that it outlives the deletion of that whole folder.
        marker = path.parent.with_name(".has-state")
        existed = marker.exists() or path.with_name("index.sqlite").exists()
        was_deleted = existed and not (path.exists() and path.stat().st_size)
        try:
            self._open()
        except UnwritableError as error:
            try:
                self._open_in_memory()
            except sqlite3.Error:
                raise error from None
        with suppress(StorageError, OSError):
            self._report_loss(was_deleted)
            if not marker.exists():
                marker.touch()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. One opened inside another joins it.

        On a full or read-only disk, one that need not be `durable` is lost without an error.
        """
        with self._lock, self._translated():
            if self._db.in_transaction:
                yield self._db
                return
            if self._in_memory and durable:
                self._open()
            self._db.execute("BEGIN IMMEDIATE")
            try:
                with self._translated(), self._db:
                    yield self._db
            except UnwritableError:
                if durable:
                    raise

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self._lock, self._translated():
            return self._db.execute(sql, parameters).fetchall()

    def value(self, key: str) -> str | None:
        found = self.rows("SELECT value FROM vars WHERE key = ?", (key,))
        return str(found[0][0]) if found else None

    def set_value(self, key: str, value: str | None, *, durable: bool = True) -> None:
        with self.transaction(durable=durable) as db:
            db.execute("DELETE FROM vars WHERE key = ?", (key,))
            if value is not None:
                db.execute("INSERT INTO vars VALUES (?, ?)", (key, value))

    def scrub(self) -> None:
        """Leave no byte of a deleted row in free pages, the WAL or a copy that was set aside."""
        self.rows("VACUUM")
        if self.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0]["busy"]:
            problem = _("Another program is reading {path}. Close it and try again.")
            raise StorageError(problem.format(path=self.path))
        for copy in self.path.parent.glob(f"{self.path.name}*.damaged-*"):
            copy.unlink()

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _report_loss(self, was_deleted: bool) -> None:
        reset = self.value("reset")
        if self._was_damaged or was_deleted:
            what = _("state.sqlite was gone, so I started a new one.")
            if self._was_damaged:
                what = _("state.sqlite was damaged, so I set it aside and started a new one.")
            lost = _(
                "Your memory is whole, but reminders and undo history are lost: import a "
                "backup, or set the reminders again."
            )
            self.notices.post(STATE_LOST, f"{what} {lost}")
            self.set_value("reset", self._clock().isoformat())
        elif reset and self._clock() - datetime.fromisoformat(reset) > _NOTICE_STAYS:
            self.notices.clear(STATE_LOST)

    def _open(self) -> None:
        previous = self._db if self._in_memory else None
        try:
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._translated():
                if not self._connect_if_ready():
                    self._prepare()
        except (OSError, StorageError) as error:
            if previous:
                self._db = previous
            if isinstance(error, OSError):
                raise UnwritableError(str(storage_error(self.path.parent, error))) from error
            raise
        self._in_memory = False
        if previous:
            previous.close()

    def _connect_if_ready(self) -> bool:
        """The usual start, which needs no lock."""
        with suppress(sqlite3.OperationalError):
            if self.path.exists() and self.path.stat().st_size and self._connect():
                if self._version() == max(_MIGRATIONS):
                    return True
                self._db.close()
        return False

    def _prepare(self) -> None:
        from filelock import FileLock  # slow to import

        with FileLock(self.path.with_suffix(".lock")):
            if not self._connect():
                self._start_anew()
            self._migrate()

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
        self._was_damaged = True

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

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        version, latest = self._version(), max(_MIGRATIONS)
        if version > latest:
            raise StorageError(f"{self.path} was written by a newer Dormouse. Upgrade this one.")
        scripts = [
            file.read_text("utf-8") for n, file in sorted(_MIGRATIONS.items()) if n > version
        ]
        if scripts:
            self._db.executescript(
                "\n".join(["BEGIN;", *scripts, f"PRAGMA user_version = {latest};", "COMMIT;"])
            )

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if remedy := _REMEDIES.get(_code(error)):
                kind = UnwritableError if _code(error) in _UNWRITABLE else StorageError
                problem = _("Cannot use {path}: {error}. {remedy}")
                raise kind(problem.format(path=self.path, error=error, remedy=_(remedy))) from error
            raise


def _connection(path: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    db.row_factory = sqlite3.Row
    return db


def _code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, without its extension."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@dataclass(frozen=True)
class Notice:
    key: str
    text: str


class Notices:
    """One-time warnings for the owner, such as a failed backup or a nearly spent budget."""

    def __init__(self, state: State) -> None:
        self._state = state

    def post(self, key: str, text: str) -> None:
        """A key that is posted again is not told again until it has been cleared."""
        with self._state.transaction(durable=False) as db:
            db.execute(
                "INSERT INTO notices (key, text) VALUES (?, ?)"
                " ON CONFLICT (key) DO UPDATE SET text = excluded.text",
                (key, text),
            )

    def announce(self, text: str) -> None:
        """For an event rather than a lasting problem: it is told once, and then dropped."""
        self.post(f"{_EVENT}{text}", text)

    def clear(self, key: str) -> None:
        """Withdraw a notice. It writes nothing if there is none."""
        if self._state.rows("SELECT 1 FROM notices WHERE key = ?", (key,)):
            with self._state.transaction(durable=False) as db:
                db.execute("DELETE FROM notices WHERE key = ?", (key,))

    def standing(self) -> list[Notice]:
        return [Notice(*row) for row in self._state.rows("SELECT key, text FROM notices")]

    def untold(self) -> list[Notice]:
        rows = self._state.rows("SELECT key, text FROM notices WHERE NOT told")
        return [Notice(*row) for row in rows]

    def told(self, notice: Notice) -> None:
        with self._state.transaction(durable=False) as db:
            db.execute("UPDATE notices SET told = 1 WHERE key = ?", (notice.key,))
            db.execute("DELETE FROM notices WHERE told AND key LIKE ?", (f"{_EVENT}%",))
