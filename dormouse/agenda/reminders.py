"""Reminders. Due times live in state.sqlite and are polled, so no restart or sleep loses one."""

import json
import sqlite3
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from dormouse.agenda import events, following, reminder_log
from dormouse.agenda.reminder_log import stamp
from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home
from dormouse.lang.dates import (
    Schedule,
    read_lead,
    read_reminder,
    read_schedule,
    spoken,
    without_insisting,
)
from dormouse.lang.dates.glossary import in_any_language
from dormouse.lang.translation import N_, _

_LATE_AFTER = timedelta(minutes=5)
_CLOCK_WAS_WRONG = timedelta(hours=1)
_LISTED_AFTER_SENDING = timedelta(days=1)
_FOLLOWED_FOR = timedelta(days=31)
_NAG_MINUTES = (30, 60, 120, 180)  # The last gap goes on.
_NAG_FROM, _NAG_UNTIL = time(8), time(21, 30)
# Translators: said of a reminder.
_STATUSES = {"sent": N_("sent"), "done": N_("done"), "cancelled": N_("cancelled")}


@dataclass(frozen=True)
class Reminder:
    """`status` is waiting, sent, done or cancelled. `due` is in the owner's zone."""

    id: int
    text: str
    due: datetime
    repeats: str
    status: str
    is_daily: bool = False
    insists: bool = False
    """It is sent again and again, until it is marked done."""
    given: str = ""
    """Just after it is set: its hour as it was typed, if that was in another zone."""

    @property
    def when(self) -> str:
        return spoken(self.due) + (self.given and f" ({self.given})")

    def describe(self) -> str:
        remarks = [self.repeats, _("until it is done") if self.insists else ""]
        remarks.append("" if self.status == "waiting" else _(_STATUSES[self.status]))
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
        late = _("This is late: it was due on {when}.").format(when=self.reminder.when)
        lines = [_("Reminder: {text}").format(text=self.reminder.text), self.event]
        return "\n".join(filter(None, [*lines, late if self.late else ""]))


def get(home: Home, number: int) -> Reminder:
    return _reminder(home, _row(home, number))


def add(home: Home, request: str) -> Reminder:
    """Set a reminder from a request such as "on Friday at 9 to call Priya"."""
    plain = without_insisting(request)
    lead = read_lead(plain or request)
    if lead and (before := following.schedule_before(home, lead)):
        schedule, text = before[0], lead.text or before[1].title
    else:
        soon = f"in {_NAG_MINUTES[0]} minutes" if plain else ""
        schedule, text = read_reminder(plain or request, home.now(), soon)
    reminder = add_scheduled(home, schedule, text, insist=bool(plain))
    follow_events(home)
    return reminder


def schedule_for(home: Home, when: str, number: int | None = None) -> Schedule:
    """What `when` means for a new reminder, or for the one with this number. It writes nothing."""
    if (lead := read_lead(when)) and (before := following.schedule_before(home, lead)):
        schedule = before[0]
    else:
        keeping = None if number is None else _next_time(_row(home, number), home.now())
        schedule = read_schedule(when, home.now(), keeping)
    if number is not None and not schedule.rule and (repeats := get(home, number).repeats):
        raise RefusedError(
            _(
                "That reminder repeats {repeats}. Give its whole new schedule, as in "
                "“every Monday at 10”, or snooze it to be reminded once more."
            ).format(repeats=repeats)
        )
    return schedule


def add_scheduled(home: Home, schedule: Schedule, text: str, *, insist: bool = False) -> Reminder:
    first = schedule.moment(home.settings.zone)
    second = schedule.after(first.astimezone(home.settings.zone)) if insist else None
    if second and second.moment(home.settings.zone) - first <= timedelta(minutes=_NAG_MINUTES[-1]):
        schedule = Schedule(first)  # "Every hour until it's done" must stop at Done, and at night.
    values = {"text": _checked(text), **_columns(schedule)}
    with home.state.transaction() as db:
        # A retried turn must not set the same reminder twice.
        same = db.execute(
            "SELECT id FROM reminders WHERE status = 'waiting'"
            " AND text = :text AND start = :start AND rule = :rule",
            values,
        ).fetchone()
        insert = "INSERT INTO reminders (text, first, start) VALUES (:text, :start, :start)"
        id = same["id"] if same else db.execute(insert, values).lastrowid or 0
        if insist:
            _update(home, id, insists=1)
        return reschedule(home, id, schedule)


def reschedule(home: Home, number: int, schedule: Schedule) -> Reminder:
    columns = {"first": schedule.start.isoformat(), **_columns(schedule)}
    if event := following.event_with(home, schedule.event):
        columns |= {"event": schedule.event, "anchor": following.anchor(event.when)}
    moved = _update(home, number, status="waiting", snoozed=None, nags=0, **columns)
    return replace(moved, given=schedule.given)


def move(home: Home, id: int, when: str) -> Reminder:
    """Give a reminder a new time. One that repeats needs its whole new schedule."""
    return reschedule(home, id, schedule_for(home, when, id))


