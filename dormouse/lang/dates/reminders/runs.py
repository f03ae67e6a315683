"""Pieces of timing that stand side by side, read as one."""

import re
from dataclasses import dataclass, replace
from datetime import date

from dormouse.lang.dates.clock import ZONE
from dormouse.lang.dates.reminders.pieces import piece_at
from dormouse.lang.dates.reminders.resolving import day_of
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.zones import zone_meant

OPENS_A_TASK = re.compile(r",? (?:to|that|about|abt) |: | [-–—] ")
_BETWEEN = re.compile(
    r"[\s,]*(?:(?P<until>until |till? )"
    r"|(?P<starting>(?:starting|beginning) (?:from )?|from (?!\d))|by (?=[a-z])|- )?"
)
_MONEY = re.compile(r"\b(?:pay|send|transfer|owe|lend|give|charge|bring|costs?|version|to v)\b")


@dataclass(frozen=True)
class Run:
    start: int
    end: int
    timing: Timing


def run_at(text: str, start: int, today: date, *, first_piece_only: bool = False) -> Run | None:
    timing, end = Timing(), start
    while between := _BETWEEN.match(text, end):
        position = between.end()
        zone = ZONE.match(text, end) if timing.clock or timing.window else None
        if zone and zone_meant(zone["zone"]):
            timing, end = replace(timing, zone=zone["zone"]), zone.end()
            continue
        found = piece_at(text, position, today) or _bare_hour(text, position, timing, today)
        if not found:
            break
        piece = found[0]
        if (
            between["starting"]
            and not piece.unit
            and (piece.weekdays or piece.week or piece.month_days)
        ):
            piece = Timing(day=day_of(piece, today, today))
        elif between["until"]:
            if piece.clock or piece.part or piece.unit or (piece.wait and piece.wait.seconds):
                break
            piece = Timing(until=day_of(piece, today, today))
        joined = timing.joined(piece)
        if not joined or (piece.is_a_limit and not timing.unit and end > start):
            break
        timing, end = joined, found[1]
        if first_piece_only or timing.is_a_limit:
            break
    return Run(start, end, timing) if end > start else None


def _bare_hour(text: str, position: int, timing: Timing, today: date) -> tuple[Timing, int] | None:
    """A number is an hour beside a day: "tomorrow 9 to call", "4.45 on Friday", "7ish"."""
    number = re.compile(r"\d\d?(?:\.\d\d| ?ish)?|\d{3,4}|quarter|ten|twenty|five").match(
        text, position
    )
    try:
        found = number and piece_at(f"{text[:position]}at {text[position:]}", position, today)
    except TimingError:
        if timing != Timing() and not timing.clock:
            raise
        return None  # No hour is expected here, so it is a code, a room or a price.
    if not number or not found or not found[0].clock:
        return None
    end = found[1] - len("at ")
    ends_the_time = end == len(text) or OPENS_A_TASK.match(text, end)
    spelled = end - position > 4 or not text[position:end].isdigit()
    if timing != Timing() and (ends_the_time or spelled):
        return found[0], end
    following = piece_at(text, end + 1, today)
    opens = position == 0 and (following or (spelled and ends_the_time))
    # Inside the task, "4.45" is an hour beside a day or at the end, unless it could be money.
    dotted = "." in text[position:end] and not _MONEY.search(text, 0, position)
    if opens or "ish" in text[position:end] or (dotted and (following or end == len(text))):
        return found[0], end
    return None
