"""One sync: compare the notes and the server with how each was when they last agreed.

What changed on the server goes into the notes first, so the phone wins. What then differs in the
notes is written to the server. A row is saved before its write too, in case the reply is lost.
"""

from dataclasses import astuple, dataclass, replace
from datetime import date
from functools import cached_property
from itertools import groupby

from dormouse.agenda import calendars, export, reminders
from dormouse.agenda.export import ExportedEvent
from dormouse.agenda.ical import Feed
from dormouse.agenda.phone import edits, incoming
from dormouse.agenda.phone.server import ConflictError, RejectedError, Server
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang.encoding import digest
from dormouse.lang.translation import N_, _

_SYNCED = "caldav synced"
_RELEASED = "released"
_CHANGED = N_(
    "Your change to “{event}” ({when}) was dropped: the event was changed on your phone meanwhile."
)
_DELETED = N_(
    "Your change to “{event}” ({when}) was dropped: the event was deleted on your phone meanwhile."
)


@dataclass(frozen=True)
class _Written:
    uid: str
    fact: str = ""
    last_day: str = ""
    notes: str = ""
    """A digest of the event in the notes. _RELEASED once only the server has it."""
    etag: str = ""
    versions: str = ""
    """What the server may hold without anybody else having edited it."""
    is_there: bool = False
    """Whether its absence from the server would be somebody else's doing."""


def is_in_use(home: Home, calendar: str) -> bool:
    return bool(home.state.rows("SELECT 1 FROM caldav_events WHERE calendar = ?", (calendar,)))


def reconcile(home: Home, server: Server) -> None:
    if home.memory.tree.why_missing():
        return
    before = _state(home, server)
    is_settled = before and before == home.state.value(_SYNCED) and not edits.waiting(home)
    if is_settled and calendars.account_copy(home):
        return
    home.state.set_value(_SYNCED, None, durable=False)
    try:
        _Sync(home, server).run()
    except ConflictError:
        _Sync(home, server).run()
    if _state(home, server) == before:  # Only a pass that changed nothing shows that they agree.
        home.state.set_value(_SYNCED, before, durable=False)


def _state(home: Home, server: Server) -> str:
    """Changes when either side does. Empty if the server cannot say."""
    token, forgotten = server.token(), len(home.memory.forgotten.ids())
    return token and digest(server.id, token, forgotten, *map(_digest, _wanted(home)))


def _wanted(home: Home) -> list[ExportedEvent]:
    """Not birthdays: a phone has them from its contacts, and deleting one would retire a fact."""
    return [each for each in export.exported(home) if not each.when.yearly]


def _digest(event: ExportedEvent) -> str:
    return digest(event.uid, event.title, event.when.iso, event.zone)


