"""Reminders. Due times live in state.sqlite and are polled, so no restart or sleep loses one."""

import re
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from dormouse.assistant.agenda import events, following
from dormouse.assistant.home import Home
from dormouse.dates import Lead, Schedule, read_lead, read_reminder, read_schedule, spoken
from dormouse.errors import NotFoundError, RefusedError
from dormouse.memory import Fact

_LATE_AFTER = timedelta(minutes=5)
_CLOCK_WAS_WRONG = timedelta(hours=1)
_LISTED_AFTER_SENDING = timedelta(days=1)
_SAME_OCCASION = timedelta(hours=18)
_FOLLOWED_FOR = timedelta(days=31)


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

    @property
    def is_daily(self) -> bool:
        return bool(re.match(r"every (?:day|weekday|(?:\d+ )?(?:minute|hour))", self.repeats))

    def describe(self) -> str:
        remarks = [self.repeats, "" if self.status == "waiting" else self.status]
        remark = "; ".join(filter(None, remarks))
        return f"{self.when}: {self.text}" + (f" ({remark})" if remark else "")


@dataclass(frozen=True)
class Due:
    """A reminder that should be sent now."""

    reminder: Reminder
    late: bool
    event: str = ""
    """The event that it is about, with its time as it is now."""

    @property
    def message(self) -> str:
        late = f"\nThis is late: it was due on {self.reminder.when}." if self.late else ""
        event = self.event and f"\n{self.event}"
        return f"Reminder: {self.reminder.text}{event}{late}"


@dataclass(frozen=True)
class Logged:
    """One time that a reminder went out, or was marked done ahead of that."""

    text: str
    time: datetime
    done: datetime | None

    @property
    def outcome(self) -> str:
        return f"marked done at {self.done:%H:%M}" if self.done else "sent, not marked done"


def add(home: Home, request: str) -> Reminder:
    """Set a reminder from a request such as "on Friday at 9 to call Priya"."""
    lead = read_lead(request)
    reminder = lead and _before_an_event(home, lead, lead.text)
    reminder = reminder or _insert(home, *read_reminder(request, home.now()))
    follow_events(home)
    return reminder


def add_at(home: Home, when: str, text: str) -> Reminder:
    """The same, with the time and the text given apart."""
    lead = read_lead(when)
    reminder = lead and _before_an_event(home, lead, _checked(text))
    return reminder or _insert(home, read_schedule(when, home.now()), text)


def reword(home: Home, id: int, text: str) -> Reminder:
    return _update(home, id, text=_checked(text))


def confirmation(reminder: Reminder) -> str:
    repeats = f", then {reminder.repeats}" if reminder.repeats else ""
    return f"I will remind you on {reminder.when}{repeats}: {reminder.text}"


def upcoming(home: Home) -> list[Reminder]:
    """Waiting reminders, and those sent in the last day but not done. Soonest first."""
    since = _stamp(home.now() - _LISTED_AFTER_SENDING)
    rows = home.state.rows(
        "SELECT * FROM reminders WHERE status = 'waiting' OR (status = 'sent' AND sent > ?)",
        (since,),
    )
    return _in_order(home, rows)


def today(home: Home) -> list[Reminder]:
    return [reminder for reminder in upcoming(home) if reminder.due.date() <= home.now().date()]


def move(home: Home, id: int, when: str) -> Reminder:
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


def snooze(home: Home, id: int, when: str = "10 minutes") -> Reminder:
    """Remind once more at `when`. A reminder that repeats keeps its schedule as well."""
    with home.state.transaction():
        row, now = _row(home, id), home.now()
        if row["status"] in ("done", "cancelled"):
            return _reminder(home, row)
        moment = _stamp(read_schedule(when, now).moment(now.tzinfo))
        if row["rule"]:
            return _update(home, id, snoozed=moment)
        return _update(home, id, status="waiting", start=moment)


def done(home: Home, id: int) -> Reminder:
    """For a reminder that repeats, only this time is done."""
    with home.state.transaction():
        row, now = _row(home, id), home.now()
        if row["status"] in ("waiting", "sent"):
            _log_done(home, id, now)
        if row["rule"] or row["status"] == "cancelled":
            return _update(home, id, snoozed=None)
        return _update(home, id, status="done")


def cancel(home: Home, id: int) -> Reminder:
    with home.state.transaction():
        _row(home, id)
        return _update(home, id, status="cancelled", snoozed=None, event=None)


def due(home: Home) -> list[Due]:
    """What to send now. However many of its times were missed, a reminder is due once."""
    _rewind(home)
    now = home.now().astimezone(UTC)
    waiting = _in_order(home, home.state.rows("SELECT * FROM reminders WHERE status = 'waiting'"))
    waits = ((reminder, now - reminder.due.astimezone(UTC)) for reminder in waiting)
    found = [(reminder, wait) for reminder, wait in waits if wait >= timedelta()]
    if found and follow_events(home):
        return due(home)
    return [Due(each, wait > _LATE_AFTER, _event_line(home, each.id)) for each, wait in found]


