"""The owner's iCalendar files and addresses: keeping a good copy of each, and reading it.

An address is a secret, since whoever has it can read the calendar. No error from a library is
passed on, because it may quote the address.
"""

import logging
import re
import time
from collections.abc import Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from dormouse.errors import DormouseError, StorageError
from dormouse.home import Home
from dormouse.lang.dates import Occasion
from dormouse.lang.encoding import decode, digest, one_line
from dormouse.lang.format import shortened
from dormouse.lang.translation import _
from dormouse.memory import mask
from dormouse.models.threads import in_background
from dormouse.settings import is_address

_FRESH_FOR = timedelta(minutes=15)
_LARGEST = 20 * 2**20
_SECONDS = 60
_SLOW_SECONDS = 7
_KEPT_SECONDS = 24 * 3600
_NOTICE = "calendar:"
_NAMED_AT_ONCE = 5
# Outlook 365 serves its feeds to browsers only.
_USER_AGENT = "Mozilla/5.0 (X11; Linux x86_64) Chrome/139.0.0.0 Dormouse"


class CalendarError(DormouseError):
    """Why a calendar could not be read. The text never holds its address."""


@dataclass(frozen=True)
class CalendarEvent:
    title: str
    when: Occasion
    calendar: str
    busy: bool


class _Copy:
    """One version of a calendar, parsed."""

    def __init__(self, text: str, source: str, zone: tzinfo, stamp: int = 0) -> None:
        from dormouse.agenda.ical import Feed

        self.text, self.zone, self.stamp = text, zone, stamp
        self.feed = Feed(text, zone, unquote(source))


@dataclass(frozen=True)
class _Read:
    copy: Future[_Copy]
    version: str
    started: float


_copies: dict[Path, _Copy] = {}
_reads: dict[Path, _Read] = {}


def refresh(home: Home, patience: float) -> None:
    """Read the stale calendars again, all at once, and wait for them for `patience` seconds.

    One that fails keeps its last good copy. One that takes longer is picked up by the next call.
    """
    sources = home.settings.calendars
    started = [read for source in sources if (read := _start(home, source))]
    wait(started, patience)
    for number, source in enumerate(sources, 1):
        name = _("Calendar {number}").format(number=number)
        name += "" if is_address(source) else f" ({Path(source).name})"
        with suppress(StorageError):  # On a full disk, the calendar is still read.
            _finish(home, source, name)
    with suppress(StorageError, OSError):
        _drop_removed(home)


def between(home: Home, first: date, last: date) -> list[CalendarEvent]:
    """From the copies alone, so that a reply never waits for a calendar's server."""
    found: list[CalendarEvent] = []
    for number, source in enumerate(_sources(home), 1):
        if copy := _last_good(home, source):
            unnamed = (
                _("calendar {number}").format(number=number)
                if is_address(source)
                else Path(source).stem
            )
            name = shortened(copy.feed.name or unnamed, 40)
            found += (
                CalendarEvent(shown_title(entry.title, entry.place), when, name, entry.busy)
                for entry, when in copy.feed.between(first, last)
            )
    return found


def account_copy(home: Home) -> str:
    """The CalDAV calendar's events, but for Dormouse's own. Each is in its own VCALENDAR."""
    with suppress(OSError):
        return _path(home, _account(home)).read_text("utf-8", "replace")
    return ""


def keep_account_copy(home: Home, name: str, events: Iterable[str]) -> None:
    heading = f"BEGIN:VCALENDAR\nX-WR-CALNAME:{one_line(name)}\nEND:VCALENDAR"
    text, source = "\n".join([heading, *events]), _account(home)
    if text != account_copy(home):
        _keep(_path(home, source), copy := _Copy(text, source, home.settings.zone))
        _name_unread(home, f"{_NOTICE}account:unread", _("Your phone's calendar"), copy.feed.unread)


def _account(home: Home) -> str:
    return f"{home.settings.caldav_url} {home.settings.caldav_user}"


def _sources(home: Home) -> list[str]:
    return [*home.settings.calendars, *([_account(home)] if home.settings.caldav_url else [])]


def _start(home: Home, source: str) -> Future[_Copy] | None:
    path, version = _path(home, source), _version(home, source)
    key = _NOTICE + path.stem
    last = home.state.value(key)
    fresh = last == version or (last and is_address(source) and _recent(last, version))
    failing = any(notice.key == key for notice in home.state.notices.standing())
    if path in _reads or (fresh and (failing or path.exists())):
        return None
    file, zone, today = _file(home, source), home.settings.zone, home.now().date()

    def read() -> _Copy:
        copy = _Copy(_text(_download(source) if is_address(source) else _read(file)), source, zone)
        list(copy.feed.between(today, today + timedelta(7)))  # Some faults show only now.
        return copy

    return _reads.setdefault(path, _Read(in_background(read), version, time.monotonic())).copy


def _finish(home: Home, source: str, name: str) -> None:
    path = _path(home, source)
    key, read = _NOTICE + path.stem, _reads.get(path)
    if not read or not (read.copy.done() or time.monotonic() > read.started + _SLOW_SECONDS):
        return
    try:
        if not read.copy.done():
            raise CalendarError(_("it is slow to arrive"))
        _reads.pop(path, None)
        copy = read.copy.result()
        if copy.feed.unread and not copy.feed.entries and _last_good(home, source):
            raise CalendarError(_("none of its events is well formed"))
    except CalendarError as error:
        kept = (
            _("I am using its last good copy.") if path.exists() else _("Its events are missing.")
        )
        notice = _("{calendar} could not be read: {why}. {kept} Check the `calendars` setting.")
        home.state.notices.post(key, notice.format(calendar=name, why=error, kept=kept))
        is_settled = read.copy.done() or is_address(source)
    else:
        is_settled = _keep(path, copy)
        home.state.notices.clear(key)
        _name_unread(home, f"{key}:unread", name, copy.feed.unread)
    if is_settled:
        home.state.set_value(key, read.version)


