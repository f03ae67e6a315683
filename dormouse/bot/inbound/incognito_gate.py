"""Decides, as each update arrives, whether its content may be written to the inbox."""

import sqlite3
from dataclasses import replace
from datetime import datetime
from enum import StrEnum

from dormouse.bot.inbound.incoming import Incoming
from dormouse.chat.incognito import IDLE, switch_in
from dormouse.state import State

_OPEN = "bot_id = ? AND last_message IS NULL"


class Switch(StrEnum):
    """What a request to go on or off the record did."""

    ON = "on"
    OFF = "off"
    ALREADY_OFF = "already off"


class IncognitoGate:
    """An incognito update is held in memory. The inbox gets a placeholder with only its numbers.

    Whether incognito is on is stored, so it outlasts a restart.
    """

    def __init__(self, state: State, bot_id: int) -> None:
        self.held: dict[int, Incoming] = {}  # by update id
        self._state = state
        self._bot_id = bot_id

    def storable(
        self, db: sqlite3.Connection, item: Incoming, now: datetime, *, asks: bool = False
    ) -> Incoming:
        """Call once for each new update, in order. A placeholder's text is a Switch, if any.

        With `asks`, a model has found that the item asks not to be kept.
        """
        if item.kind == "press":
            return item
        is_on = self._is_on(db, item)
        # In a caption or with a comma it is no command to Telegram, but the owner means the same.
        is_own = not item.speaker and item.kind != "edit" and item.command[0] in ("", "incognito")
        if switch := (True, item.text) if asks else is_own and switch_in(item.text, is_on):
            wants_on, text = switch[0] or bool(item.file_id), switch[1]
            if text or item.file_id:
                kind = item.kind if item.file_id else "text"
                self.held[item.update_id] = replace(item, kind=kind, text=text)
            return _placeholder(item, self._switch(db, item.message_id, is_on, wants_on, now))
        if is_on or (item.kind == "edit" and self._covers(db, item.message_id)):
            self._update(db, "active", int(now.timestamp()))
            self.held[item.update_id] = item
            return _placeholder(item)
        return replace(item, quote="") if self._covers(db, item.reply_to) else item

    def is_on(self) -> bool:
        return self._last_active() is not None

    def is_idle(self, now: datetime) -> bool:
        active = self._last_active()
        return active is not None and now.timestamp() - active >= IDLE.total_seconds()

    def time_out(self, now: datetime) -> None:
        """Call only once the owner has been told. What they sent before that is still incognito."""
        with self._state.transaction() as db:
            self._update(db, "timed_out", int(now.timestamp()))

    def _switch(
        self, db: sqlite3.Connection, message_id: int, is_on: bool, wants_on: bool, now: datetime
    ) -> Switch:
        if not wants_on:
            self._update(db, "last_message", message_id)
            return Switch.OFF if is_on else Switch.ALREADY_OFF
        if not is_on:
            insert = "INSERT INTO incognito (bot_id, first_message, active) VALUES (?, ?, 0)"
            db.execute(insert, (self._bot_id, message_id))
        self._update(db, "active", int(now.timestamp()))
        self._update(db, "timed_out", None)
        return Switch.ON

    def _is_on(self, db: sqlite3.Connection, item: Incoming) -> bool:
        row = db.execute(
            f"SELECT timed_out FROM incognito WHERE {_OPEN}", (self._bot_id,)
        ).fetchone()
        if row is None or row[0] is None:
            return row is not None
        if item.kind == "edit":
            return False  # it has the time and the id of the original
        if item.sent < row[0]:
            return True
        self._update(db, "last_message", item.message_id - 1)
        return False

    def _covers(self, db: sqlite3.Connection, message_id: int) -> bool:
        query = (
            "SELECT 1 FROM incognito"
            " WHERE bot_id = ?1 AND ?2 BETWEEN first_message AND coalesce(last_message, ?2)"
        )
        return db.execute(query, (self._bot_id, message_id)).fetchone() is not None

    def _last_active(self) -> int | None:
        query = f"SELECT active FROM incognito WHERE {_OPEN} AND timed_out IS NULL"
        rows = self._state.rows(query, (self._bot_id,))
        return int(rows[0][0]) if rows else None

    def _update(self, db: sqlite3.Connection, column: str, value: int | None) -> None:
        db.execute(f"UPDATE incognito SET {column} = ? WHERE {_OPEN}", (value, self._bot_id))


def _placeholder(item: Incoming, switch: str = "") -> Incoming:
    """Built from nothing, so that a field added to Incoming is left out by default."""
    return Incoming(
        item.update_id, "incognito", item.message_id, item.sent, switch, topic=item.topic
    )
