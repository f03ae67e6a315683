"""An export: a manifest and a home's files as of one moment, as a zip or one JSON document."""

import base64
import json
import os
import secrets
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from dormouse.errors import RefusedError, StorageError, storage_error
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, Register
from dormouse.memory.files.lock import LockTimeoutError
from dormouse.memory.files.tree import LARGEST_NOTE, METADATA, TRASH
from dormouse.memory.files.walk import DEEPEST, UNUSABLE_NAME, is_day, is_markdown
from dormouse.settings import Settings
from dormouse.state.stores import EXPORTED_TABLES, FILES, OnExport

MANIFEST = "dormouse.json"
VERSION_KEY, VERSION = "dormouse_export", 2
PERSONAL_SETTINGS = ("owner_name", "timezone", "languages")
ALL_ATTACHMENTS = 8 * 2**30  # half of what an import unpacks
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError)

_LARGEST_IN_ZIP = 512 * 2**20
_LARGEST_IN_JSON = 32 * 2**20  # as base64 it must fit the JSON reader's limit for one record
_LARGEST_DEFLATED = 32 * 2**20  # larger files are media, which do not compress
_ABANDONED_SECONDS = 3600
_SHORTEST_KEY = 12

LEFT_OUT = "left-out.json"
PRIVATE = ".private"
EXPORTED = "exported"
"""The register of the ids of this home's exports."""

_CHUNK = 2**20
_OF_OTHER_PROGRAMS = (".git", ".obsidian", ".stfolder", *TRASH)


@dataclass(frozen=True)
class Exported:
    path: Path
    files: int
    bytes: int
    warnings: tuple[str, ...]
    """A line for each file that was left out, or is damaged."""


class ExportedFile(NamedTuple):
    path: str
    size: int
    chunks: Iterable[bytes]


def export(
    memory: MemoryStore, settings: Settings, now: datetime, path: Path, *, private: bool = False
) -> Exported:
    """Write a zip, or JSON if the name ends in .json. In a folder, the name is chosen here."""
    path = path.expanduser().absolute()
    if path.is_dir():
        path /= f"dormouse-{now:%Y-%m-%d-%H%M%S}.zip"
    if path.exists():
        raise RefusedError(
            _("{path} exists, and I overwrite nothing. Choose another name.").format(path=path)
        )
    made = write_export(memory, settings, now, path, private=private, room=ALL_ATTACHMENTS)
    return replace(made, warnings=(*made.warnings, *memory.problems()))


def write_export(
    memory: MemoryStore, settings: Settings, now: datetime, path: Path, *, private: bool, room: int
) -> Exported:
    """`room` is the most bytes of attachments."""
    if path.resolve().is_relative_to(settings.memory_dir.resolve()):
        problem = _("{path} is inside the memory that it would hold. Choose another place.")
        raise RefusedError(problem.format(path=path))
    as_json = path.suffix.lower() == ".json"
    write, largest = (_write_json, _LARGEST_IN_JSON) if as_json else (write_zip, _LARGEST_IN_ZIP)
    keys = [key.encode() for key in settings.secrets if len(key) >= _SHORTEST_KEY]
    with replacing(path) as scratch:
        forgotten = None
        # A forget that ran meanwhile may have erased what is in it already.
        while forgotten != (forgotten := memory.forgotten.ids()):
            with tempfile.TemporaryFile(dir=path.parent) as spool:
                snapshot = Snapshot(memory, settings.home, spool, private, largest, room)
                manifest = {
                    VERSION_KEY: VERSION,
                    "id": snapshot.id,
                    "exported": now.isoformat(timespec="seconds"),
                    "settings": settings.plain(PERSONAL_SETTINGS),
                }
                files = (f._replace(chunks=_without_keys(f.chunks, keys)) for f in snapshot.files())
                count = write(scratch, manifest, files)
    lacking = (
        _("Left out {name}: {reason}.").format(name=name, reason=reason)
        for name, reason in snapshot.left_out.items()
    )
    return Exported(path, count, path.stat().st_size, tuple(lacking))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the name of `path` only if the body ends well."""
    scratch = path.with_name(f".dormouse-{path.name}.part")
    try:
        for other in path.parent.glob(".dormouse-*.part"):
            with suppress(OSError):
                if time.time() - other.stat().st_mtime > _ABANDONED_SECONDS:
                    other.unlink()
        scratch.touch(0o600)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise storage_error(path, error) from error
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_zip(path: Path, manifest: dict[str, Any], files: Iterable[ExportedFile]) -> int:
    """Returns the number of files, once they are on the disk and have been read back."""
    with path.open("wb") as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
            for name, size, chunks in files:
                large = size > _LARGEST_DEFLATED and not name.endswith((".md", ".jsonl"))
                with archive.open(zipfile.ZipInfo(name) if large else name, "w") as member:
                    member.writelines(chunks)
        stream.flush()
        os.fsync(stream.fileno())
    with suppress(*ZIP_FAULTS, UnicodeError), zipfile.ZipFile(path) as written:
        if written.namelist() == archive.namelist() and written.testzip() is None:
            return len(written.namelist()) - 1
    raise _misread()


def _write_json(path: Path, manifest: dict[str, Any], files: Iterable[ExportedFile]) -> int:
    """As `write_zip`."""
    count, checksum, opening = 0, 0, json.dumps(manifest)[:-1].encode() + b', "files": ['
    with path.open("w+b") as stream:
        stream.write(opening)
        for name, _size, chunks in files:
            data = b"".join(chunks)
            try:
                file = {"path": name, "text": data.decode()}
            except UnicodeDecodeError:
                file = {"path": name, "base64": base64.b64encode(data).decode()}
            record = (b",\n" if count else b"\n") + json.dumps(file, ensure_ascii=False).encode()
            stream.write(record)
            count, checksum = count + 1, zlib.crc32(record, checksum)
        stream.write(closing := b"\n]}\n")
        stream.flush()
        os.fsync(stream.fileno())
        stream.seek(len(opening))
        read_back = 0
        for line in stream:
            read_back = zlib.crc32(line, read_back)
    if read_back != zlib.crc32(closing, checksum):
        raise _misread()
    return count


def _misread() -> StorageError:
    return StorageError(
        _(
            "The export read back differently from what was written, so I deleted it. Check the "
            "disk, or choose another."
        )
    )


def _without_keys(chunks: Iterable[bytes], keys: list[bytes]) -> Iterator[bytes]:
    """The owner may have pasted one of this home's keys into the chat."""
    overlap, held = max(map(len, keys), default=1), b""
    for chunk in chunks:
        data = held + chunk
        for key in keys:
            data = data.replace(key, b"x" * len(key))
        yield data[:-overlap]
        held = data[-overlap:]
    yield held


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
        stores = (store.path for store in FILES if store.export is OnExport.MERGED)
        for name, path, status in chain(*(self._walk(top, self._home / top) for top in stores)):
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
