"""Exports, from which `import` restores a home, and daily backups."""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dormouse.assistant.home import Home
from dormouse.errors import DormouseError, RefusedError, storage_error
from dormouse.importers import write_json, write_zip
from dormouse.state import State

PERSONAL_SETTINGS = ("owner_name", "timezone", "languages")
REPORTS = "data/dream-runs"

# These belong to one running installation, and would mislead another.
_LOCAL_TABLES = (
    *("vars", "notices", "unwritten", "spend", "dream_plans"),
    *("inbox", "buttons", "sent_messages"),
)
_BACKUP = re.compile(r"dormouse-backup-(\d{8}T\d{6}Z)\.zip")
_BACKUP_EVERY = timedelta(hours=24)
_RETRY_AFTER = timedelta(hours=1)
_FAILED_AT = "backup.failed"
_SHORTEST_KEY = 12


@dataclass(frozen=True)
class Exported:
    path: Path
    files: int
    bytes: int


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime


def export(home: Home, destination: Path, *, private: bool = False) -> Exported:
    """Write a zip, or JSON if the name ends in .json. In a folder, the name is chosen here."""
    path = destination.expanduser().absolute()
    if path.is_dir():
        path /= f"dormouse-{home.now():%Y-%m-%d-%H%M%S}.zip"
    if path.exists():
        raise RefusedError(f"{path} exists, and I overwrite nothing. Choose another name.")
    if path.resolve().is_relative_to(home.settings.memory_dir.resolve()):
        raise RefusedError(f"{path} is inside the memory that it would hold. Choose another place.")
    manifest = {
        "id": secrets.token_hex(6),
        "exported": home.now().isoformat(timespec="seconds"),
        "settings": home.settings.model_dump(mode="json", include=set(PERSONAL_SETTINGS)),
    }
    write = write_json if path.suffix.lower() == ".json" else write_zip
    names: list[str] = []

    def files() -> Iterator[tuple[str, bytes]]:
        for name, data in _contents(home, private):
            names.append(name)
            yield name, _without_keys(data, home.settings.secrets)

    try:
        with tempfile.TemporaryDirectory(prefix=".dormouse-", dir=path.parent) as folder:
            scratch = Path(folder, path.name)
            scratch.touch(0o600)
            with scratch.open("wb") as stream:
                # Every writer of memory takes this lock, so the snapshot is consistent.
                with home.memory.tree.lock():
                    write(stream, manifest, files())
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(path)
    except OSError as error:
        outside = Path(error.filename or path).is_relative_to(path.parent)
        raise storage_error(path if outside else error.filename, error) from error
    return Exported(path, len(names), path.stat().st_size)


def exported_tables(state: State) -> list[str]:
    """In creation order, so that each table comes before those that refer to it."""
    rows = state.rows("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
    return [
        name for (name,) in rows if name not in _LOCAL_TABLES and not name.startswith("sqlite_")
    ]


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


def _contents(home: Home, private: bool) -> Iterator[tuple[str, bytes]]:
    with home.state.transaction() as db:
        tables = {
            table: [dict(row) for row in db.execute(f'SELECT * FROM "{table}"')]
            for table in exported_tables(home.state)
        }
    for table, rows in tables.items():
        lines = "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows)
        yield f"state/{table}.jsonl", lines.encode()
    memory = home.settings.memory_dir
    folders = [memory, memory / ".dormouse", home.settings.home / REPORTS]
    for folder in [*folders, *([memory / ".private"] if private else [])]:
        for file in _files(folder):
            name = file.relative_to(home.settings.home).as_posix()
            yield os.fsencode(name).decode(errors="replace"), file.read_bytes()


def _files(folder: Path) -> Iterator[Path]:
    """Every file, attachments included, except hidden ones and symlinks."""
    for path in sorted(folder.iterdir()) if folder.is_dir() else ():
        if path.name.startswith(".") or path.is_symlink():
            continue
        if path.is_dir():
            yield from _files(path)
        elif path.is_file():
            yield path


def _without_keys(data: bytes, keys: list[str]) -> bytes:
    """The owner may have pasted one of this home's keys into the chat."""
    for key in (key.encode() for key in keys if len(key) >= _SHORTEST_KEY):
        data = data.replace(key, b"x" * len(key))
    return data
