"""The files of an export, as of one moment, without holding the lock while they are read."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, NamedTuple

from dormouse.errors import StorageError
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, Register
from dormouse.memory.files.lock import LockTimeoutError
from dormouse.memory.files.tree import LARGEST_NOTE, METADATA, TRASH
from dormouse.memory.files.walk import DEEPEST, UNUSABLE_NAME, is_day, is_markdown
from dormouse.state.stores import EXPORTED_TABLES, FILES, OnExport

LEFT_OUT = "left-out.json"
PRIVATE = ".private"
EXPORTED = "exported"
"""The register of the ids of this home's exports."""

_CHUNK = 2**20
_OF_OTHER_PROGRAMS = (".git", ".obsidian", ".stfolder", *TRASH)


class ExportedFile(NamedTuple):
    path: str
    size: int
    chunks: Iterable[bytes]


class Snapshot:
    """Notes, metadata and tables must agree, so they are copied to `spool` and then checked under
    the lock. Journal days only grow and attachments stand alone, so those are read afterwards.
    """

    def __init__(
        self,
        memory: MemoryStore,
        home: Path,
        spool: IO[bytes],
        private: bool,
        largest: int,
        room: int,
    ) -> None:
        self.id = secrets.token_hex(6)
        self.left_out: dict[str, str] = {}
        """Each file that the export lacks, with the reason."""
        self._state, self._home, self._spool = memory.state, home, spool
        self._private, self._largest, self._room = private, largest, room
        self._spooled: dict[str, tuple[object, int, int]] = {}
        self._streamed: dict[str, tuple[Path, int]] = {}
        self._copy_changed()
        with ExitStack() as stack:
            try:
                stack.enter_context(memory.tree.lock())
            except StorageError as error:
                # On a disk that cannot be written there is no lock, and no writer either.
                if isinstance(error, LockTimeoutError) or memory.tree.why_missing():
                    raise
            # Before the last copy, so that a home restored from this export knows it too.
            with suppress(StorageError):
                Register(memory.tree, EXPORTED).add([self.id])
            self._copy_changed()
            self._copy_tables()

    def files(self) -> Iterator[ExportedFile]:
        for name, (_stamp, start, size) in self._spooled.items():
            self._spool.seek(start)
            yield ExportedFile(name, size, chunks_of(self._spool, size))
        for name, (path, size) in self._streamed.items():
            yield ExportedFile(name, size, self._read(name, path))
        if self.left_out:
            listing = json.dumps(self.left_out, indent=2).encode()
            yield ExportedFile(LEFT_OUT, len(listing), [listing])

    def _copy_changed(self) -> None:
        earlier, self._spooled, self._streamed = self._spooled, {}, {}
        self.left_out.clear()
        room = self._room
        for name, path, status in self._listing():
            stamp, size = (status.st_mtime_ns, status.st_ctime_ns, status.st_ino), status.st_size
            text = is_markdown(name) or f"/{METADATA}/" in name
            if size > self._largest or (size > room and not text):
                self.left_out[name] = _("no room for its {n} MB; copy it yourself").format(
                    n=spoken_number(size >> 20)
                )
            elif not text or size > LARGEST_NOTE or is_day(name.removeprefix("memory/")):
                self._streamed[name], room = (path, size), room if text else room - size
            elif name in earlier and earlier[name][0] == stamp:
                self._spooled[name] = earlier[name]
            else:
                self._add(name, stamp, self._read(name, path))

    def _copy_tables(self) -> None:
        with self._state.transaction(durable=False) as db:
            for name, table in EXPORTED_TABLES.items():
                rows = db.execute(f"SELECT * FROM {table.name}")
                lines = (f"{json.dumps(dict(row), ensure_ascii=False)}\n" for row in rows)
                self._add(name, None, map(str.encode, lines))

    def _add(self, name: str, stamp: object, chunks: Iterable[bytes]) -> None:
        start = self._spool.seek(0, os.SEEK_END)
        self._spooled[name] = (stamp, start, sum(map(self._spool.write, chunks)))

    def _read(self, name: str, path: Path) -> Iterator[bytes]:
        try:
            with path.open("rb") as stream:
                yield from chunks_of(stream, self._largest)
        except OSError as error:
            self.left_out[name] = _("cannot be read ({error})").format(error=error.strerror)

    def _listing(self) -> Iterator[tuple[str, Path, os.stat_result]]:
        for store in FILES:
            if store.export is OnExport.MERGED:
                yield from self._walk(store.path, self._home / store.path)

    def _walk(self, name: str, path: Path) -> Iterator[tuple[str, Path, os.stat_result]]:
        """The file, or every file of the folder, attachments included."""
        try:
            if not path.is_dir():
                status = path.stat()
                if path.is_file():
                    yield name, path, status
                return
            entries = sorted(path.iterdir())
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self.left_out[name] = _("cannot be read ({error})").format(error=error.strerror)
            return
        for entry in entries:
            inner = f"{name}/{entry.name}"
            if UNUSABLE_NAME.search(inner):
                self.left_out[ascii(inner)] = _("has a name that an archive cannot hold; rename it")
            elif entry.name == PRIVATE and not self._private:
                self.left_out[inner] = _("private; `dormouse export --private` includes it")
            elif entry.name.startswith(".") and entry.name != PRIVATE:
                holds_notes = is_markdown(inner) or any(entry.glob("**/*.md"))
                if holds_notes and entry.name not in _OF_OTHER_PROGRAMS:
                    self.left_out[inner] = _("hidden; move it into memory/.private")
            elif entry.is_symlink():
                self.left_out[inner] = _("a symlink, which is not followed; copy it yourself")
            elif inner.count("/") > DEEPEST:
                self.left_out[inner] = _("over {n} folders deep; move it up").format(n=DEEPEST)
            else:
                yield from self._walk(inner, entry)


def chunks_of(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    while limit and (chunk := stream.read(min(limit, _CHUNK))):
        limit -= len(chunk)
        yield chunk
