"""The owner's iCalendar files and addresses: keeping a good copy of each, and reading it.

An address is a secret, since whoever has it can read the calendar. No error from a library is
passed on, because it may quote the address.
"""

import logging
import re
import time
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dormouse.assistant.format import shortened
from dormouse.assistant.home import Home
from dormouse.dates import Occasion
from dormouse.errors import DormouseError
from dormouse.memory import mask
from dormouse.settings import is_address
from dormouse.text.encoding import decode, digest

if TYPE_CHECKING:
    from icalendar import Calendar

_FRESH_FOR = timedelta(minutes=15)
_LARGEST = 20 * 2**20
_SECONDS = 20
_KEPT_SECONDS = 24 * 3600
_NOTICE = "calendar:"


class CalendarError(DormouseError):
    """Why a calendar could not be read. The text never holds its address."""


@dataclass(frozen=True)
class CalendarEvent:
    title: str
    when: Occasion
    calendar: str
    busy: bool


def refresh(home: Home) -> None:
    """Read again whichever calendars are stale. One that fails keeps its last good copy."""
    sources = home.settings.calendars
    failing = {notice.key for notice in home.state.notices.standing()}
    for number, source in enumerate(sources, 1):
        copy, version = _copy(home, source), _version(home, source)
        key = _NOTICE + copy.stem
        last = home.state.value(key)
        fresh = last == version or (last and is_address(source) and _recent(last, version))
        if fresh and (copy.exists() or key in failing):
            continue
        try:
            _keep(copy, _download(source) if is_address(source) else _read_file(home, source))
            home.state.notices.clear(key)
        except CalendarError as error:
            name = f"Calendar {number}" + ("" if is_address(source) else f" ({Path(source).name})")
            kept = "I am using its last good copy" if copy.exists() else "Its events are missing"
            home.state.notices.post(
                key, f"{name} could not be read: {error}. {kept}. Check the `calendars` setting."
            )
        home.state.set_value(key, version)
    _drop_removed(home)


def between(home: Home, first: date, last: date) -> list[CalendarEvent]:
    """From the copies alone, so that a reply never waits for a calendar's server."""
    found: list[CalendarEvent] = []
    for number, source in enumerate(home.settings.calendars, 1):
        copy = _copy(home, source)
        if copy.exists():
            name = f"calendar {number}" if is_address(source) else Path(source).stem
            found += _events(copy, copy.stat().st_mtime_ns, name, first, last, home.settings.zone)
    return found


def _copy(home: Home, source: str) -> Path:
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


def _read_file(home: Home, source: str) -> bytes:
    try:
        with _file(home, source).open("rb") as file:
            data = file.read(_LARGEST + 1)
    except OSError as error:
        raise CalendarError((error.strerror or "the file cannot be opened").lower()) from None
    _check_size(data)
    return data


def _download(address: str) -> bytes:
    import httpx2

    logging.getLogger("httpx2").setLevel(logging.WARNING)  # At INFO it logs each address.
    scheme, _, rest = address.partition("://")
    url = f"https://{rest}" if scheme.lower().startswith("webcal") else address
    body, deadline = bytearray(), time.monotonic() + _SECONDS
    try:
        with httpx2.stream("GET", url, follow_redirects=True, timeout=_SECONDS / 2) as reply:
            if not reply.is_success:
                raise CalendarError(f"its server answered {reply.status_code}")
            for chunk in reply.iter_bytes():
                body += chunk
                _check_size(body)
                if time.monotonic() > deadline:
                    raise CalendarError("its server is too slow")
    except httpx2.TimeoutException:
        raise CalendarError("its server is too slow") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError):
        raise CalendarError("its server cannot be reached") from None
    return bytes(body)


def _check_size(data: bytes | bytearray) -> None:
    if len(data) > _LARGEST:
        raise CalendarError(f"it is over {_LARGEST // 2**20} MB")


