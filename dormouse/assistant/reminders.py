"""Reminders. Due times live in state.sqlite and are polled, so no restart or sleep loses one."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from dormouse.dates import Schedule, read_reminder, read_schedule, spoken
from dormouse.errors import NotFoundError, RefusedError
from dormouse.llm import read_only

if TYPE_CHECKING:
    from dormouse.assistant import Home

_LATE_AFTER = timedelta(minutes=5)
_CLOCK_WAS_WRONG = timedelta(hours=1)
_LISTED_AFTER_SENDING = timedelta(days=1)


@dataclass(frozen=True)
class Reminder:
    """`status` is waiting, sent, done or cancelled. `due` is in the owner's zone."""

    id: int
    text: str
    due: datetime
    repeats: str
    status: str

    @property
    def when(self) -> str:
        return spoken(self.due)

    def describe(self) -> str:
        remarks = [self.repeats, "" if self.status == "waiting" else self.status]
        remark = "; ".join(filter(None, remarks))
        return f"{self.when}: {self.text}" + (f" ({remark})" if remark else "")


@dataclass(frozen=True)
class Due:
    """A reminder that should be sent now."""

    reminder: Reminder
    late: bool

    @property
    def message(self) -> str:
        late = f"\nThis is late: it was due on {self.reminder.when}." if self.late else ""
        return f"Reminder: {self.reminder.text}{late}"


def add(home: "Home", request: str) -> Reminder:
    """Set a reminder from a request such as "on Friday at 9 to call Priya"."""
    return _insert(home, *read_reminder(request, home.now()))


def confirmation(reminder: Reminder) -> str:
    repeats = f", then {reminder.repeats}" if reminder.repeats else ""
    return f"I will remind you on {reminder.when}{repeats}: {reminder.text}"


def upcoming(home: "Home") -> list[Reminder]:
    """Waiting reminders, and those sent in the last day but not done. Soonest first."""
    since = _stamp(home.now() - _LISTED_AFTER_SENDING)
    rows = home.state.rows(
        "SELECT * FROM reminders WHERE status = 'waiting' OR (status = 'sent' AND sent > ?)",
        (since,),
    )
    return _in_order(home, rows)


def today(home: "Home") -> list[Reminder]:
    return [reminder for reminder in upcoming(home) if reminder.due.date() <= home.now().date()]


def move(home: "Home", id: int, when: str) -> Reminder:
    """Give a reminder a new time. One that repeats goes on repeating unless `when` says how."""
    with home.state.transaction():
        row = _row(home, id)
        now, old = home.now(), _schedule(row)
        schedule = read_schedule(when, now, old.moment(now.tzinfo).astimezone(now.tzinfo))
        if old.rule and not schedule.rule:
            raise RefusedError(
                f"That reminder repeats {old.wording}. Give its whole new schedule, as in "
                "“every Monday at 10”, or snooze it to be reminded once more."
            )
        first = schedule.start.isoformat()
        return _update(home, id, status="waiting", snoozed=None, first=first, **_columns(schedule))


def snooze(home: "Home", id: int, when: str = "10 minutes") -> Reminder:
    """Remind once more at `when`. A reminder that repeats keeps its schedule as well."""
    with home.state.transaction():
        row, now = _row(home, id), home.now()
        if row["status"] in ("done", "cancelled"):
            return _reminder(home, row)
        moment = _stamp(read_schedule(when, now).moment(now.tzinfo))
        if row["rule"]:
            return _update(home, id, snoozed=moment)
        return _update(home, id, status="waiting", start=moment)


def done(home: "Home", id: int) -> Reminder:
    """For a reminder that repeats, only this time is done."""
    with home.state.transaction():
        row = _row(home, id)
        if row["rule"] or row["status"] == "cancelled":
            return _update(home, id, snoozed=None)
        return _update(home, id, status="done")


def cancel(home: "Home", id: int) -> Reminder:
    with home.state.transaction():
        _row(home, id)
        return _update(home, id, status="cancelled", snoozed=None)


def due(home: "Home") -> list[Due]:
    """What to send now. However many of its times were missed, a reminder is due once."""
    _rewind(home)
    now = home.now().astimezone(UTC)
    waiting = _in_order(home, home.state.rows("SELECT * FROM reminders WHERE status = 'waiting'"))
    waits = ((reminder, now - reminder.due.astimezone(UTC)) for reminder in waiting)
    return [Due(reminder, wait > _LATE_AFTER) for reminder, wait in waits if wait >= timedelta()]