def _name_unread(home: Home, key: str, name: str, unread: dict[str, str]) -> None:
    told = set((home.state.value(key) or "").split())
    new = [
        f"“{shown_title(title)}”: {why}"
        for title, why in unread.items()
        if digest(title) not in told
    ]
    if new:
        if len(new) > _NAMED_AT_ONCE:
            new[_NAMED_AT_ONCE:] = [_("and {n} more").format(n=f"{len(new) - _NAMED_AT_ONCE:,}")]
        notice = _("{calendar} was read, except for {events}. Save these again in the calendar.")
        with home.state.transaction(durable=False):
            home.state.notices.announce(notice.format(calendar=name, events="; ".join(new)))
            home.state.set_value(key, " ".join(told.union(map(digest, unread))))


def _last_good(home: Home, source: str) -> _Copy | None:
    """Another process may have saved a newer copy, and on a full disk this one's is not saved."""
    path, zone = _path(home, source), home.settings.zone
    known = _copies.get(path)
    with suppress(OSError):
        stamp = path.stat().st_mtime_ns
        if not known or stamp > known.stamp:
            known = _Copy(path.read_bytes().decode(errors="replace"), source, zone, stamp)
    if known:
        _copies[path] = (
            known if known.zone == zone else _Copy(known.text, source, zone, known.stamp)
        )
    return _copies.get(path)


def _path(home: Home, source: str) -> Path:
    return home.settings.data_dir / "calendars" / f"{digest(source)}.ics"


def _file(home: Home, source: str) -> Path:
    return home.settings.home / Path(source.removeprefix("file://")).expanduser()


def _version(home: Home, source: str) -> str:
    """For an address the time now, and for a file what changes when it is saved."""
    if is_address(source):
        return str(home.now().timestamp())
    try:
        found = _file(home, source).stat()
    except OSError:
        return "missing"
    return f"{found.st_mtime_ns} {found.st_ctime_ns} {found.st_size}"


def _recent(then: str, now: str) -> bool:
    return abs(float(now) - float(then)) < _FRESH_FOR.total_seconds()


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise CalendarError((error.strerror or _("the file cannot be opened")).lower()) from None
    _check_size(data)
    return data


def _download(address: str) -> bytes:
    import httpx2

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # At INFO it logs each address.
    scheme, rest = address.split("://", 1)
    url = f"https://{rest}" if scheme.lower().startswith("webcal") else address
    body, deadline = bytearray(), time.monotonic() + _SECONDS
    try:
        options: dict[str, Any] = {"follow_redirects": True, "timeout": _SECONDS / 2}
        with httpx2.stream("GET", url, headers={"User-Agent": _USER_AGENT}, **options) as reply:
            if not reply.is_success:
                raise CalendarError(
                    _("its server answered {status}").format(status=reply.status_code)
                )
            for chunk in reply.iter_bytes():
                body += chunk
                _check_size(body)
                if time.monotonic() > deadline:
                    raise CalendarError(_("its server is too slow"))
    except httpx2.TimeoutException:
        raise CalendarError(_("its server is too slow")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        raise CalendarError(_("its server cannot be reached")) from None
    return bytes(body)


def _check_size(data: bytes | bytearray) -> None:
    if len(data) > _LARGEST:
        raise CalendarError(_("it is over {n} MB").format(n=_LARGEST // 2**20))


def _text(data: bytes) -> str:
    """With one property on each line."""
    try:
        # A long line may be folded in the middle of a character, so unfold before decoding.
        joined = data if b"\0" in data else re.sub(rb"\r?\n[ \t]", b"", data)
        text = decode(joined, "The calendar").strip()
    except DormouseError:
        text = ""
    if not text.upper().startswith("BEGIN:VCALENDAR"):
        raise CalendarError(_("it is not an iCalendar file"))
    if "END:VCALENDAR" not in text[-200:].upper():
        raise CalendarError(_("it is cut short"))
    return unfolded(text)


def unfolded(text: str) -> str:
    return re.sub(r"\r\n?", "\n", re.sub(r"(?:\r\n?|\n)[ \t]", "", text))


def _keep(path: Path, copy: _Copy) -> bool:
    """False if the disk refuses it. It is then kept for as long as this process runs."""
    scratch = path.with_suffix(f".{time.monotonic_ns()}.tmp")
    copy.stamp, _copies[path] = time.time_ns(), copy
    try:
        path.parent.mkdir(exist_ok=True)
        scratch.write_bytes(copy.text.encode(errors="replace"))
        copy.stamp = scratch.replace(path).stat().st_mtime_ns
    except OSError:
        with suppress(OSError):
            scratch.unlink()
        return False
    return True


def _drop_removed(home: Home) -> None:
    kept = {_path(home, source).stem for source in _sources(home)}
    for copy in (home.settings.data_dir / "calendars").glob("*.ics"):
        # Not at once: a command may have been run without the bot's environment.
        if copy.stem not in kept and time.time() - copy.stat().st_mtime > _KEPT_SECONDS:
            copy.unlink(missing_ok=True)
    for notice in home.state.notices.standing():
        if notice.key.startswith(_NOTICE) and notice.key.removeprefix(_NOTICE) not in kept:
            home.state.notices.clear(notice.key)


def shown_title(title: str, place: str = "") -> str:
    title, place = shortened(mask(title[:500]), 120), shortened(mask(place[:500]), 60)
    return (_("{title}, at {place}") if place and "://" not in place else "{title}").format(
        title=title, place=place
    )