def mark_sent(home: Home, sent: Due) -> None:
    """Call after sending, so that a crash in between repeats a reminder and never drops it."""
    id, now = sent.reminder.id, home.now()
    with home.state.transaction():
        rows = home.state.rows("SELECT * FROM reminders WHERE id = ? AND status = 'waiting'", (id,))
        if not rows or _reminder(home, rows[0]).due.timestamp() != sent.reminder.due.timestamp():
            return  # Moved, cancelled or forgotten while it was being sent.
        home.state.rows(
            "INSERT INTO reminder_log (reminder, sent) VALUES (?, ?)", (id, _stamp(now))
        )
        rest = _schedule(rows[0]).after(now)
        if rest:
            snoozed = rows[0]["snoozed"]
            snoozed = snoozed if snoozed and snoozed > _stamp(now) else None
            _update(home, id, sent=_stamp(now), snoozed=snoozed, **_columns(rest))
        else:
            last = _columns(Schedule(sent.reminder.due.astimezone(UTC)))
            _update(home, id, status="sent", sent=_stamp(now), snoozed=None, **last)


def between(home: Home, first: date, last: date) -> list[Reminder]:
    """Each time that one is still due between two days. Of a day's many, only the first."""
    zone, found = home.settings.zone, []
    for row in home.state.rows("SELECT * FROM reminders WHERE status = 'waiting'"):
        reminder, schedule = _reminder(home, row), _schedule(row)
        frequent = re.search("HOURLY|MINUTELY", row["rule"]) or " from " in row["wording"]
        eve = datetime.combine(first, time(), zone) - timedelta(seconds=1)
        rest = schedule if reminder.due > eve else schedule.after(eve)
        while rest and (due := rest.moment(zone).astimezone(zone)).date() <= last:
            found.append(replace(reminder, due=due))
            rest = rest.after(datetime.combine(due, time.max, zone) if frequent else due)
    return found


def log(home: Home, first: date, last: date) -> list[Logged]:
    """The reminders that went out or were marked done between two days, in order."""
    zone = home.settings.zone
    limits = [_stamp(datetime.combine(day, time(), zone)) for day in (first, last + timedelta(1))]
    rows = home.state.rows(
        "SELECT text, log.sent, log.done, coalesce(log.sent, log.done) AS time"
        " FROM reminder_log AS log JOIN reminders ON id = reminder"
        " WHERE time >= ? AND time < ? ORDER BY time",
        limits,
    )

    def local(stamp: str) -> datetime:
        return datetime.fromisoformat(stamp).astimezone(zone)

    return [Logged(r["text"], local(r["time"]), r["done"] and local(r["done"])) for r in rows]


def follow_events(home: Home) -> bool:
    """Tie reminders to their events, and move or cancel them with those. True if any did."""
    rows = home.state.rows(
        "SELECT * FROM reminders WHERE rule = '' AND start > ?"
        " AND (status = 'waiting' OR event NOTNULL AND (status = 'sent' OR anchor LIKE '-%'))",
        (_stamp(home.now() - _FOLLOWED_FOR),),
    )
    if not rows:
        return False
    facts, upcoming = {f.id: f for f in home.memory.notes.facts()}, events.upcoming(home)
    changed = False
    for row in rows:
        reminder = _reminder(home, row)
        if row["event"] is None:
            if event := following.event_for(home, upcoming, reminder.text, reminder.due):
                _update(home, reminder.id, event=event.fact.id, anchor=following.anchor(event.when))
        elif (fact := following.latest(facts, row["event"])) and (
            new := _followed(home, row, fact)
        ):
            _update(home, reminder.id, **new)
            changed = True
    return changed


def tied_to(home: Home, ids: Collection[str]) -> list[Reminder]:
    """The reminders that follow the events with these fact ids."""
    rows = home.state.rows("SELECT * FROM reminders WHERE event NOTNULL AND status != 'done'")
    facts = {fact.id: fact for fact in home.memory.notes.facts()}
    latest = ((row, following.latest(facts, row["event"])) for row in rows)
    return _in_order(home, [row for row, fact in latest if fact and fact.id in ids])


def _followed(home: Home, row: sqlite3.Row, fact: Fact) -> dict[str, str]:
    """The columns that change. A dash before the anchor marks a cancellation that undo reverses."""
    when, old = events.occasion_of(fact, home.now().date()), row["anchor"].lstrip("-")
    if when is None:
        return {}
    if fact.status == "superseded":
        called_off = row["status"] == "waiting" and (fact.until or when.last) <= when.last
        return {"status": "cancelled", "anchor": f"-{old}"} if called_off else {}
    if (new := following.anchor(when)) == row["anchor"]:
        return {}
    due = following.shifted(_reminder(home, row).due, old, new)
    was_sent = row["status"] == "sent" and due <= home.now()
    return {"status": "sent" if was_sent else "waiting", "start": _stamp(due), "anchor": new}


