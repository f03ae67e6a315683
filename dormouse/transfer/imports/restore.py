"""Restoring a Dormouse export.

An empty home gets every file byte for byte. A home in use keeps all that it has, and gains what
it never had; what the owner deleted comes back only if they ask, and what they forgot never.
"""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any

from dormouse.archive.exports import EXPORTED, LEFT_OUT, PERSONAL_SETTINGS, PRIVATE, ZIP_FAULTS
from dormouse.archive.redaction import Redactor, in_order_of_sources
from dormouse.errors import NotFoundError, RefusedError, UnreadableError
from dormouse.home import Home
from dormouse.lang.encoding import decode
from dormouse.lang.translation import N_, _, ngettext
from dormouse.lang.words import fold
from dormouse.memory import Day, Note, Register, changes, layout, read_note
from dormouse.memory.erasing.forgotten import is_untraceable
from dormouse.memory.files.register import ids_in
from dormouse.memory.files.tree import FORMAT_FILE, LARGEST_NOTE, METADATA, format_in, replace_file
from dormouse.memory.files.walk import is_day, is_markdown
from dormouse.memory.formats.message import read_day
from dormouse.memory.formats.page import Page
from dormouse.memory.journal import day_text, is_damaged
from dormouse.memory.upgrade import upgraded_file
from dormouse.progress import Progress
from dormouse.state.database import STATE_LOST
from dormouse.state.stores import EXPORTED_TABLES, TABLES, OnExport, exported_store
from dormouse.transfer.importers.folders import FoundNote
from dormouse.transfer.importers.own_export import Export
from dormouse.transfer.importers.records import Skipped
from dormouse.transfer.importers.sources import SourceFile
from dormouse.transfer.imports.messages import journal_day
from dormouse.transfer.imports.notes import import_notes
from dormouse.transfer.imports.summary import FORGOTTEN, KNOWN, Tally

EVERYTHING = "all"

_BAD_FILE = (UnreadableError, RefusedError, ValueError, *ZIP_FAULTS)
_NAMES_SHOWN = 10

Row = dict[str, Any]


def restore(
    home: Home, export: Export, tally: Tally, progress: Progress, wanted: Sequence[str] = ()
) -> None:
    """`wanted` names the notes or folders to bring back even though they were deleted here."""
    tally.formats.append(_("a Dormouse export"))
    if home.memory.tree.why_missing():
        if tally.dry_run:
            raise RefusedError(
                _("memory/ is missing, so all of it would be restored. Drop --dry-run.")
            )
        home.memory.tree.recreate()
    _Restore(home, export, tally, wanted).run(progress)
    if not tally.dry_run:
        _settings(home, export.manifest.get("settings"))


