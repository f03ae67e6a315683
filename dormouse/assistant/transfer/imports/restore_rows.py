"""Restoring an export's tables: reminders, and the history of changes and dreams."""

import json
import sqlite3
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dormouse.assistant.home import Home
from dormouse.assistant.transfer.imports.summary import Tally
from dormouse.assistant.transfer.snapshot import exported_tables
from dormouse.importers import SourceFile
from dormouse.memory import Erasure, fingerprint
from dormouse.memory.history import words_in
from dormouse.state.store import STATE_LOST

Row = dict[str, Any]


def restore_rows(
    home: Home, files: Mapping[str, SourceFile], forgotten: Erasure | None, tally: Tally
) -> None:
    """`forgotten` knows what this home has forgotten since the export was made."""
    state, tables = home.state, {}
    for table in exported_tables(state):
        if entry := files.get(f"state/{table}.jsonl"):
            try:
                rows = _read(home, table, entry)
                tables[table] = [r for r in rows if not (forgotten and _shows(forgotten, table, r))]
            except (
                ValueError,
                TypeError,
                KeyError,
                RecursionError,
                zipfile.BadZipFile,
                zlib.error,
            ):
                tally.warnings.append(f"{entry.path} is damaged in the export, so I left it out.")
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
                    "This home has a history of changes, so the export's was left out."
                )
            tables = {"situations": tables.get("situations", [])}
        if tally.dry_run:
            return
        for table, rows in {"reminders": reminders, **tables}.items():
            for row in rows:
                columns, marks = ", ".join(f'"{c}"' for c in row), ", ".join("?" * len(row))
                # A row may refer to one that was forgotten or damaged.
                with suppress(sqlite3.IntegrityError, sqlite3.ProgrammingError):
                    db.execute(
                        f'INSERT OR IGNORE INTO "{table}" ({columns}) VALUES ({marks})',
                        list(row.values()),
                    )
        state.notices.clear(STATE_LOST)


def _read(home: Home, table: str, entry: SourceFile) -> list[Row]:
    """With only the columns that this version knows."""
    columns = [row["name"] for row in home.state.rows(f'PRAGMA table_info("{table}")')]
    with entry.open() as stream:
        rows = (dict(json.loads(line)) for line in stream if line.strip())
        return [known for row in rows if (known := {c: row[c] for c in columns if c in row})]


def _shows(forgotten: Erasure, table: str, row: Row) -> bool:
    if table == "reminders":
        text = row["text"]
        return forgotten.is_gone(fingerprint("reminder", text)) or forgotten.wording(text)
    if table == "situations":
        return forgotten.shows_in(f"{row['fact']} {row['text']}")
    if table == "changes":
        return forgotten.shows_in(words_in(row["change"]) + words_in(row["traces"]))
    return forgotten.cites(" ".join(map(str, row.values())))
