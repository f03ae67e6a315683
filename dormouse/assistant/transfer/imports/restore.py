"""Restoring a Dormouse export.

An empty home gets every file byte for byte. A home in use keeps all that it has, and gains what
it never had.
"""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from dormouse.assistant.home import Home
from dormouse.assistant.transfer.exports import PERSONAL_SETTINGS, REPORTS, exported_tables
from dormouse.assistant.transfer.imports.messages import journal_day
from dormouse.assistant.transfer.imports.notes import import_notes
from dormouse.assistant.transfer.imports.summary import KNOWN, Progress, Tally
from dormouse.errors import UnreadableError
from dormouse.importers import Export, FoundNote, Skipped, SourceFile, damaged
from dormouse.memory import (
    METADATA,
    Day,
    Register,
    decode,
    digest,
    is_day,
    layout,
    read_day,
    read_note,
)
from dormouse.memory.upgrade import upgraded_file

_LARGEST_FILE = 512 * 1024**2
_HELD_BACK = Skipped(
    "may hold what you have forgotten since; to have it all the same, restore into an empty home"
)


def restore(home: Home, name: str, export: Export, tally: Tally, progress: Progress) -> None:
    tally.formats.append("a Dormouse export")
    files = {str(entry.path): entry for entry in export.files}
    if any(entry.size > _LARGEST_FILE for entry in export.files):
        raise UnreadableError(f"{name} holds a file of over 512 MB. Unpack it and take that out.")
    tables = _tables(home, name, files)
    mark = f"restored.{digest(export.manifest.get('id'))}"
    if home.state.value(mark):
        tally.skip(KNOWN, len(files))
        return
    forgotten = files.get(f"memory/{METADATA}/forgotten")
    # What was forgotten is known by id alone, so there is no telling which notes held it.
    forgot_since = bool(
        home.memory.forgotten.ids() - set(decode(forgotten.read()).split() if forgotten else ())
    )
    filed = Register(home.memory.tree, "filed").ids()
    differing: list[FoundNote] = []

    def upgraded(path: str, data: bytes) -> bytes:
        with suppress(UnreadableError):
            if export.version == 1 and path.lower().endswith((".md", ".markdown")):
                return upgraded_file(path, data)
        return data

    metadata = [path for path in files if path.startswith(f"memory/{METADATA}/")]
    paths = sorted(
        {path for path in files if path.startswith(("memory/", f"{REPORTS}/"))} - {*metadata}
    )
    with progress("Restoring") as tell:
        for done, path in enumerate(paths, 1):
            inner = path.removeprefix("memory/")
            if is_day(inner):
                _day(home, inner, files[path].read(), tally, forgot_since)
            elif forgot_since:
                tally.skip(_HELD_BACK)
            elif path.startswith((f"{REPORTS}/", "memory/.private/")):
                _copy_if_missing(home.settings.home / path, files[path], tally)
            elif not any(part.startswith(".") for part in inner.split("/")):
                differing += _note(home, inner, upgraded(inner, files[path].read()), filed, tally)
            tell(done, len(paths))
    import_notes(home, differing, len(differing), tally, progress, filed=filed)
    # Metadata goes last, or an interrupted restore would treat the missing facts as deleted.
    for path in metadata:
        _merge_metadata(home, path.removeprefix("memory/"), files[path], tally)
    if not forgot_since:
        _rows(home, name, tables, tally)
    if not tally.dry_run:
        _settings(home, export.manifest.get("settings"))
        home.state.set_value(mark, "1")


def _day(home: Home, path: str, data: bytes, tally: Tally, forgot_since: bool) -> None:
    tree, messages = home.memory.tree, read_day(Day(path), decode(data, path)).messages
    with tree.lock():
        is_new = tree.stamp(path) is None and len(home.memory.journal.new(messages)) == len(
            messages
        )
        if is_new and not forgot_since:
            tally.messages += len(messages)
            if not tally.dry_run:
                tree.write(path, data)
        elif messages:
            journal_day(home, messages, tally, reassign=False)