def insist(home: Home, id: int, *, on: bool = True) -> Reminder:
    """Start or stop sending a reminder again until it is done."""
    with home.state.transaction():
        row = _row(home, id)
        if on and row["status"] == "sent":
            _update(home, id, **_nag(Schedule(home.now()), 0, home.now()))
        elif not on and row["nags"]:
            _update(home, id, snoozed=None, nags=0, status="waiting" if row["rule"] else "sent")
        return _update(home, id, insists=int(on))


def meant_by_done(home: Home, reply: str) -> Reminder | None:
    """For a bare "done", the insisting reminder that went out last."""
    if not in_any_language("done", "(?:all |ok )?done|done it|did it").fullmatch(
        reply.strip(" .¡!。！")
    ):
        return None
    rows = home.state.rows("SELECT id FROM reminders WHERE nags ORDER BY sent DESC")
    return get(home, rows[0]["id"]) if rows else None


def reword(home: Home, id: int, text: str) -> Reminder:
    return _update(home, id, text=_checked(text))


def confirmation(reminder: Reminder) -> str:
    when = times_in_words(reminder.when, reminder.repeats, insists=reminder.insists)
    return _("I will remind you on {when}: {text}").format(when=when, text=reminder.text)


def times_in_words(first: str, repeats: str, *, insists: bool) -> str:
    when = _("{first}, then {repeats}").format(first=first, repeats=repeats) if repeats else first
    return _("{when}, and again until it is done").format(when=when) if insists else when


def upcoming(home: Home) -> list[Reminder]:
    """Waiting reminders, and those sent in the last day but not done. Soonest first."""
    since = stamp(home.now() - _LISTED_AFTER_SENDING)
    rows = home.state.rows(
        "SELECT * FROM reminders WHERE status = 'waiting' OR (status = 'sent' AND sent > ?)",
        (since,),
    )
    return _in_order(home, rows)


def snooze(home: Home, id: int, when: str = "10 minutes") -> Reminder:
    """Remind once more at `when`. A reminder that repeats keeps its schedule as well."""
    with home.state.transaction():
        row, now = _row(home, id), home.now()
        if row["status"] in ("done", "cancelled"):
            return _reminder(home, row)
        moment = stamp(read_schedule(when, now).moment(now.tzinfo))
        if row["rule"]:
            return _update(home, id, snoozed=moment, nags=0)
        return _update(home, id, status="waiting", start=moment, nags=0)


def done(home: Home, id: int) -> Reminder:
    """For a reminder that repeats, only this time is done."""
    with home.state.transaction():
        row, now = _row(home, id), home.now()
        if row["status"] in ("waiting", "sent"):
            reminder_log.add_done(home, id, now)
        if row["rule"] or row["status"] == "cancelled":
            return _update(home, id, snoozed=None, nags=0)
        return _update(home, id, status="done", nags=0)


def cancel(home: Home, id: int) -> Reminder:
    with home.state.transaction():
        _row(home, id)
        return _update(home, id, status="cancelled", snoozed=None, event=None, nags=0)


def snapshot(home: Home, number: int) -> str:
    """A reminder and its log as JSON, for `restore`. Empty if there is no such reminder."""
    rows = home.state.rows("SELECT * FROM reminders WHERE id = ?", (str(number),))
    logged = home.state.rows("SELECT * FROM reminder_log WHERE reminder = ?", (str(number),))
    return json.dumps({**rows[0], "log": list(map(tuple, logged))}) if rows else ""


def restore(home: Home, number: int, snapshot: str) -> None:
    """Put a reminder back exactly as it was. An empty snapshot removes it."""
    with home.state.transaction() as db:
        db.execute("DELETE FROM reminder_log WHERE reminder = ?", (number,))
        db.execute("DELETE FROM reminders WHERE id = ?", (number,))
        if snapshot:
            row = json.loads(snapshot)
            db.executemany("INSERT INTO reminder_log VALUES (?, ?, ?)", row.pop("log"))
            names, marks = ", ".join(row), ", ".join(f":{name}" for name in row)
            db.execute(f"INSERT INTO reminders ({names}) VALUES ({marks})", row)


def due(home: Home) -> list[Due]:
    """What to send now. However many of its times were missed, a reminder is due once."""
    _rewind(home)
    now = home.now().astimezone(UTC)
    rows = home.state.rows("SELECT * FROM reminders WHERE status = 'waiting'")
    if not _NAG_FROM <= home.now().time() <= _NAG_UNTIL:
        rows = [row for row in rows if not _is_a_nag(row, home.now())]
    waiting = _in_order(home, rows)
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
        row, rest = rows[0], _schedule(rows[0]).after(now)
        nags = row["nags"] if _is_a_nag(row, now) else 0
        if not nags:
            reminder_log.add_sent(home, id, now)
        if rest:
            snoozed = row["snoozed"] if row["snoozed"] and row["snoozed"] > stamp(now) else None
            _update(home, id, sent=stamp(now), snoozed=snoozed, **_columns(rest))
        else:
            rest = Schedule(sent.reminder.due.astimezone(UTC))
            _update(home, id, status="sent", sent=stamp(now), snoozed=None, **_columns(rest))
        if row["insists"]:
            _update(home, id, **_nag(rest, nags, now))


