"""Daily backups: making them, keeping the newest, and erasing from them what is forgotten."""

import json
import re
import secrets
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path

from filelock import FileLock, Timeout

from dormouse.archive.exports import (
    ALL_ATTACHMENTS,
    EXPORTED,
    MANIFEST,
    PRIVATE,
    ZIP_FAULTS,
    ExportedFile,
    chunks_of,
    replacing,
    write_export,
    write_zip,
)
from dormouse.archive.redaction import Redacted, Redactor, in_order_of_sources
from dormouse.errors import DormouseError, storage_error
from dormouse.lang.encoding import digest
from dormouse.lang.translation import _
from dormouse.memory import MemoryStore, Phrases, Register
from dormouse.memory.erasing.forgotten import entries_for, is_untraceable
from dormouse.memory.files.register import ids_in
from dormouse.memory.files.walk import is_markdown
from dormouse.settings import Settings

_NAME = re.compile(r"dormouse-backup-(?P<time>\d{8}T\d{6}Z)(?:-(?P<home>[0-9a-f]{6}))?\.zip")
_FORGOTTEN = "memory/.dormouse/forgotten"
_EVERY = timedelta(hours=24)
_RETRY_AFTER = timedelta(hours=1)
_ROOM_IN_HOME = 2**30  # bytes for all but the newest, where they share a disk with memory/
_ATTACHMENTS_IN_HOME = 256 * 2**20
_FAILED_AT, _MEMORY_SIZE = "backup.failed", "backup.size"
_WARNINGS_TOLD = 10
_WAIT_SECONDS = 20  # so that closing a home lets a backup in another thread finish
_UNREADABLE = (*ZIP_FAULTS, KeyError, ValueError)


@dataclass(frozen=True)
class Backup:
    path: Path
    time: datetime