class _Restore:
    def __init__(self, home: Home, export: Export, tally: Tally, wanted: Sequence[str]) -> None:
        self._home, self._tree, self._tally = home, home.memory.tree, tally
        self._files = {str(entry.path): entry for entry in export.files}
        self._wanted = self._paths_named(wanted)
        self._format = format_in(self._metadata(FORMAT_FILE))
        self._their_forgotten = ids_in(self._metadata(f"{METADATA}/forgotten"))
        since = home.memory.forgotten.ids() - self._their_forgotten
        self._redactor = Redactor(since) if since else None
        self._untraceable = is_untraceable(since)
        self._filed = Register(self._tree, "filed").ids()
        # This home once had all that is in an export of its own, so what it lacks was deleted.
        self._is_own = str(export.manifest.get("id")) in Register(self._tree, EXPORTED)
        notes = home.memory.notes.all() + home.memory.notes.tallies()
        self._present = {fact.id for note in notes for fact in note.facts}
        self._texts = {note.text for note in notes}
        self._differing: list[FoundNote] = []
        self._deleted: list[str] = []
        self._refills: list[changes.Change] = []

    def run(self, progress: Progress) -> None:
        tally, memory = self._tally, self._home.memory
        self._note_left_out()
        metadata = [path for path in self._files if path.startswith(f"memory/{METADATA}/")]
        paths = in_order_of_sources(
            name for name in sorted(self._files.keys() - metadata) if exported_store(name)
        )
        with progress(_("Restoring")) as tell:
            for done, path in enumerate(paths, 1):
                try:
                    self._file(path, self._files[path])
                except _BAD_FILE as error:
                    tally.skip(Skipped(N_("could not be restored"), f"{path} ({error})"))
                tell(done, len(paths))
        differing = self._differing
        import_notes(self._home, differing, len(differing), tally, progress, filed=self._filed)
        if not self._untraceable or self._wanted:
            _restore_rows(self._home, self._tables(), tally)
        if not tally.dry_run:
            for _change, reason in memory.apply(self._refills, "owner", self._home.now()).refused:
                tally.warnings.append(reason)
            # The export's rows are newer than its forgets, which must not be replayed on them.
            memory.forgotten.mirror(self._their_forgotten)
            memory.forgotten.mark_checked({})
            # Metadata goes last, or an interrupted restore would take missing facts for deleted.
            for path in metadata:
                self._merge_metadata(path.removeprefix("memory/"))
        if self._deleted:
            tally.remarks.append(
                ngettext(
                    "Left out {n} file that you have deleted, whole or in part: {names}.",
                    "Left out {n} files that you have deleted, whole or in part: {names}.",
                    len(self._deleted),
                ).format(n=len(self._deleted), names=", ".join(self._deleted[:_NAMES_SHOWN]))
                + " "
                + _(
                    "To get one back, import again with --restore NOTE; for every one, with "
                    "--restore all."
                )
            )

    def _file(self, name: str, entry: SourceFile) -> None:
        if self._redactor and (kept := self._redactor.without_forgotten(name, entry.read)):
            self._tally.skip(FORGOTTEN)
            name, data = kept
            if data is None:
                return
            entry = SourceFile(PurePosixPath(name), len(data), partial(BytesIO, data))
        path = name.removeprefix("memory/")
        if path == name or PRIVATE in path.split("/"):
            self._beside_the_tree(name, entry)
        elif any(part.startswith(".") for part in path.split("/")):
            return
        elif is_day(path):
            self._day(path, entry.read())
        elif self._untraceable and name not in self._wanted:
            self._tally.skip(Skipped(N_("may hold what you have forgotten since; see --restore")))
        elif is_markdown(path) and entry.size <= LARGEST_NOTE:
            self._note(path, entry.read())
        elif self._tree.stamp(path):
            self._tally.skip(KNOWN)
        elif self._is_own and name not in self._wanted:
            self._deleted.append(path)
        elif not self._tally.dry_run:
            with entry.open() as stream:
                self._tree.write(path, stream)

    def _day(self, path: str, data: bytes) -> None:
        if is_damaged(data):
            self._warn(_("{path} is damaged in the export. I took what I could read."), path)
            data = day_text(data).encode()
        messages = read_day(Day(path), day_text(data)).messages
        with self._tree.lock():
            all_new = len(self._home.memory.journal.new(messages)) == len(messages)
            if data and all_new and self._tree.stamp(path) is None:
                self._tally.messages += len(messages)
                self._write(path, data)
            elif messages:
                journal_day(self._home, messages, self._tally, reassign=False)

    def _note(self, path: str, data: bytes) -> None:
        wanted = f"memory/{path}" in self._wanted
        try:
            data = upgraded_file(path, data, self._format)
            note = read_note(path, decode(data, path))
        except UnreadableError:
            self._warn(_("{path} is damaged in the export, or is not text."), path)
            if not (self._tree.stamp(path) or (self._is_own and not wanted)):
                self._write(path, data)
            return
        stored = [fact.id for fact in note.facts if fact.has_stored_id]
        deleted = any(id in self._filed and id not in self._present for id in stored)
        with self._tree.lock():
            here, exists = self._home.memory.notes.get(path), self._tree.stamp(path)
            if (note.text in self._texts and (here or not note.generated)) or (
                here and note.generated
            ):
                self._tally.skip(KNOWN)
            elif here and here.text.strip():
                self._merge(here, note, wanted=wanted, deleted=deleted)
            elif not exists and deleted and not wanted:
                self._deleted.append(path)
            elif not exists and stored and self._present.issuperset(stored):  # renamed since
                self._tally.skip(KNOWN)
            elif not exists and self._is_own and not (wanted or note.generated):
                self._deleted.append(path)
            else:
                self._tally.notes += path != layout.INDEX
                self._write(path, data)

    def _merge(self, here: Note, theirs: Note, *, wanted: bool, deleted: bool) -> None:
        if not (wanted or self._is_own):
            self._differing.append(FoundNote(theirs.path, theirs.path, theirs.text))
            if deleted:
                self._deleted.append(here.path)
            return
        page, typed = Page(here.path, here.text), {fact.text for fact in here.facts}
        for line in (line for line in theirs.prose if line not in here.text):
            page = page.appending("", f"\n{line}")
        for fact in theirs.facts:
            if fact.id not in self._present and (fact.has_stored_id or fact.text not in typed):
                page = page if page.has_section(fact.section) else page.with_section(fact.section)
                page = page.appending(fact.section, fact.written)
        if page.text == here.text:
            self._tally.skip(KNOWN)
        elif not wanted:
            self._deleted.append(here.path)
        else:
            self._tally.notes += 1
            edit = changes.FileEdit(here.path, here.text, page.text)
            summary = f"Restored deleted lines of {here.path}"
            self._refills.append(changes.Change("restore", here.path, summary, (edit,)))

    def _write(self, path: str, data: bytes) -> None:
        """Only a damaged or empty file is ever replaced, and a damaged one is kept beside it."""
        if not self._tally.dry_run:
            replace = self._tree.set_aside if self._tree.read_bytes(path) else self._tree.write
            replace(path, data)

    def _beside_the_tree(self, name: str, entry: SourceFile) -> None:
        file, is_report = self._home.settings.home / name, not name.startswith("memory/")
        if file.exists() or file.is_symlink():
            return
        if self._is_own and not is_report and name not in self._wanted:
            self._deleted.append(name.removeprefix("memory/"))
        elif not (self._tally.dry_run or (is_report and self._untraceable)):
            with entry.open() as stream:
                replace_file(file, stream)

    def _warn(self, message: str, path: str) -> None:
        self._tally.warnings.append(message.format(path=path))

    def _tables(self) -> dict[str, list[Row]]:
        tables = {}
        for name, table in EXPORTED_TABLES.items():
            if entry := self._files.get(name):
                try:
                    kept = self._redactor and self._redactor.without_forgotten(name, entry.read)
                    data = (kept[1] or b"") if kept else entry.read()
                    tables[table.name] = _read_rows(self._home, table.name, data)
                except (*_BAD_FILE, TypeError, LookupError, RecursionError):
                    self._warn(_("{path} is damaged in the export, so I left it out."), name)
        return tables

    def _metadata(self, path: str) -> bytes:
        try:
            return self._files[f"memory/{path}"].read() if f"memory/{path}" in self._files else b""
        except _BAD_FILE:
            self._warn(_("{path} is damaged in the export, so I left it out."), path)
            return b""

    def _merge_metadata(self, path: str) -> None:
        """The files of .dormouse/ are sets of lines, so merging is a union."""
        if path == FORMAT_FILE or "/." in path:
            return
        with self._tree.lock():
            here = (self._tree.read_bytes(path) or b"").splitlines()
            known = set(here)
            if new := [line for line in self._metadata(path).splitlines() if line not in known]:
                self._tree.write(path, b"\n".join([*here, *new, b""]))

    def _note_left_out(self) -> None:
        with suppress(KeyError, AttributeError, *_BAD_FILE):
            for name, reason in json.loads(self._files[LEFT_OUT].read()).items():
                self._files.pop(name, None)  # it may have been cut short
                self._tally.warnings.append(
                    _("{name} is not in the export: {reason}.").format(name=name, reason=reason)
                )

    def _paths_named(self, wanted: Sequence[str]) -> set[str]:
        """By path, by folder, or by a note's file name."""
        found = set()
        for name in wanted:
            key = fold(name.replace("\\", "/").strip("/").removeprefix("memory/")).replace("-", " ")
            named = {path for path in self._files if key == EVERYTHING or key in _names_of(path)}
            if not named:
                raise NotFoundError(f"The export has no note or folder {name}. Check the name.")
            found |= named
        return found


