"""index.sqlite: passages, their keywords and their vectors, shared between processes."""

import re
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from dormouse.errors import StorageError, storage_error
from dormouse.lang.translation import _
from dormouse.lang.words import has_stemmer, other_stems, terms
from dormouse.memory import Stamp
from dormouse.models.embedder import Packed
from dormouse.recall.index import variants
from dormouse.recall.index.passages import Passage, cached_terms, digest, refers_to, traits
from dormouse.recall.index.queries import PASSAGE_COLUMNS, IndexReader, placeholders, row_values

FORMAT = 4
_BUSY_TIMEOUT = 30.0  # seconds for which another process may hold the file
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# Damage that SQLite reports as an ordinary error.
_DAMAGE_TEXT = re.compile(
    "no such table|vtable constructor|fts5 file format|not decode|another format"
)
_UNWRITABLE = (
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR),
)
_REBUILT = ("vocabulary", "keywords", "passages", "removed", "files", "edition")
_DERIVED = "fingerprint, traits, length, size, refers_from, refers_to, digest, terms"


@dataclass(frozen=True)
class Embedded:
    """What to store for the passages with this digest. None is for what was not made."""

    digest: bytes
    packed: Packed | None
    statements: bytes | None


class DamagedIndexError(StorageError):
    """The file was corrupt and has been deleted. The next use rebuilds it."""


class UnwritableIndexError(StorageError):
    """The disk is full or read-only."""


class BusyIndexError(StorageError):
    """Another thread or process is writing, and for longer than the caller can wait."""

    def __init__(self, path: Path) -> None:
        super().__init__(_("{path} is busy. Try again in a moment.").format(path=path))