def mark_sent(home: "Home", sent: Due) -> None:
    """Call after sending, so that a crash in between repeats a reminder and never drops it."""
    id, now = sent.reminder.id, home.now()
    with home.state.transaction():
        rows = home.state.rows("SELECT * FROM reminders WHERE id = ? AND status = 'waiting'", (id,))
        if not rows or _reminder(home, rows[0]).due.timestamp() != sent.reminder.due.timestamp():
            return  # Moved, cancelled or forgotten while it was being sent.
        rest = _schedule(rows[0]).after(now)
        if rest:
            snoozed = rows[0]["snoozed"]
            snoozed = snoozed if snoozed and snoozed > _stamp(now) else None
            _update(home, id, sent=_stamp(now), snoozed=snoozed, **_columns(rest))
        else:
            last = _columns(Schedule(sent.reminder.due.astimezone(UTC)))
            _update(home, id, status="sent", sent=_stamp(now), snoozed=None, **last)


def tools(home: "Home") -> list[Callable[..., str]]:
    """Reminder tools for the model. Their docstrings are the tool descriptions."""

    def set_reminder(when: str, text: str) -> str:
        """Set a reminder, then tell the owner the absolute time that comes back.

        Args:
            when: In English and local time: "Friday at 09:00", "in 20 minutes",
                "2026-03-06 14:30", "every weekday at 08:30", "every month on the 1st at 10:00".
            text: What to remind them of, in their language.
        """
        if not text.strip():
            raise RefusedError("A reminder needs a text. Say what it is for.")
        reminder = _insert(home, read_schedule(when, home.now()), text.strip())
        return f"Set as number {reminder.id}. {reminder.describe()}"

    @read_only
    def list_reminders() -> str:
        """List the owner's reminders with their numbers."""
        lines = [f"{reminder.id}. {reminder.describe()}" for reminder in upcoming(home)]
        return "\n".join(lines) or "There are no reminders."

    def move_reminder(number: int, when: str) -> str:
        """Give a reminder a new time.

        Args:
            number: From list_reminders.
            when: As for set_reminder. For one that repeats, the whole new schedule.
        """
        return f"Moved. {move(home, number, when).describe()}"

    def cancel_reminder(number: int) -> str:
        """Cancel a reminder for good, repeats included.

        Args:
            number: From list_reminders.
        """
        return cancel(home, number).describe()

    return [set_reminder, list_reminders, move_reminder, cancel_reminder]


def _rewind(home: "Home") -> None:
    """Reschedule reminders that were sent while the clock was wrongly set in the future."""
    now = home.now()
    query = "SELECT * FROM reminders WHERE sent > ? AND status IN ('waiting', 'sent')"
    for row in home.state.rows(query, (_stamp(now + _CLOCK_WAS_WRONG),)):
        rest = replace(_schedule(row), start=datetime.fromisoformat(row["first"])).after(now)
        columns = {"status": "waiting", **_columns(rest)} if rest else {}
        _update(home, row["id"], sent=_stamp(now), **columns)


def _insert(home: "Home", schedule: Schedule, text: str) -> Reminder:
    values = {"text": text.encode(errors="replace").decode(), **_columns(schedule)}
    with home.state.transaction() as db:
        # A retried turn must not set the same reminder twice.
        same = db.execute(
            "SELECT * FROM reminders WHERE status = 'waiting'"
            " AND text = :text AND start = :start AND rule = :rule",
            values,
        ).fetchone()
        row = (
            same
            or db.execute(
                "INSERT INTO reminders (text, first, start, rule, wording)"
                " VALUES (:text, :start, :start, :rule, :wording) RETURNING *",
                values,
            ).fetchall()[0]
        )
    return _reminder(home, row)


def _update(home: "Home", id: int, **columns: str | None) -> Reminder:
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    home.state.rows(f"UPDATE reminders SET {assignments} WHERE id = :id", {**columns, "id": id})
    return _reminder(home, _row(home, id))


def _row(home: "Home", id: int) -> sqlite3.Row:
    rows = home.state.rows("SELECT * FROM reminders WHERE id = ?", (str(id),))
    if not rows:
        raise NotFoundError(f"There is no reminder {id}. List the reminders to see their numbers.")
    return rows[0]


def _columns(schedule: Schedule) -> dict[str, str]:
    return {"start": schedule.start.isoformat(), "rule": schedule.rule, "wording": schedule.wording}


def _schedule(row: sqlite3.Row) -> Schedule:
    return Schedule(datetime.fromisoformat(row["start"]), row["rule"], row["wording"])


def _reminder(home: "Home", row: sqlite3.Row) -> Reminder:
    zone = home.now().tzinfo
    moment = _schedule(row).moment(zone)
    if row["snoozed"]:
        moment = min(moment, datetime.fromisoformat(row["snoozed"]))
    return Reminder(row["id"], row["text"], moment.astimezone(zone), row["wording"], row["status"])


def _in_order(home: "Home", rows: list[sqlite3.Row]) -> list[Reminder]:
    reminders = (_reminder(home, row) for row in rows)
    return sorted(reminders, key=lambda reminder: (reminder.due.timestamp(), reminder.id))


def _stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="seconds")