class Backups:
    def __init__(
        self, memory: MemoryStore, settings: Settings, now: Callable[[], datetime]
    ) -> None:
        self._memory, self._state, self._settings, self._now = memory, memory.state, settings, now
        self._default = settings.home / "backups"
        self.folder = (settings.backup_folder or self._default).expanduser().absolute()
        self._lock = FileLock(settings.data_dir / "backup.lock")

    def all(self) -> list[Backup]:
        """This home's, newest first. One that a wrong clock dated in the future counts as old."""
        now, found = self._now(), []
        for folder in {self._default, self.folder}:
            with suppress(OSError):
                for path in folder.iterdir():
                    if (name := _NAME.fullmatch(path.name)) and self._is_own(path, name["home"]):
                        time = datetime.fromisoformat(name["time"]).astimezone(now.tzinfo)
                        found.append(Backup(path, time))
        return sorted(found, key=lambda backup: (backup.time <= now, backup.time), reverse=True)

    def make_if_due(self) -> Backup | None:
        """Cheap if none is due. A failure is a notice, never an error."""
        state, now = self._state, self._now()
        try:
            if not self._is_due():
                return None
            with self._lock.acquire(timeout=_WAIT_SECONDS):
                return self._make() if self._is_due() else None
        except Timeout:  # another process is still making it
            return None
        except (DormouseError, OSError) as error:
            cause = storage_error(self.folder, error) if isinstance(error, OSError) else error
            state.set_value(_FAILED_AT, now.isoformat(), durable=False)
            told = _("The backup failed, and I will keep trying. {cause}")
            state.notices.post("backup", told.format(cause=cause))
            return None

    def erase_forgotten(self) -> list[str]:
        """Rewrite each backup that is older than a forget. Returns those that it cannot reach."""
        redactor, unreached = cache(Redactor), []
        if self.folder != self._default and not self.folder.is_dir():
            unreached.append(
                _("any backups in {folder}, until it is connected again").format(folder=self.folder)
            )
        with self._lock:
            for folder, home in ((self._default, ""), (self.folder, self._tag())):
                for half_written in folder.glob(f".dormouse-*{home}.zip.part"):
                    half_written.unlink()
            for backup in self.all():
                try:
                    self._redact(backup.path, redactor)
                except (DormouseError, OSError) as error:
                    told = _("{path}, until the next backup ({error})")
                    unreached.append(told.format(path=backup.path, error=error))
        return unreached

    def files_showing(self, phrases: Phrases) -> Iterator[str]:
        """The files, in any backup, from which a forget of these phrases would take something."""
        redactor = Redactor(frozenset(entries_for(phrases)))
        for backup in self.all():
            with suppress(*_UNREADABLE, OSError), zipfile.ZipFile(backup.path) as archive:
                for name in in_order_of_sources(archive.namelist()):
                    if PRIVATE not in name.split("/") and self._change(archive, name, redactor):
                        yield name

    def _is_due(self) -> bool:
        """After a day, or once memory has doubled, as it does when a home is new or imported to."""
        now, failed = self._now(), self._state.value(_FAILED_AT)
        if failed and abs(now - datetime.fromisoformat(failed)) < _RETRY_AFTER:
            return False
        if self._memory.tree.read_only or self._memory.tree.why_missing():
            return False
        times = (backup.time for backup in self.all() if backup.path.parent == self.folder)
        if not any(abs(now - time) < _EVERY for time in times):
            return True
        size = self._state.value(_MEMORY_SIZE)
        return size is not None and self._memory_size() > 2 * int(size)

    def _make(self) -> Backup:
        state, now, size = self._state, self._now(), self._memory_size()
        # Not its parents: when a drive is not mounted, a backup must not land on the disk below.
        self.folder.mkdir(0o700, exist_ok=True)
        name = f"dormouse-backup-{now.astimezone(UTC):%Y%m%dT%H%M%SZ}-{self._tag()}.zip"
        path = self.folder / name
        room = _ATTACHMENTS_IN_HOME if self.folder == self._default else ALL_ATTACHMENTS
        made = write_export(self._memory, self._settings, now, path, private=True, room=room)
        older, taken = [backup.path for backup in self.all() if backup.path != path], 0
        for number, other in enumerate(older, 2):
            taken += other.stat().st_size if other.parent == self._default else 0
            if number > self._settings.backups_kept or taken > _ROOM_IN_HOME:
                other.unlink()
        self.erase_forgotten()  # for a forget that found the folder disconnected
        state.set_value(_MEMORY_SIZE, str(size), durable=False)
        state.set_value(_FAILED_AT, None, durable=False)
        state.notices.clear("backup")
        if listed := "\n".join(made.warnings[:_WARNINGS_TOLD]):
            state.notices.post("backup gaps", _("The backup was made, but note:") + f"\n{listed}")
        else:
            state.notices.clear("backup gaps")
        return Backup(path, now)

    def _redact(self, path: Path, redactor: Callable[[frozenset[str]], Redactor]) -> None:
        forgotten = self._memory.forgotten.ids()
        try:
            with zipfile.ZipFile(path) as archive:
                known = archive.read(_FORGOTTEN) if _FORGOTTEN in archive.namelist() else b""
            since = forgotten - ids_in(known)
            if since and not is_untraceable(since):
                with replacing(path) as scratch, zipfile.ZipFile(path) as archive:
                    record = "".join(f"{id}\n" for id in sorted(forgotten)).encode()
                    files = self._redacted_files(archive, redactor(since), record)
                    write_zip(scratch, json.loads(archive.read(MANIFEST)), files)
        except _UNREADABLE:
            if forgotten:  # it cannot be restored, but the words may still be read in it
                path.unlink()

    def _redacted_files(
        self, archive: zipfile.ZipFile, redactor: Redactor, forgotten: bytes
    ) -> Iterator[ExportedFile]:
        for name in in_order_of_sources(archive.namelist()):
            if name in (MANIFEST, _FORGOTTEN):
                continue
            if not (kept := self._change(archive, name, redactor)):
                size = archive.getinfo(name).file_size
                with archive.open(name) as stream:
                    yield ExportedFile(name, size, chunks_of(stream, size))
            elif kept[1] is not None:
                yield ExportedFile(kept[0], len(kept[1]), [kept[1]])
        yield ExportedFile(_FORGOTTEN, len(forgotten), [forgotten])

    def _change(self, archive: zipfile.ZipFile, name: str, redactor: Redactor) -> Redacted | None:
        path, read = name.removeprefix("memory/"), partial(archive.read, name)
        with suppress(DormouseError):
            # A note that is the same in memory/ has been examined there.
            if is_markdown(path) and self._memory.tree.read_bytes(path) == read():
                return None
        try:
            return redactor.without_forgotten(name, read)
        except (*_UNREADABLE, TypeError):  # it costs only itself
            return name, None

    def _is_own(self, path: Path, tag: str | None) -> bool:
        if path.parent == self._default:
            return True
        if tag:
            return tag == self._tag()
        # Earlier versions did not put the home into the name.
        with suppress(*_UNREADABLE), zipfile.ZipFile(path) as archive:
            return json.loads(archive.read(MANIFEST))["id"] in Register(self._memory.tree, EXPORTED)
        return False

    def _tag(self) -> str:
        """Tells this home from others that use the same folder, also from a copy of itself."""
        file = self._settings.home / ".id"
        if not file.exists():
            file.write_text(secrets.token_hex(6))
        return digest(file.read_text(), self._settings.home.resolve(), length=6)

    def _memory_size(self) -> int:
        return sum(size for _, size, _ in self._memory.tree.all_files().values())