class _IndexConnection:
    """One connection, used by one thread at a time, reopened if the file is replaced."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None

    @contextmanager
    def use(self, begin: str = "", timeout: float = _BUSY_TIMEOUT) -> Iterator[sqlite3.Connection]:
        if not self._lock.acquire(timeout=timeout):
            raise BusyIndexError(self._path)
        try:
            db = self._open()
            db.execute(f"PRAGMA busy_timeout = {round(1000 * timeout)}")
            with db:
                db.execute(begin)
                yield db
        except sqlite3.DatabaseError as error:
            raise self._translated(error) from error
        except OSError as error:
            raise UnwritableIndexError(str(storage_error(self._path, error))) from error
        finally:
            self._lock.release()

    def close(self) -> None:
        with self._lock:
            self._drop()

    def _drop(self) -> None:
        if self._db:
            self._db.close()
        self._db = None

    def _current_inode(self) -> int | None:
        with suppress(FileNotFoundError):
            return self._path.stat().st_ino
        return None

    def _open(self) -> sqlite3.Connection:
        if self._db and self._inode == self._current_inode():
            return self._db
        self._drop()
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(
            self._path, _BUSY_TIMEOUT, isolation_level=None, check_same_thread=False
        )
        self._inode = self._current_inode()
        try:
            _prepare(self._db)
        except sqlite3.OperationalError:
            self._drop()
            raise
        return self._db

    def _translated(self, error: sqlite3.DatabaseError) -> StorageError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return BusyIndexError(self._path)
        if code in _UNWRITABLE:
            return UnwritableIndexError(
                _("Cannot use {path}: {error}. Check the free space and the permissions.").format(
                    path=self._path, error=error
                )
            )
        if code not in _DAMAGE and not _DAMAGE_TEXT.search(str(error)):
            return StorageError(
                _(
                    "A query of {path} failed: {error}. If it keeps failing, delete that file."
                ).format(path=self._path, error=error)
            )
        self._drop()
        # Unless another process has replaced the file already.
        if self._inode == self._current_inode():
            for suffix in ("-wal", "-shm", ""):
                with suppress(OSError):
                    Path(f"{self._path}{suffix}").unlink()
        return DamagedIndexError(
            _("{path} was damaged. It is being rebuilt from memory/.").format(path=self._path)
        )


class _MemoryConnection(_IndexConnection):
    """A copy in memory of as much of the file as can be read."""

    def _open(self) -> sqlite3.Connection:
        if self._db is None:
            self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            address = f"{self._path.absolute().as_uri()}?immutable=1"
            with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as file:
                file.backup(self._db)
            _prepare(self._db)
            self._db.execute("UPDATE edition SET token = random()")
        return self._db


def _prepare(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA synchronous = NORMAL")
    db.execute("PRAGMA cache_size = -16000")  # KB: a question reads some hundreds of rows
    db.execute("PRAGMA journal_size_limit = 8000000")
    if db.execute("PRAGMA user_version").fetchone()[0] == FORMAT:
        return
    _use_wal(db)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if (found := db.execute("PRAGMA user_version").fetchone()[0]) == FORMAT:
            return
        if 0 < found < FORMAT:
            for table in _REBUILT:
                db.execute(f"DROP TABLE IF EXISTS {table}")
        elif db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise sqlite3.DatabaseError("the file is of another format")
        statement = ""
        for line in files(__package__).joinpath("schema.sql").read_text("utf-8").splitlines(True):
            if sqlite3.complete_statement(statement := statement + line):
                db.execute(statement)
                statement = ""
        db.execute(f"PRAGMA user_version = {FORMAT}")
    if found:  # the dropped tables' pages may hold secrets that were not masked then
        db.execute("VACUUM")
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)").close()


def _use_wal(db: sqlite3.Connection) -> None:
    """This pragma ignores the busy timeout, so two first starts at once need a retry."""
    for _try in range(100):
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = WAL")
            return
        time.sleep(0.02)


class Index:
    def __init__(self, path: Path, model: str) -> None:
        self.path = path
        self._model = model
        # Separate connections, so that a question never queues behind the indexer.
        self._on_disk = [_IndexConnection(path) for _ in range(3)]
        self.use_disk()

    def use_disk(self) -> None:
        self._reader, self._slow_reader, self._writer = self._on_disk

    def use_memory(self) -> None:
        """For when the file cannot be written. It lasts until `use_disk`."""
        self._reader = self._slow_reader = self._writer = _MemoryConnection(self.path)

    @contextmanager
    def read(self) -> Iterator[IndexReader]:
        with self._reader.use("BEGIN") as db:
            yield IndexReader(db, self._model)

    def add_stems(self, languages: Collection[str]) -> None:
        """Have every file read again, if any of these is new. The old rows answer meanwhile."""
        if not (wanted := set(filter(has_stemmer, languages))):
            return
        with self.read_in_background() as index:
            held = index.languages()
        if not wanted.issubset(held):
            with self._writer.use("BEGIN IMMEDIATE") as db:
                listed = " ".join(sorted(wanted.union(held)))
                db.execute("UPDATE edition SET token = random(), languages = ?", (listed,))
                db.execute("UPDATE files SET modified = 0")

    def replace(
        self,
        path: str,
        stamp: Stamp | None,
        passages: Sequence[Passage],
        still_current: Callable[[], bool],
        timeout: float | None = None,
    ) -> bool:
        """Make these a file's passages, touching only rows that differ. No stamp: it is gone.

        `still_current` is called under the write lock, so that a slow process cannot restore
        text that a faster one has already replaced or erased.
        """
        with self._writer.use("BEGIN IMMEDIATE", timeout or _BUSY_TIMEOUT) as db:
            if not still_current():
                return False
            languages = IndexReader(db, self._model).languages()
            wanted = {_fingerprint(passage, languages): passage for passage in passages}
            held = dict(db.execute("SELECT fingerprint, row FROM passages WHERE path = ?", (path,)))
            stale = [(row,) for mark, row in held.items() if mark not in wanted]
            db.executemany("DELETE FROM passages WHERE row = ?", stale)
            (last,) = db.execute("SELECT ifnull(max(row), 0) FROM passages").fetchone()
            names = f"{PASSAGE_COLUMNS}, {_DERIVED}"
            db.executemany(
                f"INSERT INTO passages ({names}) VALUES ({placeholders(names.split(','))})",
                (_row(mark, p, languages) for mark, p in wanted.items() if mark not in held),
            )
            db.execute(
                "INSERT INTO keywords (rowid, terms) SELECT row, terms FROM passages WHERE row > ?",
                (last,),
            )
            if stamp is None:
                db.execute("DELETE FROM files WHERE path = ?", (path,))
            else:
                db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (path, *stamp))
        return True

    @contextmanager
    def read_in_background(self) -> Iterator[IndexReader]:
        """For slow reads, on a connection of their own so that they never delay a query."""
        with self._slow_reader.use("BEGIN") as db:
            yield IndexReader(db, self._model)

    def store(self, embedded: Iterable[Embedded]) -> None:
        """Skips texts whose passage was deleted meanwhile, since `forget` may have erased them."""
        with self._writer.use("BEGIN IMMEDIATE") as db:
            for made in embedded:
                if made.packed:
                    db.execute(
                        "INSERT OR IGNORE INTO vectors (model, digest, vector, words) SELECT ?1,"
                        " ?2, ?3, ?4 WHERE EXISTS (SELECT 1 FROM passages WHERE digest = ?2)",
                        (self._model, made.digest, made.packed.vector, made.packed.words),
                    )
                if made.statements is not None:
                    db.execute(
                        "INSERT OR IGNORE INTO statements (number, records)"
                        " SELECT number, ? FROM vectors WHERE model = ? AND digest = ?",
                        (made.statements, self._model, made.digest),
                    )

    def scrub(self) -> None:
        """Leave no byte of any removed passage in the file, its keywords or its log."""
        with self._writer.use("BEGIN IMMEDIATE") as db:
            db.execute(
                "DELETE FROM vectors WHERE model != ?"
                " OR digest NOT IN (SELECT digest FROM passages)",
                (self._model,),
            )
            db.execute("DELETE FROM statements WHERE number NOT IN (SELECT number FROM vectors)")
            db.execute("INSERT INTO keywords (keywords) VALUES ('rebuild')")
        with self._writer.use() as db:
            db.execute("VACUUM")
            with closing(db.execute("PRAGMA wal_checkpoint(TRUNCATE)")) as outcome:
                if outcome.fetchone()[0]:
                    raise StorageError(
                        _(
                            "Another program is holding {path} open, so erased text may remain "
                            "in its log. Close that program and forget again."
                        ).format(path=self.path)
                    )

    def close(self) -> None:
        for connection in {*self._on_disk, self._reader}:
            connection.close()


def _fingerprint(passage: Passage, languages: list[str]) -> int:
    return int.from_bytes(digest(repr((*row_values(passage), *languages)))[:8], signed=True)


def _row(fingerprint: int, passage: Passage, languages: list[str]) -> tuple[object, ...]:
    text = f"{passage.heading}\n{passage.text}" if passage.heading else passage.text
    found = cached_terms(text)
    others = [*terms(passage.situations), *variants.parts_of_all(found)]
    others += [stem for stems in other_stems(text, languages).values() for stem in stems]
    searched = dict.fromkeys([*found, *others]) if others else found
    period = refers_to(passage)
    return (
        *row_values(passage),
        *(fingerprint, traits(passage).value, len(passage.text), len(found)),
        *((period.start.toordinal(), period.end.toordinal()) if period else (0, 0)),
        *(passage.digest, " ".join(searched)),
    )
