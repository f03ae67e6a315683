"""The durable queue between fetching an update and having answered it."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from datetime import datetime, timedelta

from dormouse.bot.inbound.incognito_gate import IncognitoGate, Switch
from dormouse.bot.inbound.incoming import Incoming
from dormouse.memory import message_id as make_id
from dormouse.state import State

# Attempts (the column `strikes`) are counted before the work starts, so that an update which
# crashes the process is caught too. An exception counts extra.
ERROR_PENALTY = 2
RETRY_ALONE_AT = 3  # from here on, an update is not grouped with its burst
MAX_ATTEMPTS = 6

_COLUMNS = ", ".join(field.name for field in fields(Incoming))
_NO_TEXT = "text = '', quote = '', speaker = '', file_name = ''"
# Telegram gives up on an update after a day; a Retry button lasts two months.
_KEPT = {"done": timedelta(days=3), "aside": timedelta(days=60)}


@dataclass(frozen=True)
class QueuedUpdate:
    position: int
    attempts: int
    parts_sent: int
    item: Incoming
    incognito: bool = False
    switch: Switch | None = None


class Inbox:
    def __init__(self, state: State, bot_id: int) -> None:
        self._state = state
        self._bot_id = bot_id
        self.incognito = IncognitoGate(state, bot_id)

    def journal_id(self, message_id: int, part: str = "") -> str:
        """The same however often the message is delivered or edited."""
        return make_id("telegram", self._bot_id, message_id, part)

    def store(self, items: Sequence[Incoming], now: datetime) -> list[Incoming]:
        """Returns those that had not been delivered before."""
        slots = ", ".join("?" * (len(fields(Incoming)) + 2))
        seen = "SELECT 1 FROM inbox WHERE bot_id = ? AND update_id = ?"
        insert = f"INSERT INTO inbox (bot_id, received, {_COLUMNS}) VALUES ({slots})"
        stamp = (self._bot_id, int(now.timestamp()))
        new = []
        with self._state.transaction() as db:
            for item in items:
                if not db.execute(seen, (self._bot_id, item.update_id)).fetchone():
                    db.execute(insert, stamp + astuple(self.incognito.storable(db, item, now)))
                    new.append(item)
        return new

    def waiting(self, limit: int) -> list[QueuedUpdate]:
        rows = self._state.rows(
            f"SELECT position, strikes, parts_sent, {_COLUMNS} FROM inbox"
            " WHERE status = 'waiting' ORDER BY position LIMIT ?",
            (limit,),
        )
        stored = (QueuedUpdate(row[0], row[1], row[2], Incoming(*tuple(row)[3:])) for row in rows)
        return [self._with_held(e) if e.item.kind == "incognito" else e for e in stored]

    def count_attempt(self, entries: Iterable[QueuedUpdate], weight: int = 1) -> None:
        self._set(f"strikes = strikes + {weight:d}", entries)

    def put_back(self, entries: Iterable[QueuedUpdate]) -> None:
        self._set("strikes = 0", entries)

    def record_sent(self, entries: Iterable[QueuedUpdate], parts: int) -> None:
        self._set(f"parts_sent = {parts:d}", entries)

    def finish(self, entries: Sequence[QueuedUpdate]) -> None:
        self._set(f"status = 'done', file_id = '', {_NO_TEXT}", entries)
        for entry in entries:
            self.incognito.held.pop(entry.item.update_id, None)

    def set_aside(self, entries: Iterable[QueuedUpdate], *, journalled: bool) -> None:
        """Keeps them for a Retry, with their text unless the journal has it."""
        self._set("status = 'aside'" + (f", {_NO_TEXT}" if journalled else ""), entries)

    def hold_from(self, entries: Sequence[QueuedUpdate], first: Incoming, now: datetime) -> None:
        """Go incognito as of `first`, for it and for all that waits behind it."""
        start = next(e.position for e in entries if e.item.update_id == first.update_id)
        columns = ", ".join(f"{field.name} = ?" for field in fields(Incoming))
        with self._state.transaction() as db:
            self.put_back(entries)
            for entry in (e for e in self.waiting(-1) if e.position >= start and not e.incognito):
                item = first if entry.position == start else entry.item
                stored = astuple(self.incognito.storable(db, item, now, asks=item is first))
                db.execute(
                    f"UPDATE inbox SET {columns} WHERE position = ?", (*stored, entry.position)
                )
        self._state.scrub()  # the overwritten text is still in SQLite's log

    def _with_held(self, entry: QueuedUpdate) -> QueuedUpdate:
        """After a restart only the placeholder is left."""
        item = self.incognito.held.get(entry.item.update_id, entry.item)
        switch = Switch(entry.item.text) if entry.item.text else None
        return replace(entry, item=item, incognito=True, switch=switch)

    def _set(self, assignments: str, entries: Iterable[QueuedUpdate]) -> None:
        with self._state.transaction() as db:
            positions = [(entry.position,) for entry in entries]
            db.executemany(f"UPDATE inbox SET {assignments} WHERE position = ?", positions)


def requeue(state: State, positions: Iterable[int]) -> None:
    """Puts updates that were set aside back in the queue."""
    with state.transaction() as db:
        db.executemany(
            "UPDATE inbox SET status = 'waiting', strikes = 0"
            " WHERE position = ? AND status = 'aside'",
            [(position,) for position in positions],
        )


def prune(state: State, now: datetime) -> None:
    with state.transaction() as db:
        for status, kept in _KEPT.items():
            before = (now - kept).timestamp()
            db.execute("DELETE FROM inbox WHERE status = ? AND received < ?", (status, before))
