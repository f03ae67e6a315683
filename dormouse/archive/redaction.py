"""The files of an export, without what has been forgotten since it was made."""

import json
from collections.abc import Callable, Iterable
from functools import cache

from dormouse.archive.exports import LEFT_OUT
from dormouse.errors import UnreadableError
from dormouse.lang.encoding import decode, encoding_of
from dormouse.memory import layout
from dormouse.memory.erasing.derived import takes_row
from dormouse.memory.erasing.erasure import Erasure, Target
from dormouse.memory.erasing.forgetting import redact_copy
from dormouse.memory.erasing.forgotten import phrases_in
from dormouse.memory.files.tree import LEFTOVER
from dormouse.memory.files.walk import is_day, is_markdown
from dormouse.memory.journal import day_text
from dormouse.state.stores import EXPORTED_TABLES, OnForget, exported_store

Redacted = tuple[str, bytes | None]
"""A file's new name, and its content unless nothing is left."""


def in_order_of_sources(names: Iterable[str]) -> list[str]:
    """Days first, since a fact goes with its forgotten source; last, whatever quotes facts."""

    def rank(name: str) -> int:
        if name.startswith("memory/episodic/"):
            return 0
        return 1 if name.startswith("memory/") and not name.endswith(layout.INDEX) else 2

    return sorted(names, key=rank)


class Redactor:
    """Give it files `in_order_of_sources`."""

    def __init__(self, forgotten: frozenset[str]) -> None:
        self._erasure = Erasure(Target(phrases_in(forgotten), forgotten))
        # Most files and rows are the same in one backup as in the next.
        self._redacted = cache(self._redacted_file)
        self._takes_row = cache(self._takes_line)

    def without_forgotten(self, name: str, read: Callable[[], bytes]) -> Redacted | None:
        """None if the file stays as it is."""
        kind, path = _kind(name), name.removeprefix("memory/")
        is_record = name in EXPORTED_TABLES or name == LEFT_OUT
        if is_record or is_markdown(name) or kind in (OnForget.LINES, OnForget.SCRUB):
            kept = self._redacted(name, data := read())
            return None if kept == (name, data) else kept
        is_attachment = kind in (OnForget.NOTES, OnForget.NEVER)
        if is_attachment and (LEFTOVER.search(path) or self._erasure.wording(path)):
            return name, None
        return None

    def _redacted_file(self, name: str, data: bytes) -> Redacted:
        erasure, path = self._erasure, name.removeprefix("memory/")
        if name in EXPORTED_TABLES:
            lines = data.splitlines(keepends=True)
            return name, b"".join(line for line in lines if not self._takes_row(name, line))
        if name == LEFT_OUT:
            listed = {k: why for k, why in json.loads(data).items() if not erasure.wording(k)}
            return name, json.dumps(listed, indent=2).encode()
        if _kind(name) in (OnForget.LINES, OnForget.SCRUB):
            return name, erasure.without(data.decode(errors="replace")).encode()
        try:
            text = day_text(data) if is_day(path) else decode(data, path)
        except UnreadableError:  # there is no telling what it holds
            return name, None
        path, kept = redact_copy(erasure, path, text)
        if kept is None:
            return name, None
        if kept != text:
            data = kept.encode() if is_day(path) else encoding_of(data).encode(kept)
        return f"memory/{path}", data

    def _takes_line(self, name: str, line: bytes) -> bool:
        table = EXPORTED_TABLES[name]
        if table.text:
            return bool(line.strip()) and takes_row(self._erasure, table, dict(json.loads(line)))
        return self._erasure.cites(line.decode(errors="replace"))


def _kind(name: str) -> OnForget | None:
    store = exported_store(name)
    return store and store.forget
