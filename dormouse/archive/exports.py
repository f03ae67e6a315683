"""An export: a manifest and a home's files, as a zip or as one JSON document."""

import base64
import json
import os
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from dormouse.archive.snapshot import ExportedFile, Snapshot
from dormouse.errors import RefusedError, StorageError, storage_error
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore
from dormouse.settings import Settings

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


@dataclass(frozen=True)
class Exported:
    path: Path
    files: int
    bytes: int
    warnings: tuple[str, ...]
    """A line for each file that was left out, or is damaged."""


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
        raise RefusedError(
            _("{path} is inside the memory that it would hold. Choose another place.").format(
                path=path
            )
        )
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
