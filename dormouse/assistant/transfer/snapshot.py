"""The files of an export, as of one moment, without holding the lock while they are read."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from dormouse.assistant.home import Home
from dormouse.errors import StorageError
from dormouse.importers import ExportedFile
from dormouse.memory import METADATA, LockTimeoutError, Register, is_day
from dormouse.memory.tree import LARGEST_NOTE
from dormouse.memory.walk import DEEPEST, UNUSABLE_NAME, is_markdown
from dormouse.state import State

REPORTS = "data/dream-runs"
LEFT_OUT = "left-out.json"
EXPORTED = "exported"
"""The register of the ids of this home's exports."""

# These belong to one running installation, and would mislead another.
_LOCAL_TABLES = (
    *("vars", "notices", "unwritten", "spend", "dream_plans"),
    *("inbox", "buttons", "sent_messages", "incognito", "forgotten", "checked_files"),
)
_CHUNK = 2**20
_ALL_ATTACHMENTS = 8 * 2**30  # half of what an import unpacks


class Snapshot:
    """Notes, metadata and tables must agree, so they are copied to `spool` and then checked under
    the lock. Journal days only grow and attachments stand alone, so those are read afterwards.
    """

    def __init__(self, home: Home, spool: IO[bytes], *, private: bool, largest: int) -> None:
        self.id = secrets.token_hex(6)
        self.left_out: dict[str, str] = {}
        """Each file that the export lacks, with the reason."""
        self._home, self._spool = home, spool
        self._private, self._largest = private, largest
        self._spooled: dict[str, tuple[object, int, int]] = {}
        self._streamed: dict[str, tuple[Path, int]] = {}
        self._copy_changed()
        with ExitStack() as stack:
            try:
                stack.enter_context(home.memory.tree.lock())
            except StorageError as error:
                # On a disk that cannot be written there is no lock, and no writer either.
                if isinstance(error, LockTimeoutError) or home.memory.tree.why_missing():
                    raise
            # Before the last copy, so that a home restored from this export knows it too.
            with suppress(StorageError):
                Register(home.memory.tree, EXPORTED).add([self.id])
            self._copy_changed()
            self._copy_tables()

    def files(self) -> Iterator[ExportedFile]:
        for name, (_, start, size) in self._spooled.items():
            self._spool.seek(start)
            yield ExportedFile(name, size, _chunks(self._spool, size))
        for name, (path, size) in self._streamed.items():
            yield ExportedFile(name, size, self._read(name, path))
        if self.left_out:
            listing = json.dumps(self.left_out, indent=2).encode()
            yield ExportedFile(LEFT_OUT, len(listing), [listing])

    def _copy_changed(self) -> None:
        earlier, self._spooled, self._streamed = self._spooled, {}, {}
        self.left_out.clear()
        room = _ALL_ATTACHMENTS
        for name, path, status in self._listing():
            stamp, size = (status.st_mtime_ns, status.st_ctime_ns, status.st_ino), status.st_size
            text = is_markdown(name) or f"/{METADATA}/" in name
            if size > self._largest or (size > room and not text):
                self.left_out[name] = f"too large, at {size >> 20:,} MB; copy it yourself"
            elif not text or size > LARGEST_NOTE or is_day(name.removeprefix("memory/")):
                self._streamed[name], room = (path, size), room - size * (not text)
            elif name in earlier and earlier[name][0] == stamp:
                self._spooled[name] = earlier[name]
            else:
                self._add(name, stamp, self._read(name, path))

    def _copy_tables(self) -> None:
        with self._home.state.transaction(durable=False) as db:
            for table in exported_tables(self._home.state):
                rows = db.execute(f'SELECT * FROM "{table}"')
                lines = (f"{json.dumps(dict(row), ensure_ascii=False)}\n" for row in rows)
                self._add(f"state/{table}.jsonl", None, map(str.encode, lines))

    def _add(self, name: str, stamp: object, chunks: Iterable[bytes]) -> None:
        start = self._spool.seek(0, os.SEEK_END)
        self._spooled[name] = (stamp, start, sum(map(self._spool.write, chunks)))

    def _read(self, name: str, path: Path) -> Iterator[bytes]:
        try:
            with path.open("rb") as stream:
                yield from _chunks(stream, self._largest)
        except OSError as error:
            self.left_out[name] = f"cannot be read ({error.strerror})"

    def _listing(self) -> Iterator[tuple[str, Path, os.stat_result]]:
        folders = ["memory", f"memory/{METADATA}", REPORTS, *["memory/.private"] * self._private]
        for name in folders:
            yield from self._walk(name, self._home.settings.home / name)

    def _walk(self, prefix: str, folder: Path) -> Iterator[tuple[str, Path, os.stat_result]]:
        """Every file, attachments included, except hidden ones."""
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self.left_out[prefix] = f"cannot be read ({error.strerror})"
            return
        for entry in (entry for entry in entries if not entry.name.startswith(".")):
            name = f"{prefix}/{entry.name}"
            if UNUSABLE_NAME.search(name):
                self.left_out[ascii(name)] = "has a name that an archive cannot hold; rename it"
            elif entry.is_symlink():
                self.left_out[name] = "a symlink, which is not followed; copy it yourself"
            elif name.count("/") > DEEPEST:
                self.left_out[name] = f"over {DEEPEST} folders deep; move it up"
            elif entry.is_dir():
                yield from self._walk(name, Path(entry.path))
            elif entry.is_file():
                with suppress(FileNotFoundError):
                    yield name, Path(entry.path), entry.stat()


def exported_tables(state: State) -> list[str]:
    """In creation order, so that each table comes before those that refer to it."""
    rows = state.rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    return [
        name for (name,) in rows if name not in _LOCAL_TABLES and not name.startswith("sqlite_")
    ]


def _chunks(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    while limit and (chunk := stream.read(min(limit, _CHUNK))):
        limit -= len(chunk)
        yield chunk
