"""Exports, from which `import` restores a home, and daily backups."""

import os
import re
import shutil
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dormouse.assistant.home import Home
from dormouse.assistant.transfer.snapshot import Snapshot
from dormouse.errors import (
    DormouseError,
    RefusedError,
    StorageError,
    UnreadableError,
    storage_error,
)
from dormouse.importers import ExportedFile, open_export, open_source, write_json, write_zip

PERSONAL_SETTINGS = ("owner_name", "timezone", "languages")

_LARGEST_IN_ZIP = 512 * 2**20
_LARGEST_IN_JSON = 32 * 2**20  # as base64 it must fit the JSON reader's limit for one record
_SCRATCH = ".dormouse-export-"
_BACKUP = re.compile(r"dormouse-backup-(\d{8}T\d{6}Z)\.zip")
_BACKUP_EVERY = timedelta(hours=24)
_RETRY_AFTER = timedelta(hours=1)
_FAILED_AT = "backup.failed"
_SHORTEST_KEY = 12
_WARNINGS_TOLD = 10


@dataclass(frozen=True)
class Exported:
    path: Path
    files: int
    bytes: int
    warnings: tuple[str, ...]
    """A line for each file that was left out, or is damaged."""


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime


def export(home: Home, destination: Path, *, private: bool = False) -> Exported:
    """Write a zip, or JSON if the name ends in .json. In a folder, the name is chosen here.

    The file appears under its name only once it has been read back whole.
    """
    path = destination.expanduser().absolute()
    if path.is_dir():
        path /= f"dormouse-{home.now():%Y-%m-%d-%H%M%S}.zip"
    if path.exists():
        raise RefusedError(f"{path} exists, and I overwrite nothing. Choose another name.")
    if path.resolve().is_relative_to(home.settings.memory_dir.resolve()):
        raise RefusedError(f"{path} is inside the memory that it would hold. Choose another place.")
    try:
        with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=path.parent) as folder:
            scratch = Path(folder, path.name)
            forgotten = None
            # A forget that ran meanwhile may have erased what is in it already.
            while forgotten != (forgotten := home.memory.forgotten.ids()):
                written, left_out = _write(home, scratch, private)
            _verify(scratch, written)
            scratch.replace(path)
    except OSError as error:
        raise storage_error(path, error) from error
    return Exported(path, written.total(), path.stat().st_size, _warnings(home, left_out))


def last_backup(home: Home) -> Backup | None:
    return next(reversed(_backups(home)), None)


def back_up_if_due(home: Home) -> Exported | None:
    """Once a day, if a folder is named. Cheap otherwise, and a failure is a notice."""
    folder, now = home.settings.backup_folder, home.now().astimezone(UTC)
    if folder is None:
        return None
    failed = home.state.value(_FAILED_AT)
    if failed and abs(now - datetime.fromisoformat(failed)) < _RETRY_AFTER:
        return None
    if any(abs(now - backup.time) < _BACKUP_EVERY for backup in _backups(home)):
        return None
    try:
        # Not its parents: when a drive is not mounted, a backup must not land on the disk below.
        folder.expanduser().mkdir(0o700, exist_ok=True)
        for abandoned in folder.expanduser().glob(f"{_SCRATCH}*"):
            if abs(now.timestamp() - abandoned.stat().st_mtime) > _RETRY_AFTER.total_seconds():
                shutil.rmtree(abandoned, ignore_errors=True)
        exported = export(home, folder / f"dormouse-backup-{now:%Y%m%dT%H%M%SZ}.zip")
        older = [backup for backup in _backups(home) if backup.path.name != exported.path.name]
        for backup in older[: max(0, len(older) + 1 - home.settings.backups_kept)]:
            backup.path.unlink(missing_ok=True)
    except (DormouseError, OSError) as error:
        cause = storage_error(folder, error) if isinstance(error, OSError) else error
        home.state.set_value(_FAILED_AT, now.isoformat())
        home.state.notices.post("backup", f"The backup failed, and I will keep trying. {cause}")
        return None
    home.state.set_value(_FAILED_AT, None)
    home.state.notices.clear("backup")
    if exported.warnings:
        listed = "\n".join(exported.warnings[:_WARNINGS_TOLD])
        home.state.notices.post("backup gaps", f"The backup was made, but note:\n{listed}")
    else:
        home.state.notices.clear("backup gaps")
    return exported


def _backups(home: Home) -> list[Backup]:
    """Oldest first. Only files named as ours count, so rotation deletes no other."""
    folder = home.settings.backup_folder
    try:
        paths = sorted(folder.expanduser().iterdir()) if folder else []
    except OSError:
        return []
    named = ((path, _BACKUP.fullmatch(path.name)) for path in paths)
    zone = home.now().tzinfo
    return [Backup(p, datetime.fromisoformat(m[1]).astimezone(zone)) for p, m in named if m]


def _write(home: Home, path: Path, private: bool) -> tuple[Counter[int], dict[str, str]]:
    """Returns the checksums of the files written, and the files left out."""
    as_json = path.suffix.lower() == ".json"
    manifest = {
        "exported": home.now().isoformat(timespec="seconds"),
        "settings": home.settings.model_dump(mode="json", include=set(PERSONAL_SETTINGS)),
    }
    keys = [key.encode() for key in home.settings.secrets if len(key) >= _SHORTEST_KEY]
    written = Counter[int]()

    def counted(chunks: Iterable[bytes]) -> Iterator[bytes]:
        checksum = 0
        for chunk in _without_keys(chunks, keys):
            checksum = zlib.crc32(chunk, checksum)
            yield chunk
        written[checksum] += 1

    path.touch(0o600)
    with path.open("wb") as stream, tempfile.TemporaryFile(dir=path.parent) as spool:
        largest = _LARGEST_IN_JSON if as_json else _LARGEST_IN_ZIP
        snapshot = Snapshot(home, spool, private=private, largest=largest)
        files = (ExportedFile(f.path, f.size, counted(f.chunks)) for f in snapshot.files())
        (write_json if as_json else write_zip)(stream, {"id": snapshot.id, **manifest}, files)
        stream.flush()
        os.fsync(stream.fileno())
    return written, snapshot.left_out


def _verify(path: Path, written: Counter[int]) -> None:
    """Read it with the code that a restore will use."""
    unread = written.copy()
    try:
        with open_source(path) as source, open_export(source) as export:
            for file in export.files:
                checksum = 0
                with file.open() as stream:
                    while chunk := stream.read(2**20):
                        checksum = zlib.crc32(chunk, checksum)
                unread[checksum] -= 1
    except (UnreadableError, UnicodeError) as error:
        raise StorageError(
            f"The export could not be read back, so I deleted it. {error}"
        ) from error
    if +unread:
        raise StorageError(
            "The export read back differently from what was written, so I deleted it. Check the "
            "disk, or choose another."
        )


def _warnings(home: Home, left_out: dict[str, str]) -> tuple[str, ...]:
    memory = home.memory
    memory.notes.problems()
    unreadable = (
        problem
        for path, problem in memory.tree.problems.items()
        if f"memory/{path.rstrip('/')}" not in left_out and not memory.tree.is_linked(path)
    )
    lacking = (f"Left out {name}: {reason}." for name, reason in left_out.items())
    return (*lacking, *memory.journal.problems(), *unreadable)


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
