"""An event's time as a model states it, which is the form that a reminder's time has too."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, timedelta

from dormouse.lang.dates.clock import settled
from dormouse.lang.dates.occasions import Occasion
from dormouse.lang.dates.reminders.foreign import language_for, read_in
from dormouse.lang.dates.reminders.requests import read_timing
from dormouse.lang.dates.reminders.resolving import (
    day_of,
    has_passed,
    hour_of,
    refuse_contradictions,
    repeating_days,
)
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.reminders.unread import not_understood
from dormouse.lang.dates.words import Amount
from dormouse.lang.dates.zones import zone_meant
from dormouse.lang.language import language_of
from dormouse.lang.negation import has_negation
from dormouse.lang.translation import _

_RANGE = re.compile(r"(?:from )?(.+) (?:until|to|through|-) (.+)", re.IGNORECASE)


def read_occasion(when: str, now: datetime) -> Occasion:
    """It refuses what is not read whole, cannot exist or has passed."""
    timing, last = _ends(when, now) or (read_timing(when, now), None)
    return _occasion(when, timing, last, now)


def read_move(when: str, now: datetime, old: Occasion | None = None, title: str = "") -> Occasion:
    """An event's new time. Its `old` time and `title` supply a missing day, and am or pm."""
    timing, last = _ends(when, now) or (read_timing(when, now), None)
    if old and timing.wait and not timing.weekdays:
        raise not_understood(when.strip(), language_of(when))  # From now, or from the old time?
    if timing.weekdays == (now.weekday(),) and not (timing.unit or timing.day or timing.wait):
        # A move to today is called "today".
        timing = (
            timing if timing.month_days or timing.week else replace(timing, wait=Amount(days=7))
        )
    has_an_hour = (timing.clock or timing.window) and not when.strip().isdigit()
    if old and has_an_hour and replace(timing, window=None).is_only_an_hour:
        timing = replace(timing, day=old.first)
    if old and (clock := timing.clock) and not timing.part:
        was = old.start and clock.in_part("morning" if old.start.hour < 13 else "evening")
        timing = replace(timing, clock=settled(clock, title.lower()) or was or clock)
    return _occasion(when, timing, last, now)


def read_event(text: str, now: datetime) -> tuple[str, Occasion] | None:
    """The name and time of an event that a command gives in a language other than English."""
    if not (known := language_for(text, sure=True)) or has_negation(text):
        return None
    try:
        timing, what = read_in(known, text, now)
    except TimingError:
        if known.says("no_plan", text.lower()):
            return None  # A question or a guess would be no event with a clearer time either.
        raise
    signs = ["moved", "skipped", "ended", *([] if timing.unit else ["no_plan"])]
    # Many a noun ends as a past verb does, so that sign counts only without an hour or a repeat.
    signs += [] if timing.unit or timing.clock or timing.window else ["past"]
    if any(known.says(sign, what.lower()) for sign in signs):
        return None
    return what, _occasion(text, timing, None, now)


def _occasion(when: str, timing: Timing, last: Timing | None, now: datetime) -> Occasion:
    today = now.date()
    if timing.moment or (timing.wait and timing.wait.seconds):
        at = (timing.wait.after(now) if timing.wait else timing.moment or now).astimezone(
            now.tzinfo
        )
        found = Occasion(at.date(), at.date(), at.time().replace(second=0, microsecond=0))
    elif timing.more_clocks or not (timing.unit or _is_one_day(timing)):
        raise TimingError(
            _("“{when}” must name one day, and at most one hour.").format(when=when[:80])
        )
    else:
        found = _from(today, timing, last, now)
        found = _from(today + timedelta(1), timing, last, now) if found.is_past(now) else found
    if found.is_past(now) or found.last < found.first:
        raise has_passed(found.spoken)
    return found


def _ends(when: str, now: datetime) -> tuple[Timing, Timing] | None:
    """The first and the last day of a stay."""
    with suppress(TimingError):
        if found := _RANGE.fullmatch(when):
            first, last = (read_timing(end, now) for end in found.groups())
            return (first, last) if _is_one_day(first) and _is_one_day(last) else None
    return None


def _is_one_day(timing: Timing) -> bool:
    weekdays, numbers = timing.weekdays or (), timing.month_days or ()
    is_named = timing.day or timing.wait or weekdays or numbers
    return bool(is_named) and not timing.unit and len(weekdays) < 2 and len(numbers) < 2


def _from(earliest: date, timing: Timing, last: Timing | None, now: datetime) -> Occasion:
    if timing.unit:
        days, until = repeating_days(timing, now.date())
        found = Occasion(days.start.date(), until or date.max, rule=days.rule)
    else:
        refuse_contradictions(timing)
        first = day_of(timing, now.date(), earliest)
        found = Occasion(first, day_of(last, now.date(), first) if last else first)
    if not (clocks := timing.window or ([timing.clock] if timing.clock else [])):
        return found
    zone = zone_meant(timing.zone, now) if timing.zone else now.tzinfo
    midnight = datetime.combine(found.first, datetime.min.time(), zone)
    typed = [midnight + hour_of(replace(timing, clock=clock)) for clock in clocks]
    start, *end = (at.astimezone(now.tzinfo) for at in typed)
    if (shift := start.date() - found.first) and found.rule:
        raise TimingError(_("That hour is on another day here. Give it on your own clock."))
    given = timing.zone and f"{'-'.join(f'{at:%H:%M}' for at in typed)} {timing.zone.upper()}"
    found = replace(
        found, start=start.time(), end=end[0].time() if end else None, given=given or ""
    )
    return replace(found, first=found.first + shift, last=found.last + shift)
