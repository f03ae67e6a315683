"""One-time warnings for the owner, such as a failed backup or a nearly spent budget."""

from dataclasses import dataclass

from dormouse.state.database import Database

_EVENT = "event: "


@dataclass(frozen=True)
class Notice:
    key: str
    text: str


class Notices:
    def __init__(self, database: Database) -> None:
        self._database = database

    def post(self, key: str, text: str) -> None:
        """A key that is posted again is not told again until it has been cleared."""
        with self._database.transaction(durable=False) as db:
            db.execute(
                "INSERT INTO notices (key, text) VALUES (?, ?)"
                " ON CONFLICT (key) DO UPDATE SET text = excluded.text",
                (key, text),
            )

    def announce(self, text: str) -> None:
        """For an event rather than a lasting problem: it is told once, and then dropped."""
        self.post(f"{_EVENT}{text}", text)

    def clear(self, key: str) -> None:
        """Withdraw a notice. It writes nothing if there is none."""
        if self._database.rows("SELECT 1 FROM notices WHERE key = ?", (key,)):
            with self._database.transaction(durable=False) as db:
                db.execute("DELETE FROM notices WHERE key = ?", (key,))

    def standing(self) -> list[Notice]:
        return [Notice(*row) for row in self._database.rows("SELECT key, text FROM notices")]

    def untold(self) -> list[Notice]:
        rows = self._database.rows("SELECT key, text FROM notices WHERE NOT told")
        return [Notice(*row) for row in rows]

    def told(self, notice: Notice) -> None:
        with self._database.transaction(durable=False) as db:
            db.execute("UPDATE notices SET told = 1 WHERE key = ?", (notice.key,))
            db.execute("DELETE FROM notices WHERE told AND key LIKE ?", (f"{_EVENT}%",))
