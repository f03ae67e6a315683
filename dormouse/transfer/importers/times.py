"""A message's time, however it was spelled."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from dormouse.lang.translation import N_
from dormouse.transfer.importers.records import BadRecord

_NUMERIC = re.compile(r"(?<![\d./:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_ZONES_BY_HOURS_EAST = {
    0: "UTC GMT Z WET",
    1: "BST CET",
    2: "CEST EET",
    3: "EEST",
    9: "JST",
    -4: "EDT",
    -5: "EST CDT",
    -6: "MDT",
    -7: "MST PDT",
    -8: "PST",
}
_YEARS = range(1970, 2200)
_DEFAULTS = (datetime.fromisoformat("2001-01-01"), datetime.fromisoformat("2003-03-03"))
_UNREADABLE = N_("a time that cannot be read; write it like 2026-03-03T23:50")
_AMBIGUOUS = N_(
    "a date that could have the day or the month first; add --day-first or --month-first"
)


def day_comes_first(times: Iterable[object]) -> bool | None:
    """What a file's numeric dates show of their order; None if nothing, or both."""
    orders = set()
    for time in times:
        if isinstance(time, str) and (match := _NUMERIC.search(time)):
            one, two = int(match[1]), int(match[3])
            if max(one, two) > 12:
                orders.add(one > 12)
    return orders.pop() if len(orders) == 1 else None


def is_ambiguous(time: object) -> bool:
    match = isinstance(time, str) and _NUMERIC.search(time)
    if not match:
        return False
    one, two = int(match[1]), int(match[3])
    return one != two and max(one, two) <= 12 and match[2] != "."  # Dots put the day first.


def read_time(value: object, day_first: bool | None = None) -> datetime:
    """Without a zone where none was given. A bare number is Unix time, in seconds or finer."""
    if value is None or value == "" or isinstance(value, bool | list | dict):
        raise BadRecord(N_("no time"))
    with suppress(ValueError, OverflowError, OSError):
        time = _read(str(value).strip(), day_first)
        if time.year in _YEARS and abs(time.utcoffset() or timedelta()) < timedelta(hours=18):
            return time
    raise BadRecord(_UNREADABLE, value)


def _read(text: str, day_first: bool | None) -> datetime:
    if re.fullmatch(r"\d{9,19}(?:\.\d+)?", text) and not re.fullmatch(r"20\d{10}(?:\d\d)?", text):
        seconds = float(text)
        while seconds > 1e11:
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    if len(text) > 80:
        raise ValueError
    if re.match(r"\d{4}-\d\d-\d\d(?:$|[T ])", text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    if is_ambiguous(text) and day_first is None:
        raise BadRecord(_AMBIGUOUS, text)
    numeric = _NUMERIC.search(text)
    dayfirst = bool(numeric and (day_first or (numeric[2] == "." and day_first is None)))
    # dateutil reads "GMT+1" the POSIX way round, and fills in whatever is missing.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$", "", text)
    readings = {
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_zone)
        for default in _DEFAULTS
    }
    if len(readings) > 1:
        raise ValueError
    return readings.pop()


def _zone(name: str | None, seconds: int | None) -> tzinfo | None:
    if seconds is not None:
        return timezone(timedelta(seconds=seconds))
    if name is None:
        return None
    for hours, names in _ZONES_BY_HOURS_EAST.items():
        if name in names.split():
            return timezone(timedelta(hours=hours))
    raise ValueError