def between(home: Home, first: date, last: date) -> list[Reminder]:
    """Each time that one is still due between two days. Of a day's many, only the first."""
    zone, found = home.settings.zone, []
    for row in home.state.rows("SELECT * FROM reminders WHERE status = 'waiting'"):
        reminder, schedule = _reminder(home, row), _schedule(row)
        eve = datetime.combine(first, time(), zone) - timedelta(seconds=1)
        rest = schedule if reminder.due > eve else schedule.after(eve)
        while rest and (due := rest.moment(zone).astimezone(zone)).date() <= last:
            found.append(replace(reminder, due=due))
            rest = rest.after(
                datetime.combine(due, time.max, zone) if schedule.is_frequent else due
            )
    return found


def follow_events(home: Home) -> bool:
    """Tie reminders to their events, and move or cancel them with those. True if any did."""
    rows = home.state.rows(
        "SELECT * FROM reminders WHERE rule = '' AND start > ?"
        " AND (status = 'waiting' OR event NOTNULL AND (status = 'sent' OR anchor LIKE '-%'))",
        (stamp(home.now() - _FOLLOWED_FOR),),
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
            new := following.changed(row, reminder.due, fact, home.now())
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


def _nag(schedule: Schedule, nags: int, now: datetime) -> dict[str, str | int]:
    """The columns that send a reminder once more: ever less often, and never at night."""
    at = now + timedelta(minutes=_NAG_MINUTES[min(nags, len(_NAG_MINUTES) - 1)])
    if not _NAG_FROM <= at.time() <= _NAG_UNTIL:
        day = at.date() + timedelta(1 if at.time() > _NAG_UNTIL else 0)
        at = datetime.combine(day, _NAG_FROM, now.tzinfo)
    column = "snoozed" if schedule.rule else "start"
    return {"status": "waiting", "nags": nags + 1, column: stamp(at)}


def _is_a_nag(row: sqlite3.Row, now: datetime) -> bool:
    """False once a repeating reminder's own next time has come."""
    return bool(row["nags"]) and not (row["rule"] and _next_time(row, now) <= now)


def _next_time(row: sqlite3.Row, now: datetime) -> datetime:
    return _schedule(row).moment(now.tzinfo).astimezone(now.tzinfo)


def _event_line(home: Home, id: int) -> str:
    event = following.event_with(home, _row(home, id)["event"])
    return f"{event.title}: {event.when.spoken}" if event else ""


def _rewind(home: Home) -> None:
    """Reschedule reminders that were sent while the clock was wrongly set in the future."""
    now = home.now()
    query = "SELECT * FROM reminders WHERE sent > ? AND status IN ('waiting', 'sent')"
    for row in home.state.rows(query, (stamp(now + _CLOCK_WAS_WRONG),)):
        rest = replace(_schedule(row), start=datetime.fromisoformat(row["first"])).after(now)
        columns = {"status": "waiting", **_columns(rest)} if rest else {}
        _update(home, row["id"], sent=stamp(now), **columns)


def _checked(text: str) -> str:
    if not text.strip():
        raise RefusedError(_("A reminder needs a text. Say what it is for."))
    return text.strip().encode(errors="replace").decode()


def _update(home: Home, id: int, **columns: str | int | None) -> Reminder:
    assignments = ", ".join(f"{name} = :{name}" for name in columns)
    home.state.rows(f"UPDATE reminders SET {assignments} WHERE id = :id", {**columns, "id": id})
    return get(home, id)


def _row(home: Home, id: int) -> sqlite3.Row:
    rows = home.state.rows("SELECT * FROM reminders WHERE id = ?", (str(id),))
    if not rows:
        raise NotFoundError(
            _("There is no reminder {id}. List the reminders to see their numbers.").format(id=id)
        )
    return rows[0]


def _columns(schedule: Schedule) -> dict[str, str]:
    return {"start": schedule.start.isoformat(), "rule": schedule.rule}


def _schedule(row: sqlite3.Row) -> Schedule:
    return Schedule(datetime.fromisoformat(row["start"]), row["rule"])


def _reminder(home: Home, row: sqlite3.Row) -> Reminder:
    zone, schedule = home.now().tzinfo, _schedule(row)
    moment = schedule.moment(zone)
    if row["snoozed"]:
        moment = min(moment, datetime.fromisoformat(row["snoozed"]))
    return Reminder(
        *(row["id"], row["text"], moment.astimezone(zone), schedule.wording(zone), row["status"]),
        is_daily=schedule.is_daily,
        insists=bool(row["insists"]),
    )


def _in_order(home: Home, rows: list[sqlite3.Row]) -> list[Reminder]:
    reminders = (_reminder(home, row) for row in rows)
    return sorted(reminders, key=lambda reminder: (reminder.due.timestamp(), reminder.id))