def _note(
    home: Home, path: str, data: bytes, filed: frozenset[str], tally: Tally
) -> list[FoundNote]:
    """Write a file that this home never had. Return a note whose text differs here."""
    tree = home.memory.tree
    try:
        note = (
            read_note(path, decode(data)) if path.lower().endswith((".md", ".markdown")) else None
        )
    except UnreadableError:
        note = None
    with tree.lock():
        if tree.stamp(path) is None and not (note and any(f.id in filed for f in note.facts)):
            tally.notes += bool(note and path != layout.INDEX)
            if not tally.dry_run:
                tree.write(path, data)
            return []
    if note and not note.generated and tree.read_bytes(path) != data:
        return [FoundNote(path, path, note.text)]
    tally.skip(KNOWN)
    return []


def _merge_metadata(home: Home, path: str, entry: SourceFile, tally: Tally) -> None:
    """The files of .dormouse/ are sets of lines, so merging is a union."""
    tree = home.memory.tree
    if tally.dry_run or path == f"{METADATA}/format" or "/." in path:
        return
    with tree.lock():
        here = (tree.read_bytes(path) or b"").splitlines()
        known = set(here)
        if new := [line for line in entry.read().splitlines() if line not in known]:
            tree.write(path, b"\n".join([*here, *new, b""]))


def _copy_if_missing(file: Path, entry: SourceFile, tally: Tally) -> None:
    if not (tally.dry_run or file.exists() or file.is_symlink()):
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        scratch = file.with_name(".dormouse-writing")
        scratch.touch(0o600)
        scratch.write_bytes(entry.read())
        scratch.replace(file)


def _tables(home: Home, name: str, files: dict[str, SourceFile]) -> dict[str, list[dict[str, Any]]]:
    """Each table's rows, with only the columns that this version knows."""
    tables = {}
    for table in exported_tables(home.state):
        if entry := files.get(f"state/{table}.jsonl"):
            columns = [row["name"] for row in home.state.rows(f'PRAGMA table_info("{table}")')]
            try:
                rows = [dict(json.loads(line)) for line in entry.read().splitlines()]
            except (ValueError, TypeError, RecursionError) as error:
                raise damaged(name) from error
            tables[table] = [{c: row[c] for c in columns if c in row} for row in rows]
    return tables


def _rows(home: Home, name: str, tables: dict[str, list[dict[str, Any]]], tally: Tally) -> None:
    state = home.state
    with state.transaction() as db:
        reminders = tables.pop("reminders", [])
        if here := {(row["text"], row["rule"]) for row in state.rows("SELECT * FROM reminders")}:
            waiting = (row for row in reminders if row.get("status") == "waiting")
            reminders = [
                {**r, "id": None} for r in waiting if (r.get("text"), r.get("rule")) not in here
            ]
        tally.reminders += sum(row.get("status") == "waiting" for row in reminders)
        if state.rows("SELECT 1 FROM changes LIMIT 1"):
            tally.remarks.append(
                "This home has a history of changes, so the export's was left out."
            )
            tables = {}
        if tally.dry_run:
            return
        try:
            for table, rows in {**tables, "reminders": reminders}.items():
                for row in rows:
                    columns, marks = ", ".join(f'"{c}"' for c in row), ", ".join("?" * len(row))
                    db.execute(
                        f'INSERT OR IGNORE INTO "{table}" ({columns}) VALUES ({marks})',
                        list(row.values()),
                    )
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError) as error:
            raise damaged(name) from error


def _settings(home: Home, exported: object) -> None:
    values = exported if isinstance(exported, dict) else {}
    unset = [
        key for key in PERSONAL_SETTINGS if values.get(key) and not getattr(home.settings, key)
    ]
    if unset:
        home.configure(**{key: values[key] for key in unset})
