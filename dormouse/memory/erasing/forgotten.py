"""The record of what was forgotten: ids and digests, kept in memory/ and in state.sqlite."""

import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from dormouse.lang.encoding import digest
from dormouse.memory.erasing.phrase import HashedPhrases, Phrases
from dormouse.memory.files.excluded import labelled_original
from dormouse.memory.files.register import Register
from dormouse.memory.files.tree import Stamp, Tree, Write
from dormouse.memory.files.walk import JOURNAL
from dormouse.state import State

UNSCRUBBED = "unscrubbed"
"""Set from a forget's commit until the home is scrubbed, so that a start can finish it."""

_PHRASE = re.compile(r"p\w*-(\d+)")
_CLOCK_SKEW_NS = 60 * 10**9


class Forgotten:
    def __init__(self, tree: Tree, state: State) -> None:
        self._file = Register(tree, "forgotten")
        self._state = state
        self._cached: tuple[frozenset[str] | None, frozenset[str]] = (None, frozenset())

    def ids(self) -> frozenset[str]:
        """From both copies, so that an older one revives nothing."""
        in_file = self._file.ids()
        if in_file is not self._cached[0]:
            self._cached = (in_file, in_file | self._in_state())
        return self._cached[1]

    def __contains__(self, id: str) -> bool:
        return id in self.ids()

    def unknown_to_state(self) -> frozenset[str]:
        """What was forgotten after the last write to this state.sqlite, or on another machine."""
        return self._file.ids() - self._in_state()

    def copies_differ(self) -> bool:
        return self._file.ids() != self._in_state()

    def adding(self, ids: Iterable[str]) -> Write:
        """The write to the file. Call `mirror` with the same ids in the same commit."""
        return self._file.adding({*ids, *self.ids()})

    def mirror(self, ids: Iterable[str]) -> None:
        with self._state.transaction() as db:
            rows = [(id,) for id in {*ids, *self.unknown_to_state()}]
            db.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", rows)

    def unchecked(
        self, files: Mapping[str, Stamp], *, every: bool
    ) -> dict[frozenset[str], list[str]]:
        """The files changed since `mark_checked`, or `every` one, by the forgets that they missed.

        A file has missed a forget if it was last modified before it. That is not applied to a note
        at a new path, which may be one that the owner has just moved in and was never shown.
        """
        checked, groups = self._checked(), defaultdict(list)
        known = {key.partition(" ")[0] for key in checked}
        dated = [(int(found[1]), id) for id in self.ids() if (found := _PHRASE.fullmatch(id))]
        for path, stamp in files.items():
            if every or _key(path, stamp) not in checked:
                ours = (
                    path.startswith(f"{JOURNAL}/")
                    or digest(labelled_original(path) or path) in known
                )
                missed = (id for at, id in dated if ours and stamp[0] < at - _CLOCK_SKEW_NS)
                groups[frozenset(missed)].append(path)
        return groups

    def mark_checked(self, files: Mapping[str, Stamp]) -> None:
        """Record that these files, which are all that there are, hold nothing forgotten."""
        before, now = self._checked(), {_key(path, stamp) for path, stamp in files.items()}
        with self._state.transaction(durable=False) as db:
            db.executemany("DELETE FROM checked_files WHERE key = ?", zip(before - now))
            db.executemany("INSERT OR IGNORE INTO checked_files VALUES (?)", zip(now - before))

    def _checked(self) -> set[str]:
        return {row[0] for row in self._state.rows("SELECT key FROM checked_files")}

    def _in_state(self) -> set[str]:
        return {row[0] for row in self._state.rows("SELECT id FROM forgotten")}


def entries_for(phrases: Phrases) -> set[str]:
    """What one forget adds. Even with no phrase, it tells a running dream that it happened."""
    now = time.time_ns()  # the real clock, since it is compared with the times of files
    return {f"p{hashed}-{now}" for hashed in phrases.hashes() or [""]}


def is_untraceable(entries: Collection[str]) -> bool:
    """Whether they come from format 1, which kept nothing by which to know a note's lines."""
    return bool(entries) and not any(entry.startswith("p") for entry in entries)


def phrases_in(entries: Iterable[str]) -> Phrases:
    """Only for copies older than these entries: the owner may since have told it again."""
    hashes = (entry[1:].partition("-")[0] for entry in entries if entry.startswith("p"))
    return HashedPhrases({hashed for hashed in hashes if hashed[:1].isdigit()})


def _key(path: str, stamp: Stamp) -> str:
    return f"{digest(path)} {digest(stamp)}"
