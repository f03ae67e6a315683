"""The dates and hours of a WhatsApp chat, which says nowhere how they are written."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, time
from itertools import groupby, pairwise
from typing import Literal

from dormouse.errors import UnreadableError
from dormouse.lang.translation import N_, _
from dormouse.lang.words import fold
from dormouse.transfer.importers.records import BadRecord

DateOrder = Literal["dmy", "mdy", "ymd"]

_YEARS = range(2009, 2060)
_CLOCK = re.compile(r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?")
# Written without spaces, dots or accents.
_NO_HALF = re.compile(r"|г|klo?|as?|at|um|uhr|น")
_MORNING = re.compile(
    r"am|vorm|morgens|vormittags|dama(?:nha|drugada)|πμ|oo|sa|ص|上午|凌晨|清晨|早上|午前|오전"
)
_AFTERNOON = re.compile(
    r"pm|nachm|(?:nach)?mittags|abends|da(?:tarde|noite)|μμ|os|ch|م|下午|中午|傍晚|晚上|午後|오후"
)


def date_order(written: Iterable[str], day_first: bool | None, name: str) -> DateOrder:
    """The order in which the dates exist and follow one another, as a chat's do."""
    days = [text for text, _ in groupby(written)]
    orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
    readings = {order: _readable(days, order) for order in orders}
    faults = {
        order: len(days) - len(read) + sum((a - b).days > 1 for a, b in pairwise(read))
        for order, read in readings.items()
    }
    best = [order for order in orders if faults[order] == min(faults.values())]
    # Taken for a year, the day of the month spreads a week's chat over seven years.
    if best[-1] == "ymd" and all(_span(readings["ymd"]) < _span(readings[o]) for o in best[:-1]):
        return "ymd"
    if day_first is not None:
        return "dmy" if day_first else "mdy"
    if best[:2] == ["dmy", "mdy"] and readings["dmy"] != readings["mdy"] and "." not in days[0]:
        raise UnreadableError(
            _(
                "The dates in {name}, such as {days}, could have the day or the month first. Add "
                "--day-first or --month-first."
            ).format(name=name, days=days[0])
        )
    return best[0]


def read_date(written: str, order: DateOrder) -> date:
    parts = dict(zip(order, map(int, re.findall(r"\d+", written)), strict=True))
    year = parts["y"] + 2000 if parts["y"] < 100 else parts["y"]
    if year in _YEARS:
        with suppress(ValueError):
            return date(year, parts["m"], parts["d"])
    raise BadRecord(N_("a date that cannot be read"), written)


def read_clock(written: str) -> time:
    if found := _CLOCK.search(written):
        hour, minute, second = map(int, found.groups("0"))
        half = re.sub(r"[\W\d]", "", fold(written))
        if _MORNING.fullmatch(half) or _AFTERNOON.fullmatch(half):
            hour = hour % 12 + (12 if _AFTERNOON.fullmatch(half) or hour > 12 else 0)
        elif 1 <= hour <= 12 and not _NO_HALF.fullmatch(half):
            raise BadRecord(
                N_(
                    "an hour that may be before or after noon; set the phone to the 24-hour "
                    "clock and export again"
                ),
                written.strip(),
            )
        with suppress(ValueError):
            return time(hour, minute, second)
    raise BadRecord(N_("an hour that cannot be read"), written.strip(", "))


def _readable(days: Iterable[str], order: DateOrder) -> list[date]:
    read = []
    for written in days:
        with suppress(BadRecord):
            read.append(read_date(written, order))
    return read


def _span(days: list[date]) -> int:
    return (max(days) - min(days)).days if days else 0
