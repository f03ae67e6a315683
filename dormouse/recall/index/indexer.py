"""Keeps the index's passages and keywords up to date with the files."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Sequence

from dormouse.memory import Day, Fact, MemoryStore, Note, Stamp, is_day, mask
from dormouse.recall.index.database import Index
from dormouse.recall.index.passages import Passage, of_day, of_note
from dormouse.state import State

Progress = Callable[[int, int], None]

# Bytes that can be read within a turn. A larger file is left to the background.
_LARGEST_NOTE, _LARGEST_DAY = 400_000, 1_000_000
_FEW_DAYS = 120  # up to this many, a turn checks every journal file for changes
_MOST_SITUATIONS = 5
_LONGEST_SITUATION = 120


class Situations:
    """When a fact will matter, as a dream's model noted. They are searched, but never shown."""

    def __init__(self, state: State) -> None:
        self._state = state

    def save(self, fact: Fact, situations: Sequence[str]) -> None:
        cut = (" ".join(mask(said).split())[:_LONGEST_SITUATION] for said in situations)
        if lines := list(filter(None, cut)):
            with self._state.transaction() as db:
                db.execute(
                    "REPLACE INTO situations (fact, text) VALUES (?, ?)",
                    (fact.id, "\n".join(lines[:_MOST_SITUATIONS])),
                )

    def of(self, note: Note) -> dict[str, str]:
        """By fact id, one situation to a line."""
        query = "SELECT text FROM situations WHERE fact = ?"
        current = (fact.id for fact in note.facts if fact.status == "current" and fact.sources)
        return {id: row["text"] for id in current for row in self._state.rows(query, (id,))}

    def keep_only(self, facts: Collection[str]) -> None:
        with self._state.transaction() as db:
            gone = [(id,) for (id,) in db.execute("SELECT fact FROM situations") if id not in facts]
            db.executemany("DELETE FROM situations WHERE fact = ?", gone)


class Indexer:
    def __init__(self, memory: MemoryStore, index: Index, situations: Situations) -> None:
        self._situations = situations
        self._memory = memory
        self._index = index
        self._edition: int | None = None
        self._notes: dict[str, Stamp] = {}
        self._days: dict[str, Stamp] = {}
        """With `_notes`, the stamps that the index is known to match."""
        self._watched: set[str] = set()
        self._last_read: tuple[Stamp | None, Day] = (None, Day(""))
        self._stamps_lock = threading.RLock()
        self.stopping = threading.Event()

    def index_notes(self, files: dict[str, Stamp], until: float | None = None) -> None:
        """`until` is a deadline on the monotonic clock. Files not reached by then are skipped."""
        self._check_rebuilt()
        if files != self._notes:
            self._index_changed(files, self._notes, set(self._notes), self._read_note, until)

    def reindex_notes(self, paths: Iterable[str]) -> None:
        """Read these notes again though their files are unchanged."""
        for path in paths:
            self._reindex(path, self._memory.tree.stamp(path), self._read_note, None)

    def index_days(self, progress: Progress | None = None) -> None:
        self._check_rebuilt()
        files = self._memory.tree.journal_files()
        if len(files) - len(self._days) > _FEW_DAYS:  # another process may have indexed them
            with self._index.read_in_background() as view:
                self._days |= {path: s for path, s in view.stamps().items() if is_day(path)}
        self._index_changed(files, self._days, set(self._days), self._read_day, None, progress)

    def index_latest_days(
        self, paths: Collection[str], until: float | None, hidden: Collection[str]
    ) -> None:
        """Index these days and those of the last call, which have gained a reply since.

        A day that has gained only `hidden` messages is left to the background.
        """
        self._check_rebuilt()
        watched, self._watched = self._watched, set(paths)
        if not watched or len(self._days) <= _FEW_DAYS:
            files, formerly = self._memory.tree.journal_files(), set(self._days)
        else:
            watched |= self._watched
            files = {path: stamp for path in watched if (stamp := self._memory.tree.stamp(path))}
            formerly = watched & self._days.keys()
        stamp, day = self._last_read
        if stamp and stamp == self._days.get(day.path) and self._has_gained_only(day, hidden):
            files[day.path] = stamp
        self._index_changed(files, self._days, formerly, self._read_day, until)

    def is_current(self, path: str) -> bool:
        known = self._days.get(path) or self._notes.get(path)
        return known is not None and known == self._memory.tree.stamp(path)

    def _has_gained_only(self, before: Day, ids: Collection[str]) -> bool:
        now, count = self._memory.journal.day(before.path), len(before.entries)
        gained = now.entries[count:]
        kept = (now.entries[:count], now.loose) == (before.entries, before.loose)
        return kept and bool(gained) and all(entry.message.id in ids for entry in gained)

    def _check_rebuilt(self) -> None:
        with self._stamps_lock, self._index.read() as view:
            if (edition := view.edition()) != self._edition:
                self._edition = edition
                self._notes.clear()
                self._days.clear()
                for path, stamp in view.stamps().items():
                    (self._days if is_day(path) else self._notes)[path] = stamp

    def _index_changed(
        self,
        files: dict[str, Stamp],
        known: dict[str, Stamp],
        formerly: Iterable[str],
        read: Callable[[str], list[Passage]],
        until: float | None,
        progress: Progress | None = None,
    ) -> None:
        changed = [path for path, stamp in files.items() if known.get(path) != stamp]
        changed.sort(key=lambda path: (files[path][0], path), reverse=True)
        changed[:0] = [path for path in formerly if path not in files]
        for done, path in enumerate(changed):
            if progress:
                progress(done, len(changed))
            left = None if until is None else until - time.monotonic()
            if self.stopping.is_set() or (left is not None and left <= 0):
                return
            stamp = files.get(path)
            if left and stamp and stamp[1] > (_LARGEST_DAY if is_day(path) else _LARGEST_NOTE):
                continue
            if known.get(path) != stamp and self._reindex(path, stamp, read, left):
                if stamp:
                    known[path] = stamp
                else:
                    known.pop(path, None)

    def _reindex(
        self,
        path: str,
        stamp: Stamp | None,
        read: Callable[[str], list[Passage]],
        timeout: float | None,
    ) -> bool:
        def still_current() -> bool:
            # A file that the walker has stopped listing is dropped even if it can still be found.
            return self._memory.tree.stamp(path) == stamp or (stamp is None and not listed())

        def listed() -> bool:
            tree = self._memory.tree
            return path in tree.note_files() or path in tree.journal_paths()

        return self._index.replace(path, stamp, read(path) if stamp else [], still_current, timeout)

    def _read_note(self, path: str) -> list[Passage]:
        note = self._memory.notes.get(path)
        return of_note(note, self._situations.of(note)) if note else []

    def _read_day(self, path: str) -> list[Passage]:
        stamp, day = self._memory.tree.stamp(path), self._memory.journal.day(path)
        self._last_read = stamp, day
        return of_day(day)
