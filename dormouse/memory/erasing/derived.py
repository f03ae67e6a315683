"""A forget's part in data/: the tables and files, each as state/stores.py declares."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from dormouse.errors import storage_error
from dormouse.memory.erasing.erasure import Erasure, Match
from dormouse.memory.erasing.redact import fingerprint
from dormouse.memory.formats.markup import unescape
from dormouse.state import State
from dormouse.state.stores import FILES, TABLES, OnForget, StoredTable

# The values of these keys in a stored change are Dormouse's own words, such as "current".
_STRUCTURAL_KEYS = ("kind", "status", "written", "order", "day", "said")

Row = Mapping[str, Any]


def plan_rows(state: State, erasure: Erasure) -> None:
    """Add the rows that the owner should see in a preview."""
    for table in TABLES:
        for row in state.rows(f"SELECT * FROM {table.name}") if table.previewed_as else ():
            takes_row(erasure, table, dict(row))


def takes_row(erasure: Erasure, table: StoredTable, row: Row) -> bool:
    """Whether the erasure takes this row, of the database or of an export."""
    skipped = _STRUCTURAL_KEYS if table.previewed_as == "change" else ()
    words = "\n".join(_texts([row.get(column) for column in table.text], skipped))
    if table.previewed_as == "reminder":
        match = Match("reminder", fingerprint("reminder", row["text"]), row["text"])
        taken = erasure.take(match, erasure.wording(words), words)
    elif table.previewed_as == "change":
        match = Match("change", row["id"], json.loads(row["change"])[0]["summary"])
        taken = erasure.take(match, erasure.shows_in(words))
    else:
        return erasure.shows_in(words)
    if taken:
        erasure.ids.add(match.key)
    return taken


def erase_derived(state: State, erasure: Erasure) -> None:
    """Carry out the plan, inside the forget's transaction."""
    for table in TABLES:
        _erase_rows(state, erasure, table)
    for store in FILES:
        if store.forget in (OnForget.CLEAR, OnForget.DELETE, OnForget.LINES):
            for found in state.path.parents[1].glob(store.path):
                for file in filter(Path.is_file, [found, *found.rglob("*")]):
                    _erase_file(erasure, file, store.forget)


def _erase_rows(state: State, erasure: Erasure, table: StoredTable) -> None:
    with state.transaction() as db:
        if table.forget is OnForget.CLEAR:
            db.execute(f"DELETE FROM {table.name}")
        elif table.forget in (OnForget.DELETE, OnForget.BLANK):
            rows = map(dict, state.rows(f"SELECT rowid AS rowid, * FROM {table.name}"))
            taken = [row for row in rows if takes_row(erasure, table, row)]
            action = f"DELETE FROM {table.name}"
            if table.forget is OnForget.BLANK:
                blanks = ", ".join(f"{column} = ''" for column in table.text)
                action = f"UPDATE {table.name} SET {blanks}"
                if erasure.target.only is not None:  # a message that waits was in no preview
                    taken = [row for row in taken if row["status"] != "waiting"]
            db.executemany(f"{action} WHERE rowid = ?", [(row["rowid"],) for row in taken])


def _erase_file(erasure: Erasure, file: Path, how: OnForget) -> None:
    try:
        if how is OnForget.LINES:
            text = file.read_text("utf-8", "replace")
            if (kept := erasure.without(text)) != text:
                file.write_text(kept, "utf-8")
        elif how is OnForget.CLEAR or erasure.shows_in(file.read_text("utf-8", "replace")):
            file.unlink(missing_ok=True)
    except OSError as error:
        raise storage_error(file, error) from error


def _texts(value: object, skipped: tuple[str, ...]) -> Iterator[str]:
    """Every text in a value. JSON is decoded first, since its escapes would hide words."""
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        value = [part for key, part in value.items() if key not in skipped]
    if isinstance(value, list):
        for part in value:
            yield from _texts(part, skipped)
    elif isinstance(value, str):
        yield unescape(value)
