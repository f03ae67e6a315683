"""Stores the action behind each inline button.

Telegram holds a random token for each and the action is stored here, so a button survives a
restart, cannot be forged, and is not bound by the 64 bytes of callback data.
"""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from telegram import InlineKeyboardButton, InlineKeyboardMarkup

from dormouse.bot.outbound.cards import Button
from dormouse.memory.secrets import ITS_SOURCE
from dormouse.state import State

_LIFETIME = timedelta(days=60)
_END = "\x1f"


@dataclass(frozen=True)
class Press:
    """A pressed button, with its keyboard's id and its row number."""

    button: Button
    card: str
    row: int


class Buttons:
    def __init__(self, state: State) -> None:
        self._state = state

    def store(self, rows: Sequence[Sequence[Button]], now: datetime) -> InlineKeyboardMarkup | None:
        card, made = secrets.token_hex(8), int(now.timestamp())
        with self._state.transaction() as db:
            for line, row in enumerate(rows):
                for button in row:
                    arguments = "".join(a.replace(_END, " ") + _END for a in button.arguments)
                    label = ITS_SOURCE.sub("", button.label)
                    values = (label, button.action, button.once, arguments)
                    db.execute(
                        "INSERT INTO buttons (token, card, line, made, label, action, once,"
                        " arguments) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                        (secrets.token_hex(8), card, line, made, *values),
                    )
        return self._keyboard(card)

    def press(self, token: str, update_id: int) -> Press | None:
        """None if the button is gone, or another press is using it up."""
        with self._state.transaction() as db:
            row = db.execute(
                "SELECT label, action, arguments, once, card, line FROM buttons"
                " WHERE token = ? AND coalesce(pressed_by, ?) = ?",
                (token, update_id, update_id),
            ).fetchone()
            if row is None:
                return None
            label, action, arguments, once, card, line = row
            if once:
                claim = "UPDATE buttons SET pressed_by = ? WHERE card = ? AND line = ?"
                db.execute(claim, (update_id, card, line))
        button = Button(label, action, tuple(arguments.split(_END)[:-1]), bool(once))
        return Press(button, card, line)

    def action(self, token: str) -> str:
        rows = self._state.rows("SELECT action FROM buttons WHERE token = ?", (token,))
        return str(rows[0][0]) if rows else ""

    def release(self, press: Press) -> None:
        """After a press that did not work, so that it can be tried again."""
        with self._state.transaction() as db:
            release = "UPDATE buttons SET pressed_by = NULL WHERE card = ? AND line = ?"
            db.execute(release, (press.card, press.row))

    def use_up(self, press: Press) -> InlineKeyboardMarkup | None:
        """Returns what is left of the keyboard."""
        with self._state.transaction() as db:
            db.execute("DELETE FROM buttons WHERE card = ? AND line = ?", (press.card, press.row))
        return self._keyboard(press.card)

    def _keyboard(self, card: str) -> InlineKeyboardMarkup | None:
        query = "SELECT line, label, token FROM buttons WHERE card = ? ORDER BY rowid"
        rows = [
            [InlineKeyboardButton(label, callback_data=token) for _, label, token in row]
            for _, row in groupby(self._state.rows(query, (card,)), lambda row: row[0])
        ]
        return InlineKeyboardMarkup(rows) if rows else None


def prune(state: State, now: datetime) -> None:
    with state.transaction() as db:
        db.execute("DELETE FROM buttons WHERE made < ?", ((now - _LIFETIME).timestamp(),))
