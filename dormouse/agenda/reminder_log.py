"""When each reminder went out, and when it was marked done."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from dormouse.home import Home
from dormouse.lang.translation import _

_SAME_OCCASION = timedelta(hours=18)


@dataclass(frozen=True)
class Logged:
    """One time that a reminder went out, or was marked done ahead of that."""

    text: str
    time: datetime
    done: datetime | None

    @property
    def outcome(self) -> str:
        done = self.done and _("marked done at {hour}").format(hour=f"{self.done:%H:%M}")
        return done or _("sent, not marked done")


def between(home: Home, first: date, last: date) -> list[Logged]:
    """The reminders that went out or were marked done between two days, in order."""
    zone = home.settings.zone
    limits = [stamp(datetime.combine(day, time(), zone)) for day in (first, last + timedelta(1))]
    rows = home.state.rows(
        "SELECT text, log.sent, log.done, coalesce(log.sent, log.done) AS time"
        " FROM reminder_log AS log JOIN reminders ON id = reminder"
        " WHERE time >= ? AND time < ? ORDER BY time",
        limits,
    )

    def local(stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(zone)

    return [Logged(r["text"], local(r["time"]), r["done"] and local(r["done"])) for r in rows]


def add_sent(home: Home, id: int, now: datetime) -> None:
    home.state.rows("INSERT INTO reminder_log (reminder, sent) VALUES (?, ?)", (id, stamp(now)))


def add_done(home: Home, id: int, now: datetime) -> None:
    """Against the last time that it went out, or on its own if that was not in the last hours."""
    last = home.state.rows(
        "SELECT rowid, done FROM reminder_log WHERE reminder = ? AND coalesce(sent, done) > ?"
        " ORDER BY rowid DESC LIMIT 1",
        (id, stamp(now - _SAME_OCCASION)),
    )
    if not last:
        home.state.rows("INSERT INTO reminder_log (reminder, done) VALUES (?, ?)", (id, stamp(now)))
    elif not last[0]["done"]:
        home.state.rows(
            "UPDATE reminder_log SET done = ? WHERE rowid = ?", (stamp(now), last[0][0])
        )


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