def _before_an_event(home: Home, lead: Lead, text: str) -> Reminder | None:
    if not events.matching(events.upcoming(home), lead.event):
        return None
    event, now = events.find(home, lead.event), home.now()
    wall = following.time_before(event, lead, now.date())
    reminder = _insert(home, read_schedule(f"{wall:%Y-%m-%dT%H:%M}", now), text or event.title)
    if event.when.yearly:
        return reminder
    return _update(home, reminder.id, event=event.fact.id, anchor=following.anchor(event.when))


def _event_line(home: Home, id: int) -> str:
    if not (event := _row(home, id)["event"]):
        return ""
    fact = following.latest({f.id: f for f in home.memory.notes.facts()}, event)
    found = (e for e in events.upcoming(home) if fact and e.fact.id == fact.id)
    return next((f"{e.title}: {e.when.spoken}" for e in found), "")


def _log_done(home: Home, id: int, now: datetime) -> None:
    """Against the last time that it went out, or on its own if that was not in the last hours."""
    last = home.state.rows(
        "SELECT rowid, done FROM reminder_log WHERE reminder = ? AND coalesce(sent, done) > ?"
        " ORDER BY rowid DESC LIMIT 1",
        (id, _stamp(now - _SAME_OCCASION)),
    )
    if not last:
        home.state.rows(
            "INSERT INTO reminder_log (reminder, done) VALUES (?, ?)", (id, _stamp(now))
        )
    elif not last[0]["done"]:
        home.state.rows(
            "UPDATE reminder_log SET done = ? WHERE rowid = ?", (_stamp(now), last[0][0])
        )


def _rewind(home: Home) -> None:
    """Reschedule reminders that were sent while the clock was wrongly set in the future."""
    now = home.now()
    query = "SELECT * FROM reminders WHERE sent > ? AND status IN ('waiting', 'sent')"
    for row in home.state.rows(query, (_stamp(now + _CLOCK_WAS_WRONG),)):
        rest = replace(_schedule(row), start=datetime.fromisoformat(row["first"])).after(now)
        columns = {"status": "waiting", **_columns(rest)} if rest else {}
        _update(home, row["id"], sent=_stamp(now), **columns)


def _insert(home: Home, schedule: Schedule, text: str) -> Reminder:
    values = {"text": _checked(text), **_columns(schedule)}
    with home.state.transaction() as db:
        # A retried turn must not set the same reminder twice.
        same = db.execute(
            "SELECT * FROM reminders WHERE status = 'waiting'"
            " AND text = :text AND start = :start AND rule = :rule",
            values,
        ).fetchone()
        if same:
            return _reminder(home, same)
        added = db.execute(
            "INSERT INTO reminders (text, first, start, rule, wording)"
            " VALUES (:text, :start, :start, :rule, :wording)",
            values,
        )
        return _reminder(home, _row(home, added.lastrowid or 0))


def _checked(text: str) -> str:
    if not text.strip():
        raise RefusedError("A reminder needs a text. Say what it is for.")
    return text.strip().encode(errors="replace").decode()


def _update(home: Home, id: int, **columns: str | None) -> Reminder:
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    home.state.rows(f"UPDATE reminders SET {assignments} WHERE id = :id", {**columns, "id": id})
    return _reminder(home, _row(home, id))


def _row(home: Home, id: int) -> sqlite3.Row:
    rows = home.state.rows("SELECT * FROM reminders WHERE id = ?", (str(id),))
    if not rows:
        raise NotFoundError(f"There is no reminder {id}. List the reminders to see their numbers.")
    return rows[0]


def _columns(schedule: Schedule) -> dict[str, str]:
    return {"start": schedule.start.isoformat(), "rule": schedule.rule, "wording": schedule.wording}


def _schedule(row: sqlite3.Row) -> Schedule:
    return Schedule(datetime.fromisoformat(row["start"]), row["rule"], row["wording"])


def _reminder(home: Home, row: sqlite3.Row) -> Reminder:
    zone = home.now().tzinfo
    moment = _schedule(row).moment(zone)
    if row["snoozed"]:
        moment = min(moment, datetime.fromisoformat(row["snoozed"]))
    return Reminder(row["id"], row["text"], moment.astimezone(zone), row["wording"], row["status"])


def _in_order(home: Home, rows: list[sqlite3.Row]) -> list[Reminder]:
    reminders = (_reminder(home, row) for row in rows)
    return sorted(reminders, key=lambda reminder: (reminder.due.timestamp(), reminder.id))


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
