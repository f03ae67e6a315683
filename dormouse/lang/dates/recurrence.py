"""Events that repeat, read with the reminders' grammar: "swimming every tuesday 4.30"."""

import re
from dataclasses import dataclass, replace
from datetime import date, time
from itertools import pairwise

from dormouse.lang.dates.clock import lowered, settled, time_of, without_given
from dormouse.lang.dates.reading import days_in
from dormouse.lang.dates.reminders.resolving import day_of, repeating_days
from dormouse.lang.dates.reminders.runs import Run, run_at
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.schedule import Schedule
from dormouse.lang.dates.surroundings import tense_of
from dormouse.lang.negation import has_negation

_CUE = re.compile(
    r"\b(?:every|each|\w+days|weekends|daily|weekly|fortnightly|monthly)\b", re.IGNORECASE
)
_SEPARATOR = re.compile(r"[,;]? (?:and|&|plus|also) |[,;.] ")
_STARTS = re.compile(r"\b(?:start\w*|begin\w*|from|since)(?: on| from| in)?(?: the week of)? $")
_EXCEPT = re.compile(r",? (?:except|but not|apart from|not on)\b")
_LOOSE_ENDS = re.compile(r"^(?:\W|\b(?:is|its|it's)\b)+|(?:[ ,:.-]|\b(?:is|are|on|at|now)\b)+$")
_LONGEST = 2000


@dataclass(frozen=True)
class Repeat:
    what: str
    days: Schedule
    """Its first day, and a rule with no end."""
    until: date | None
    skipped: tuple[date, ...]
    start: time | None
    end: time | None
    has_hour: bool
    """True too for an hour that could be am or pm, which stays in `what`."""
    has_first_day: bool

    @property
    def is_planned(self) -> bool:
        """False for what is denied or over, and for a daily habit."""
        words = self.what.lower()
        is_over = has_negation(words) or "used to" in words or tense_of(words, words) == "past"
        return not is_over and (self.has_first_day or not self.days.is_daily)


def plans_in(text: str, said: date) -> list[str]:
    """A text cut between its plans, each with its own days. Empty if no word suggests a repeat."""
    if len(text) > _LONGEST or not _CUE.search(text):
        return []
    words = lowered(text)
    runs = _runs(words, said)
    dated = [run for run in runs if _names_days(run, words)]
    parts, position = [], 0
    for one, other in pairwise(dated):
        cuts = [
            found.span()
            for found in _SEPARATOR.finditer(words, one.end, other.start)
            if not any(run.start < found.end() and found.start() < run.end for run in runs)
        ]
        if not cuts and one.timing.unit and other.timing.unit:
            cuts = [(other.start, other.start)]
        if cuts:
            parts.append(text[position : cuts[-1][0]])
            position = cuts[-1][1]
    return [*parts, text[position:]]


def repeat_in(text: str, said: date) -> Repeat | None:
    """The repeat in one of `plans_in`'s parts."""
    skipped: list[date] = []
    if (tail := _EXCEPT.search(lowered(text))) and (skipped := days_in(text[tail.end() :], said)):
        text = text[: tail.start()]
    words = lowered(text)
    runs = _runs(words, said)
    repeating = [run for run in runs if run.timing.unit]
    if not repeating:
        return None
    main = max(repeating, key=lambda run: run.end - run.start)
    timing, used = main.timing, [main]
    try:
        for run in (run for run in runs if run is not main):
            if starts := _STARTS.search(words, 0, run.start):
                day = day_of(run.timing, said, said)
                run = Run(starts.start(), run.end, replace(run.timing, day=day, weekdays=None))
            elif run.timing.day:
                return None  # It is about one day: "the weekly review is on 3 March".
            elif not _adds_to(timing, run.timing):
                continue
            if joined := timing.joined(run.timing):
                timing, used = joined, [*used, run]
        days, until = repeating_days(timing, said)
    except TimingError:
        return None
    start, end = _hours(timing, words)
    hour = timing.clock or (timing.window and timing.window[0])
    for run in sorted(used, key=lambda run: -run.start):
        text = f"{text[: run.start].rstrip(' ,')} {text[run.end :].lstrip()}"
    what = _LOOSE_ENDS.sub("", text)
    if hour and not start:
        what += f" at {hour.hour}" + (f".{hour.minute:02}" if hour.minute else "")
        what += f" {timing.zone.upper()}" if timing.zone else ""
    elif timing.part and not hour:
        what += f" ({timing.part})"
    return Repeat(what, days, until, tuple(skipped), start, end, bool(hour), bool(timing.day))


def _runs(words: str, said: date) -> list[Run]:
    runs: list[Run] = []
    for word in re.finditer(r"(?<!\S)\w", without_given(words)):
        if runs and word.start() < runs[-1].end:
            continue
        try:
            run = run_at(words, word.start(), said)
        except TimingError:
            continue
        if run:
            runs.append(run)
    return runs


def _names_days(run: Run, words: str) -> bool:
    timing = run.timing
    bounds_another = _STARTS.search(words, 0, run.start) or re.search(
        rf"{_EXCEPT.pattern}[^;]*$", words[: run.start]
    )
    if timing.unit:
        return bool(timing.weekdays or timing.month_days or timing.day)
    return bool(timing.weekdays or timing.day) and not bounds_another


def _adds_to(timing: Timing, more: Timing) -> bool:
    """Other words of time belong to the event's name: "Sunday school", "weekly review"."""
    lacks_days = not (timing.weekdays or timing.month_days)
    days = more.weekdays or more.month_days
    return bool(more.clock or more.window or more.is_a_limit or (lacks_days and days))


def _hours(timing: Timing, words: str) -> tuple[time | None, time | None]:
    if timing.zone:
        return None, None
    if timing.window:
        return time_of(timing.window[0]), time_of(timing.window[1])
    if not (clock := timing.clock):
        return None, None
    if timing.part:
        return time_of(clock.in_part(timing.part)), None
    is_stored = timing.day and f"{clock.hour:02}:{clock.minute:02}" in words
    return time_of(clock if is_stored else settled(clock, words)), None