def _keep(copy: Path, data: bytes) -> None:
    try:
        # A long line may be folded in the middle of a character, so unfold before decoding.
        unfolded = data.replace(b"\r\n ", b"") if b"\0" not in data else data
        text = decode(unfolded, "The calendar").strip()
    except DormouseError:
        raise CalendarError("it is not an iCalendar file") from None
    lines = re.split(r"\r\n?|\n", re.sub(r"(?:\r\n?|\n)[ \t]", "", text))
    text = "\n".join(line.rstrip() for line in lines)
    _parse(text)
    scratch = copy.with_suffix(f".{time.monotonic_ns()}.tmp")
    try:
        copy.parent.mkdir(exist_ok=True)
        scratch.write_bytes(text.encode())
        scratch.replace(copy)
    except OSError as error:
        raise CalendarError(f"its copy cannot be saved ({error.strerror})") from None


def _drop_removed(home: Home) -> None:
    kept = {_copy(home, source).stem for source in home.settings.calendars}
    for copy in (home.settings.data_dir / "calendars").glob("*.ics"):
        # Not at once: a command may have been run without the bot's environment.
        if copy.stem not in kept and time.time() - copy.stat().st_mtime > _KEPT_SECONDS:
            copy.unlink(missing_ok=True)
    for notice in home.state.notices.standing():
        if notice.key.startswith(_NOTICE) and notice.key.removeprefix(_NOTICE) not in kept:
            home.state.notices.clear(notice.key)


@lru_cache(maxsize=8)
def _parse(text: str) -> "Calendar":
    from icalendar import Calendar

    if not text.upper().startswith("BEGIN:VCALENDAR"):
        raise CalendarError("it is not an iCalendar file")
    if "END:VCALENDAR" not in text[-200:].upper():
        raise CalendarError("it is cut short")
    try:
        whole, *others = Calendar.from_ical(text, multiple=True)
    except Exception:  # noqa: BLE001 (icalendar raises many kinds of error for bad input)
        raise CalendarError("it is malformed") from None
    parts = [part for calendar in (whole, *others) for part in calendar.subcomponents]
    whole.subcomponents = [part for part in parts if _is_usable(part)]
    return whole


def _is_usable(part: Any) -> bool:
    """One event with no start, or one that repeats every second, must not spoil the rest."""
    if part.name != "VEVENT":
        return True
    try:
        starts = part.start is not None and part.end is not None
    except (ValueError, TypeError):
        return False
    return starts and not any(
        unit in str(part.get("RRULE", "")) for unit in ("SECONDLY", "MINUTELY")
    )


@lru_cache(maxsize=32)
def _events(
    copy: Path, _stamp: int, name: str, first: date, last: date, zone: tzinfo
) -> list[CalendarEvent]:
    import recurring_ical_events

    calendar = _parse(copy.read_bytes().decode())
    name = shortened(str(calendar.get("X-WR-CALNAME") or name), 40)
    query = recurring_ical_events.of(calendar, skip_bad_series=True)
    # A day wider each way, since an event's own zone may put it on another day than the owner's.
    parts = query.between(first - timedelta(1), last + timedelta(2))
    found = (
        CalendarEvent(
            _title(part), _occasion(part, zone), name, part.get("TRANSP") != "TRANSPARENT"
        )
        for part in parts
        if str(part.get("STATUS", "")).upper() != "CANCELLED"
    )
    return [event for event in found if event.when.within(first, last)]


def _title(part: Any) -> str:
    title = shortened(str(part.get("SUMMARY") or "Busy"), 120)
    place = shortened(str(part.get("LOCATION") or ""), 60)
    return mask(f"{title}, at {place}" if place and "://" not in place else title)


def _occasion(part: Any, zone: tzinfo) -> Occasion:
    start, end = part["DTSTART"].dt, part["DTEND"].dt
    if not isinstance(start, datetime):
        return Occasion(start, max(start, end - timedelta(1)))  # The end day is not included.
    start, end = (
        at.astimezone(zone) if at.tzinfo else at.replace(tzinfo=zone) for at in (start, end)
    )
    last = max(start, end - timedelta(seconds=1)).date()
    return Occasion(start.date(), last, start.time(), end.time() if end > start else None)
