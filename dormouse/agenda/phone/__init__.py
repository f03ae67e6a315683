"""The phone's calendar: when to sync with the CalDAV account. A sync runs in its own thread."""

import time
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from filelock import FileLock

from dormouse.agenda.calendars import CalendarError, account_copy
from dormouse.errors import StorageError
from dormouse.home import Home
from dormouse.lang.dates import Occasion
from dormouse.lang.translation import _
from dormouse.models.threads import in_background

if TYPE_CHECKING:
    from dormouse.agenda.phone.server import Server

_NOTICE = "caldav"
_LAST_WAIT = 60
_AFTER_A_REFUSAL = 15 * 60  # Servers lock an account whose password keeps failing.
_WRITES = """SELECT max(number), total(undone), (SELECT count(*) FROM forgotten),
    (SELECT max(number) FROM caldav_edits) FROM changes"""


@dataclass
class _Connection:
    server: "Server | None" = None
    running: Future[bool] | None = None
    writes: tuple[object, ...] = ()
    """As of the start of the last sync."""
    paused_until: float = 0


_connections: WeakKeyDictionary[Home, _Connection] = WeakKeyDictionary()


def sync(home: Home, patience: float = 0) -> None:
    """Wait that many seconds for it. What is not sent now is sent by a later call."""
    if not home.settings.caldav_url:
        home.state.notices.clear(_NOTICE)
        return
    connection, deadline = _connections.setdefault(home, _Connection()), time.monotonic() + patience
    if (earlier := connection.running) and not earlier.done():
        wait([earlier], patience)
        if not (earlier.done() and not earlier.exception() and earlier.result()):
            return
    if time.monotonic() >= connection.paused_until and not home.memory.tree.read_only:
        connection.writes = _writes(home)
        connection.running = in_background(lambda: _attempt(home, connection))
        wait([connection.running], max(0, deadline - time.monotonic()))


def send_changes(home: Home) -> None:
    """Start a sync if anything was saved, undone or forgotten since the last. Cheap if not."""
    if home.settings.caldav_url and _connections.get(home, _Connection()).writes != _writes(home):
        sync(home)


def finish(home: Home) -> None:
    """Before a command exits."""
    if home.memory.tree.was_written or home.state.rows("SELECT 1 FROM caldav_edits"):
        sync(home, _LAST_WAIT)


def has(home: Home, title: str, when: Occasion | None) -> bool:
    """Whether that event is among those that Dormouse did not make."""
    if not (home.settings.caldav_url and when):
        return False
    from dormouse.agenda.ical import Feed
    from dormouse.agenda.phone.edits import holds

    return holds(Feed(account_copy(home), home.settings.zone), title, when)


def queue(home: Home, before: str, after: str) -> None:
    """An approved change to an event that Dormouse did not make, for the next sync."""
    with home.state.transaction() as db:
        db.execute("INSERT INTO caldav_edits (before, after) VALUES (?, ?)", (before, after))


def _writes(home: Home) -> tuple[object, ...]:
    return tuple(home.state.rows(_WRITES)[0])


def _attempt(home: Home, connection: _Connection) -> bool:
    from dormouse.agenda.phone.reconcile import is_in_use, reconcile
    from dormouse.agenda.phone.server import PasswordError, Server

    try:
        with FileLock(home.settings.data_dir / "caldav.lock", timeout=_LAST_WAIT):
            known, connection.server = connection.server, None  # Found again after a failure.
            server = known or Server(home.settings, lambda id: is_in_use(home, id))
            reconcile(home, server)
            connection.server = server
        home.state.notices.clear(_NOTICE)
    except Exception as error:  # noqa: BLE001 (no fault of a sync may fail a reply or a command)
        if isinstance(error, PasswordError):
            connection.paused_until = time.monotonic() + _AFTER_A_REFUSAL
        why = error if isinstance(error, CalendarError) else type(error).__name__
        notice = _(
            "Your phone's calendar is not up to date: {why}. Changes are kept and sent "
            "later. If this lasts, check `caldav_url`, `caldav_user` and `caldav_password`."
        )
        with suppress(StorageError):
            home.state.notices.post(_NOTICE, notice.format(why=why))
        return False
    return True
