"""The notes that name code, from a copy that is quick to read and follows every change."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dormouse.code.graph import Symbol

_NOT_NOTES = ("journal", "tallies", "attachments")


class Mention(NamedTuple):
    """A fact or a line of a note, as an agent may see it."""

    id: str
    text: str
    path: str
    status: str
    """`current` or `stale`."""
    label: str
    names: list[str]
    """Those written as code: `backticked`, called(), snake_case, camelCase, dotted or a path."""
    words: list[str]
    """In a work note, the other words."""

    def describe(self) -> str:
        stale = "stale: it names code that is gone" if self.status == "stale" else ""
        return f"{self.text} ({'; '.join(filter(None, [self.label, stale, self.id]))})"


def current(home: Path) -> list[Mention]:
    file = home / "data" / "code" / "notes.json"
    if not (home / "memory").exists():
        return []
    try:
        saved = json.loads(file.read_bytes())
        if saved["stamp"] == stamp(home, saved["linked"]):
            return [Mention(*fields) for fields in saved["mentions"]]
    except (OSError, ValueError, LookupError, TypeError):
        pass
    from dormouse.code.notes import copy_mentions

    return copy_mentions(home, file)


def stamp(home: Path, linked: list[str]) -> int:
    """Changes when any note or setting does."""
    memory, total = str(home / "memory"), 0
    files = [str(home / "config.toml")]
    for top in (memory, *linked):
        for folder, inner, names in os.walk(top):
            skipped = _NOT_NOTES if folder == memory else ()
            inner[:] = [name for name in inner if name[0] != "." and name not in skipped]
            files += (f"{folder}/{name}" for name in names if name.lower().endswith(".md"))
    for file in filter(os.path.exists, files):
        found = os.stat(file)  # noqa: PTH116 (making each Path would take longer than the rest)
        total += hash((found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino))
    return total


def about(mentions: Iterable[Mention], symbols: Iterable[Symbol]) -> list[Mention]:
    """Those that name one of the symbols, a type that holds it, or its file."""
    names, words = set(), set()
    for symbol in symbols:
        dotted, path = symbol.name.split("."), symbol.path.split("/")
        names |= {"/".join(path[start:]) for start in range(len(path))}
        # Folders are no types, and a note on a whole package is not about each symbol in it.
        ends = [n for n, part in enumerate(dotted, 1) if n == len(dotted) or part[:1].isupper()]
        names |= {".".join(dotted[start:end]) for end in ends for start in range(end)}
        if symbol.kind in ("class", "method"):
            words |= {part for part in dotted[-2:] if part.istitle()}
        if symbol.word[1:] != symbol.word[1:].lower() and not symbol.word.isupper():
            words.add(symbol.word.lower())  # camelCase, typed in lower case
    return [m for m in mentions if not (names.isdisjoint(m.names) and words.isdisjoint(m.words))]
