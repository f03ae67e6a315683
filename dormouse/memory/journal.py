"""The journal: every message, verbatim, in one file for each day."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby

from dormouse.errors import NotFoundError, RefusedError, StorageError, UnreadableError
from dormouse.lang.encoding import decode, encoding_of
from dormouse.lang.translation import _
from dormouse.memory.erasing.forgotten import Forgotten
from dormouse.memory.files.register import Register
from dormouse.memory.files.tree import METADATA, Stamp, Tree, Write
from dormouse.memory.files.walk import JOURNAL
from dormouse.memory.formats.message import Day, Message, day_path, in_order, read_day, write_entry

_FEW_DAYS = 100
_CACHED_DAYS = 16
# Time zones span 26 hours, so after a change of zone a message's day can move by two.
_NEARBY = [timedelta(days) for days in (0, -1, 1, -2, 2)]
_DREAMT_DAYS = f"{METADATA}/dreamt/days"


class Journal:
    def __init__(self, tree: Tree, forgotten: Forgotten) -> None:
        self._tree = tree
        self._forgotten = forgotten
        self._cache: dict[str, tuple[Stamp, str, Day]] = {}
        self._cache_lock = threading.Lock()

    def add(self, messages: Iterable[Message]) -> list[Message]:
        """Write the messages that are neither stored nor forgotten, and return them."""
        by_day: dict[date, dict[str, Message]] = defaultdict(dict)
        for message in messages:
            by_day[message.day].setdefault(message.id, message)
        added = []
        with self._tree.lock():
            for day in sorted(by_day):
                if new := self.new(by_day[day].values()):
                    self._append(day, new)
                    added += new
        return added

    def new(self, messages: Iterable[Message]) -> list[Message]:
        """The messages that `add` would write."""
        messages = list(messages)
        days = {message.day + step for message in messages for step in _NEARBY}
        known = {entry.message.id for day in days for entry in self.day(day).entries}
        forgotten = self._forgotten.ids()
        return [m for m in messages if m.id not in known and m.id not in forgotten]

    def revise(self, message: Message, text: str, now: datetime) -> Message:
        """Append a revision to the original's day, unless the text is unchanged."""
        with self._tree.lock():
            latest = self.get(message.id, message.day)
            if latest is None:
                raise NotFoundError(_("That message is no longer in the journal. Send it anew."))
            revised = replace(latest, text=text)
            if revised != latest:
                revised = replace(revised, revision=latest.revision + 1, edited=now)
                self.amend([revised])
            return revised

    def amend(self, revisions: Iterable[Message]) -> None:
        """Append revisions as they are given. Hold the tree's lock while numbering them."""
        for day, messages in groupby(revisions, lambda message: message.day):
            self._append(day, list(messages))

    def day(self, day: date | str) -> Day:
        """A day, by date or by path. Of a damaged file, whatever can be read."""
        path = day if isinstance(day, str) else day_path(day)
        with self._cache_lock:
            stamp, cached = self._tree.stamp(path), self._cache.pop(path, None)
            if stamp is None:
                return Day(path)
            if cached is None or cached[0] != stamp:
                cached = (stamp, *self._read(path, cached))
            self._cache[path] = cached
            if len(self._cache) > _CACHED_DAYS:
                del self._cache[next(iter(self._cache))]
            return cached[2]

    def days(self) -> list[date]:
        found = []
        for path in self._tree.journal_paths():
            with suppress(ValueError):
                found.append(date.fromisoformat(_day_of(path)))
        return found

    def get(self, id: str, near: date | None = None) -> Message | None:
        """A message's latest revision. Without `near`, every day may have to be looked through."""
        if near:
            paths: Iterable[str] = (day_path(near + step) for step in _NEARBY)
        else:
            files = reversed(self._tree.journal_paths())
            paths = (p for p in files if id.encode() in (self._tree.read_bytes(p) or b""))
        for path in paths:
            for entry in reversed(self.day(path).entries):
                if entry.message.id == id:
                    return entry.message
        return None

    def messages(self, start: date = date.min, end: date = date.max) -> Iterator[Message]:
        """Day by day, both ends included."""
        span = (end - start).days
        # For a short span, opening each day by name is faster than listing the folder.
        few = (start + timedelta(n) for n in range(span + 1))
        for day in few if span < _FEW_DAYS else self.days():
            if start <= day <= end:
                yield from self.day(day).messages

    def undreamt(self) -> list[Message]:
        """Every message, or revision, that no dream has read. Reads only days that have any."""
        finished = self._finished_days()
        files = self._tree.journal_files()
        paths = [path for path, stamp in files.items() if finished.get(path) != str(stamp[1])]
        return in_order(message for path in paths for message in self._undreamt(path))

    def dreamt_writes(self, messages: Iterable[Message]) -> list[Write]:
        """The writes that mark `messages` as dreamt, to go into a commit."""
        by_path: dict[str, set[str]] = defaultdict(set)
        for message in messages:
            by_path[message.path].add(message.version)
        if not by_path:
            return []
        finished = self._finished_days()
        for path, versions in by_path.items():
            stamp = self._tree.stamp(path)
            if stamp and all(message.version in versions for message in self._undreamt(path)):
                finished[path] = str(stamp[1])
        writes = [self._dreamt(path).adding(versions) for path, versions in by_path.items()]
        return [*writes, self._finished_days_write(finished)]

    def invalidating(self, paths: Iterable[str]) -> Write:
        """The write that drops these days' recorded sizes, for when the files are rewritten."""
        rewritten = set(paths)
        return self._finished_days_write(
            {p: n for p, n in self._finished_days().items() if p not in rewritten}
        )

    def repair(self, path: str) -> None:
        """If a day's file is damaged, set it aside and keep what can be read of it."""
        with self._tree.lock():
            data = self._tree.read_bytes(path) or b""
            if is_damaged(data):
                self._tree.set_aside(path, (day_text(data) or f"# {_day_of(path)}\n\n").encode())

    def problems(self) -> list[str]:
        """A line for each day that is damaged or cannot be read. It reads every day."""
        found = []
        for path in self._tree.journal_paths():
            try:
                if is_damaged(self._tree.read_bytes(path) or b""):
                    told = _("{path} is damaged. Import a backup to get back what it lost.")
                    found.append(told.format(path=path))
            except StorageError as error:
                found.append(str(error))
        return found

    def _undreamt(self, path: str) -> list[Message]:
        dreamt = self._dreamt(path).ids()
        return [message for message in self.day(path).messages if message.version not in dreamt]

    def _dreamt(self, path: str) -> Register:
        return Register(self._tree, f"dreamt/{_day_of(path)}")

    def _finished_days(self) -> dict[str, str]:
        """The size that each day's file had when all of it was dreamt. Sizes survive a copy."""
        lines = (self._tree.read_bytes(_DREAMT_DAYS) or b"").decode(errors="ignore").splitlines()
        return {path: size for path, _, size in (line.partition(" ") for line in lines)}

    def _finished_days_write(self, finished: dict[str, str]) -> Write:
        text = "".join(f"{path} {size}\n" for path, size in sorted(finished.items()))
        return Write(_DREAMT_DAYS, self._tree.read_bytes(_DREAMT_DAYS), text.encode() or None)

    def _read(self, path: str, cached: tuple[Stamp, str, Day] | None) -> tuple[str, Day]:
        try:
            text = day_text(self._tree.read_bytes(path) or b"")
        except StorageError as error:
            self._tree.problems[path] = str(error)
            return "", Day(path)
        self._tree.problems.pop(path, None)
        if cached and cached[1].endswith("\n\n") and text.startswith(cached[1]):
            day = read_day(cached[2], text[len(cached[1]) :])
        else:
            day = read_day(Day(path), text)
        # An older copy of the file may be back, and not yet erased again.
        forgotten = self._forgotten.ids()
        kept = (entry for entry in day.entries if entry.message.id not in forgotten)
        return text, replace(day, entries=tuple(kept))

    def _append(self, day: date, messages: list[Message]) -> None:
        # The whole file is replaced, so that a kill or a full disk cannot leave half an entry.
        path = day_path(day)
        try:
            self.repair(path)
        except RefusedError as error:
            # A symlink. As a fault of the storage, it makes the bot keep the message and retry.
            raise StorageError(str(error)) from error
        text = day_text(self._tree.read_bytes(path) or b"") or f"# {day}\n\n"
        gap = "" if text.endswith(("\n\n", "\n\r\n")) else "\n" if text.endswith("\n") else "\n\n"
        self._tree.write(path, (text + gap + "".join(map(write_entry, messages))).encode())


def is_damaged(data: bytes) -> bool:
    """A crash leaves runs of NUL, or half a character. A day saved as UTF-16 is not damaged."""
    with suppress(UnicodeDecodeError):
        if "\0" not in data.decode():
            return False
    try:
        return not (encoding_of(data).name.startswith(("utf_16", "utf_32")) and "#" in decode(data))
    except UnreadableError:
        return True


def day_text(data: bytes) -> str:
    """The text of a day's file. A damaged one is read line by line, so one bad byte costs one."""
    if not is_damaged(data):
        return decode(data)
    lines = []
    # A long run of NUL stands where lines were lost, so the text after it starts a new line.
    for line in re.sub(rb"\0{16,}", b"\n\n", data).replace(b"\0", b"").splitlines(keepends=True):
        with suppress(UnreadableError):
            lines.append(decode(line))
    return "".join(lines).lstrip()


def _day_of(path: str) -> str:
    return path.removeprefix(f"{JOURNAL}/").removesuffix(".md")