def _read_rows(home: Home, table: str, data: bytes) -> list[Row]:
    """With only the columns that this version knows."""
    columns = [row["name"] for row in home.state.rows(f"PRAGMA table_info({table})")]
    rows = (dict(json.loads(line)) for line in data.splitlines() if line.strip())
    return [known for row in rows if (known := {c: row[c] for c in columns if c in row})]


def _restore_rows(home: Home, tables: dict[str, list[Row]], tally: Tally) -> None:
    state = home.state
    with state.transaction() as db:
        reminders = tables.pop("reminders", [])
        if here := {(row["text"], row["rule"]) for row in state.rows("SELECT * FROM reminders")}:
            waiting = (row for row in reminders if row.get("status") == "waiting")
            reminders = [
                {**r, "id": None} for r in waiting if (r.get("text"), r.get("rule")) not in here
            ]
            tables.pop("reminder_log", None)  # it refers to the old ids
        tally.reminders += sum(row.get("status") == "waiting" for row in reminders)
        if known := {row[0] for row in state.rows("SELECT id FROM changes")}:
            if any(row.get("id") not in known for row in tables.get("changes", ())):
                tally.remarks.append(
                    _("This home has a history of changes, so the export's was left out.")
                )
            tables = {t.name: tables.get(t.name, []) for t in TABLES if t.export is OnExport.MERGED}
        if tally.dry_run:
            return
        for table, rows in (tables | {"reminders": reminders}).items():
            for row in rows:
                columns, marks = ", ".join(f'"{c}"' for c in row), ", ".join("?" * len(row))
                # A row may refer to one that was forgotten or damaged.
                with suppress(sqlite3.IntegrityError, sqlite3.ProgrammingError):
                    db.execute(
                        f'INSERT OR IGNORE INTO "{table}" ({columns}) VALUES ({marks})',
                        list(row.values()),
                    )
        state.notices.clear(STATE_LOST)


def _names_of(name: str) -> set[str]:
    path = PurePosixPath(fold(name.removeprefix("memory/")).replace("-", " "))
    return {str(path), str(path.parent / path.stem), path.name, path.stem, *map(str, path.parents)}


def _settings(home: Home, exported: object) -> None:
    values = exported if isinstance(exported, dict) else {}
    unset = [
        key for key in PERSONAL_SETTINGS if values.get(key) and not getattr(home.settings, key)
    ]
    if unset:
        home.configure(**{key: values[key] for key in unset})