class _Sync:
    def __init__(self, home: Home, server: Server) -> None:
        self._home, self._server = home, server
        self._remote = server.events()
        rows = home.state.rows("SELECT * FROM caldav_events WHERE calendar = ?", (server.id,))
        self._rows = {row["uid"]: _Written(*tuple(row)[1:]) for row in rows}
        self._refusal: calendars.CalendarError | None = None

    def run(self) -> None:
        try:
            for _fact, line in groupby(_wanted(self._home), lambda each: each.event.fact.id):
                self._pull(list(line))
            wanted = {each.uid: each for each in _wanted(self._home)}
            for row in [row for row in self._rows.values() if row.uid not in wanted]:
                self._remove(row)
            for event in wanted.values():
                self._push(event)
            edits.send(self._home, self._server, self._remote)
        finally:
            calendars.keep_account_copy(self._home, self._server.name, self._others())
        if self._refusal:
            raise self._refusal

    def _others(self) -> list[str]:
        own = {row.uid for row in self._rows.values() if row.notes != _RELEASED}
        return [each.text for uid, each in self._remote.items() if uid not in own]

    @cached_property
    def _feed(self) -> Feed:
        return Feed("\n".join(self._others()), self._home.settings.zone)

    def _pull(self, line: list[ExportedEvent]) -> None:
        """`line` is the events of one fact. Deleting old events only tidies the phone."""
        today = self._home.now().date()
        edited = {
            each.uid: self._remote[each.uid].text if each.uid in self._remote else ""
            for each in line
            if self._is_edited(each.uid) and (each.uid in self._remote or each.when.last >= today)
        }
        if not edited:
            return
        try:
            released, split = incoming.take(self._home, line, edited)
        except RefusedError as error:
            released, split = set(), set()
            notice = _("“{event}” was changed in your calendar, but not in your notes. {why}")
            self._home.state.notices.announce(notice.format(event=line[0].title, why=error))
        reminders.follow_events(self._home)
        now = {each.uid: _digest(each) for each in _wanted(self._home)}
        for each in (each for each in line if each.uid in edited):
            row = self._rows.get(each.uid)
            if row and _digest(each) not in (row.notes, now.get(each.uid)):
                notice = _(_CHANGED if edited[each.uid] else _DELETED)
                self._home.state.notices.announce(
                    notice.format(event=each.title, when=each.when.spoken)
                )
            notes = "" if each.uid in split else now.get(each.uid, "")
            self._agree(each, _RELEASED if each.uid in released else notes)

    def _push(self, event: ExportedEvent) -> None:
        row, old = self._rows.get(event.uid, _Written(event.uid)), self._remote.get(event.uid)
        if row.notes == _digest(event):
            if row.fact != event.event.fact.id or (old and old.etag != row.etag):
                self._agree(event, row.notes)
        elif event.when.last >= self._home.now().date() or (
            old and row.last_day != str(event.when.last)  # A new time zone leaves the past alone.
        ):
            if not old and edits.holds(self._feed, event.title, event.when):
                return
            text = export.as_resource(event, self._home.now(), old.text if old else "")
            versions = f"{row.versions} {edits.version(text)}"
            fact, last_day = event.event.fact.id, str(event.when.last)
            self._save(_Written(event.uid, fact, last_day, "", row.etag, versions, bool(old)))
            if self._write(event.uid, text):
                self._agree(event, _digest(event))

    def _remove(self, row: _Written) -> None:
        """What is over, or was edited on the phone, stays there unless it is forgotten."""
        if row.uid in self._remote:
            is_over = date.fromisoformat(row.last_day) < self._home.now().date()
            stays = row.notes == _RELEASED or is_over or self._is_edited(row.uid)
            if stays and row.fact not in self._home.memory.forgotten:
                if row.notes != _RELEASED and not is_over:
                    why = _("it was changed there meanwhile, so it is not cancelled")
                    edits.tell_left_alone(self._home, self._remote[row.uid].text, why)
                self._save(replace(row, notes=_RELEASED))
                return
            self._save(replace(row, notes="", is_there=False))
            if not self._write(row.uid, ""):
                return
        with self._home.state.transaction() as db:
            where = (self._server.id, self._rows.pop(row.uid).uid)
            db.execute("DELETE FROM caldav_events WHERE calendar = ? AND uid = ?", where)

    def _is_edited(self, uid: str) -> bool:
        """An added alarm or address is no edit: it is kept when the event is next written."""
        row, found = self._rows.get(uid, _Written(uid)), self._remote.get(uid)
        if found is None:
            return row.is_there and row.notes != _RELEASED
        is_same = found.etag and found.etag == row.etag
        return not is_same and edits.version(found.text) not in row.versions.split()

    def _write(self, uid: str, text: str) -> bool:
        """An event that the server rejects does not hold up the others."""
        try:
            self._remote[uid] = self._server.write(uid, self._remote.get(uid), text)
        except RejectedError as error:
            self._refusal = error
            return False
        if not text:
            del self._remote[uid]
        return True

    def _agree(self, event: ExportedEvent, notes: str) -> None:
        found = self._remote.get(event.uid)
        etag, version = (found.etag, edits.version(found.text)) if found else ("", "")
        fact, last_day = event.event.fact.id, str(event.when.last)
        self._save(_Written(event.uid, fact, last_day, notes, etag, version, bool(found)))

    def _save(self, row: _Written) -> None:
        if self._rows.get(row.uid) != row:
            with self._home.state.transaction() as db:
                values = (self._server.id, *astuple(row))
                db.execute("REPLACE INTO caldav_events VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
            self._rows[row.uid] = row
