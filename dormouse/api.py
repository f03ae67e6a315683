"""The Python API. Each method imports what it needs, so opening a home loads no model."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import TYPE_CHECKING, Self

from dormouse.errors import RefusedError, storage_error
from dormouse.home import Home
from dormouse.memory import Change, Message, Origin
from dormouse.memory.formats.origin import ORIGINS
from dormouse.notes.facts import ListedFact, Saved, listed, remember

if TYPE_CHECKING:
    from dormouse.dream import DreamResult
    from dormouse.forget.results import Receipt
    from dormouse.recall import Hit, Recollection

_TEXT = "a str"
_TIME = "a datetime, such as datetime.fromisoformat('2026-03-03T10:00')"
_NUMBER = "an int"
_PATH = "a folder's path"
_TYPES: dict[str, type | UnionType] = {
    _TEXT: str,
    _TIME: datetime,
    _NUMBER: int,
    _PATH: str | PathLike,
}


class Memory:
    """One owner's memory. It may be open in several threads and processes at once."""

    def __init__(
        self, home: str | PathLike[str] | Home | None = None, *, now: datetime | None = None
    ) -> None:
        """A missing home is created, and the default is the command line's.

        `now` stands in for the clock. Any time without a zone is in the home's.
        """
        if not isinstance(home, Home):
            _check("home", home, _PATH, optional=True)
            _check("now", now, _TIME, optional=True)
            home = Home.at(None if home is None else Path(home), now)
        self._home: Home | None = home

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        home, self._home = self._home, None
        if home:
            home.close()

    def add(
        self,
        text: str,
        role: Origin = "owner",
        *,
        speaker: str | None = None,
        time: datetime | None = None,
    ) -> Message:
        """Put a message in the journal. Only the owner's become facts without review."""
        from dormouse.notes.messages import hear

        _check("text", text, _TEXT)
        _check("speaker", speaker, _TEXT, optional=True)
        _check("time", time, _TIME, optional=True)
        if role not in ORIGINS:
            raise RefusedError(f"{role!r} is not a role. Use one of {', '.join(ORIGINS)}.")
        if not text.strip():
            raise RefusedError("The message is empty. Give its text.")
        with self._open() as home:
            return hear(home, text, origin=role, speaker=speaker, time=_zoned(home, time))

    def remember(self, text: str, about: str | None = None, *, verified: bool = False) -> Saved:
        """Save a fact in the owner's words. Contact details need `verified`."""
        _check("text", text, _TEXT)
        _check("about", about, _TEXT, optional=True)
        with self._open() as home:
            return remember(home, text, about, verified=verified)

    def recall(
        self,
        text: str,
        *,
        budget: int | None = None,
        now: datetime | None = None,
        for_agent: bool = False,
    ) -> "Recollection":
        """`block` goes with the message, and `always` in the system prompt.

        With `for_agent`, `always` is empty and what the owner keeps out is not found.
        """
        from dormouse.notes.always import always

        _check("text", text, _TEXT)
        _check("budget", budget, _NUMBER, optional=True)
        _check("now", now, _TIME, optional=True)
        with self._open(for_agent) as home:
            at = _zoned(home, now)
            known = None if for_agent else always(home, at, wait=True)
            recalled = home.recall.recall(text, at, budget=budget, always=known, wait=True)
            if known is not None:
                return replace(recalled, always=known.text)
            hits = tuple(_for_agent(home, recalled.hits))
            block = home.recall.secrets().mask_known(recalled.block)
            return replace(recalled, block=block, hits=hits, relevant=hits)

    def search(self, text: str, limit: int = 10, *, for_agent: bool = False) -> "list[Hit]":
        """The best passages of the notes and the journal."""
        _check("text", text, _TEXT)
        _check("limit", limit, _NUMBER)
        with self._open(for_agent) as home:
            hits = home.recall.search(text, home.now(), limit, wait=True)
            return _for_agent(home, hits) if for_agent else hits

    def facts(self) -> list[ListedFact]:
        with self._open() as home:
            return listed(home)

    def dream(
        self,
        *,
        force: bool = False,
        if_due: bool = False,
        dry_run: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> "DreamResult":
        """Turn what has been said into facts. `force` lifts the 23-hour rest."""
        from dormouse.notes.dreams import dream

        with self._open() as home:
            return dream(home, force=force, if_due=if_due, dry_run=dry_run, progress=progress)

    def undo(self, *ids: str) -> list[Change]:
        """Take back all of these changes, or none."""
        for id in ids:
            _check("ids", id, _TEXT)
        with self._open() as home:
            return home.memory.undo(ids)

    def forget(self, text: str) -> "Receipt":
        """Erase for good whatever has `text` as whole words."""
        from dormouse.forget.forget import forget

        _check("text", text, _TEXT)
        with self._open() as home:
            return forget(home, text)

    @contextmanager
    def _open(self, for_agent: bool = False) -> Iterator[Home]:
        if (home := self._home) is None:
            raise RefusedError("This memory is closed. Open another.")
        try:
            if for_agent:
                from dormouse.notes.sharing import SharedHome

                home = SharedHome(home)
            yield home
        except OSError as error:
            raise storage_error(error.filename or "the disk", error) from error


def _check(name: str, value: object, wanted: str, *, optional: bool = False) -> None:
    if not isinstance(value, _TYPES[wanted]) and not (optional and value is None):
        raise RefusedError(f"`{name}` cannot be of type {type(value).__name__}. Pass {wanted}.")


def _for_agent(home: Home, hits: "Iterable[Hit]") -> "list[Hit]":
    secrets = home.recall.secrets()
    return [replace(hit, text=secrets.mask_known(hit.text)) for hit in hits]


def _zoned(home: Home, time: datetime | None) -> datetime:
    zone = home.settings.zone
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(zone) if time else home.now()
