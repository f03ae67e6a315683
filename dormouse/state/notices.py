"""Things that the owner must be told, once: a part that is down, a ceiling that is near."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dormouse.state.database import State


@dataclass(frozen=True)
class Notice:
    key: str
    text: str


class Notices:
    def __init__(self, state: "State") -> None:
        self._state = state

    def post(self, key: str, text: str) -> None:
        """A key that is posted again is not told again until it has been cleared."""
        with self._state.transaction() as db:
            db.execute(
                "INSERT INTO notices (key, text) VALUES (?, ?)"
                " ON CONFLICT (key) DO UPDATE SET text = excluded.text",
                (key, text),
            )

    def clear(self, key: str) -> None:
        """The trouble is over. Cheap when there was none."""
        if self._state.rows("SELECT 1 FROM notices WHERE key = ?", (key,)):
            with self._state.transaction() as db:
                db.execute("DELETE FROM notices WHERE key = ?", (key,))

    def standing(self) -> list[Notice]:
        return [Notice(*row) for row in self._state.rows("SELECT key, text FROM notices")]

    def untold(self) -> list[Notice]:
        rows = self._state.rows("SELECT key, text FROM notices WHERE NOT told")
        return [Notice(*row) for row in rows]

    def told(self, notice: Notice) -> None:
        with self._state.transaction() as db:
            db.execute("UPDATE notices SET told = 1 WHERE key = ?", (notice.key,))
