"""Turning what was said about a reminder's time into a schedule.

Unlike a fact, a reminder always looks ahead and is confirmed with its absolute time, so an hour
without am or pm gets its likeliest reading.
"""

from collections.abc import Iterable
from dataclasses import astuple, replace
from datetime import UTC, date, datetime, time, timedelta
from itertools import product

from dateutil.rrule import rrulestr

from dormouse.lang.dates.clock import Clock
from dormouse.lang.dates.periods import (
    Period,
    add_months,
    following,
    in_week,
    nth_weekday,
    numbered_days,
)
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.schedule import Schedule, on_the_clock
from dormouse.lang.dates.wording import spoken
from dormouse.lang.dates.words import WEEKDAY_NAMES
from dormouse.lang.dates.zones import zone_meant
from dormouse.lang.format import spoken_date
from dormouse.lang.translation import _

HOURS = {None: 9, "morning": 9, "afternoon": 15, "evening": 18, "night": 20}
_WAKING = range(7, 23)
_SOON = timedelta(hours=4)
_MOST_A_DAY = 366  # The limit of an RRULE's BYSETPOS.


def schedule_of(timing: Timing, now: datetime) -> Schedule:
    if timing.zone:
        return _in_another_zone(replace(timing, zone=None), timing.zone, now)
    timing = _simplified(timing)
    refuse_contradictions(timing)
    try:
        planned = _repeating(timing, now) if timing.unit else Schedule(_moment(timing, now))
        schedule = planned.after(now)
    except (ValueError, OverflowError):
        raise TimingError(_("That is too far off for a reminder. Choose a nearer time.")) from None
    if not schedule and timing == Timing(day=now.date()):
        raise TimingError(_("At what time today? Add it, as in “at 5pm”."))
    if not schedule:
        raise has_passed(spoken(planned.moment(now.tzinfo).astimezone(now.tzinfo)))
    return schedule


def has_passed(when: str) -> TimingError:
    return TimingError(
        _("That time has passed ({when}). Give one that is still to come.").format(when=when)
    )


def repeating_days(timing: Timing, today: date) -> tuple[Schedule, date | None]:
    """The days of an event that repeats, from its first one on, and the day that ends them."""
    timing = _simplified(replace(timing, clock=None, more_clocks=None, window=None, part=None))
    refuse_contradictions(timing)
    has_days = timing.weekdays or timing.month_days or timing.day or timing.unit == "day"
    if timing.unit not in ("day", "week", "month") or not has_days:
        raise TimingError(_("On which days does it repeat? Say, for example, “every Tuesday”."))
    try:
        start = _first_wall(timing, datetime.combine(today, time())).date()
        # Counted from the first day that fits, which decides the weeks of "every other Friday".
        rule = _rule_for_days(replace(timing, every=1), start)
        first = rrulestr(";".join(rule), dtstart=start)[0]
        last = timing.lasting.after(first).date() - timedelta(1) if timing.lasting else None
    except (ValueError, OverflowError, IndexError):
        raise TimingError(_("That is too far off. Choose a nearer day.")) from None
    return Schedule(first, ";".join(_rule_for_days(timing, first.date()))), timing.until or last


def _in_another_zone(timing: Timing, name: str, now: datetime) -> Schedule:
    if timing.unit:
        raise TimingError(
            _("A repeat goes by your own time zone. Give the hour on your own clock.")
        )
    zone = zone_meant(name, now)
    schedule = schedule_of(timing, now.astimezone(zone))
    name = name.upper() if len(name) <= len("aest") or name[-1].isdigit() else name.capitalize()
    return replace(schedule, given=f"{schedule.start.astimezone(zone):%H:%M} {name}")


def _simplified(timing: Timing) -> Timing:
    """ "3-4pm" is due at its start, and "every day but Sunday" is six weekdays."""
    if timing.window and not timing.clock and timing.unit not in ("minute", "hour"):
        timing = replace(timing, window=None, clock=timing.window[0])
    if timing.excepted:
        daily = timing.unit == "day" and timing.every == 1
        days = tuple(
            d for d in timing.weekdays or range(7 if daily else 0) if d not in timing.excepted
        )
        if not days or not timing.unit:
            raise TimingError(_("I could not tell which days you mean. Name those that you want."))
        timing = replace(timing, unit="week" if daily else timing.unit, weekdays=days)
    return timing


def refuse_contradictions(timing: Timing) -> None:
    """Each of these would leave a piece unused."""
    by_the_hour = timing.unit in ("minute", "hour")
    if (timing.moment or (timing.wait and timing.wait.seconds)) and (
        timing.clock or timing.day or timing.weekdays or timing.month_days or timing.part
    ):
        raise TimingError(_("That gives the time twice. Give either a wait, or a day and an hour."))
    if timing.window and timing.clock:
        raise TimingError(_("That gives both an hour and a range of hours. Give one of them."))
    if timing.more_clocks and (not timing.unit or by_the_hour):
        raise TimingError(_("A reminder has one time of day. Set another reminder for the second."))
    if timing.nth and timing.unit != "month" and (timing.unit or not timing.of_the_month):
        raise TimingError(_("Of which month? Say, for example, “the first Monday of every month”."))
    if len(timing.month_days or ()) > 1 and timing.unit != "month":
        raise TimingError(_("For several days, say “of every month”, or set a reminder for each."))
    if timing.month_days and timing.unit in ("day", "week", "year"):
        raise TimingError(_("I could not tell which days you mean. Say “every month on the 1st”."))
    if by_the_hour and timing.part and not timing.clock:
        raise TimingError(_("Give the hours, as in “every hour from 9am to noon”."))
    if timing.unit == "day" and (timing.weekdays or timing.week):
        raise TimingError(
            _("I could not tell which days you mean. Say “starting” or “until” a day.")
        )
    if timing.day and timing.wait:
        raise TimingError(_("That gives the day twice. Give either a wait or a day."))


def day_of(timing: Timing, today: date, earliest: date) -> date:
    weekday = timing.weekdays[0] if timing.weekdays else None
    if timing.day:
        if weekday is not None and not timing.unit and weekday != timing.day.weekday():
            name = spoken_date(timing.day, "cccc")
            raise TimingError(
                _("{day} is a {weekday}. Give either the date or the weekday.").format(
                    day=timing.day, weekday=name
                )
            )
        return timing.day
    if timing.wait or timing.week:
        wait = timing.wait
        day = (
            add_months(today, wait.months) + timedelta(wait.days) if wait else timing.week or today
        )
        if timing.month_days:
            return add_months(date(day.year, 1, timing.month_days[0]), day.month - 1)
        return day if weekday is None else in_week(day, weekday)
    if timing.nth and timing.of_the_month:
        if weekday is None:
            return Period.month(earliest).end
        months = (earliest, add_months(earliest, 1))
        return next(d for m in months if (d := nth_weekday(m, weekday, timing.nth)) >= earliest)
    if timing.month_days:
        days = numbered_days(earliest, timing.month_days[0], 1)[:2]
        if fitting := [day for day in days if weekday in (None, day.weekday())]:
            return fitting[0]
        return day_of(replace(timing, day=days[0]), today, earliest)
    return earliest if weekday is None else following(earliest - timedelta(1), weekday)


def hour_of(timing: Timing) -> timedelta:
    """From the start of the day; "midnight" and "tonight at 1" reach into the next."""
    clock = timing.clock or Clock(HOURS[timing.part], 0, settled=True)
    if timing.part:
        clock = clock.in_part(timing.part)
    elif not clock.settled and (clock.hour, clock.minute) <= (6, 0):
        clock = clock.in_part("afternoon")
    return timedelta(hours=clock.hour, minutes=clock.minute)


def _moment(timing: Timing, now: datetime) -> datetime:
    if timing.moment:
        return timing.moment.astimezone(UTC)
    if timing.wait and (timing.wait.seconds or timing == Timing(wait=timing.wait)):
        return timing.wait.after(now).astimezone(UTC).replace(microsecond=0)
    if timing.weekdays and len(timing.weekdays) > 1:
        raise TimingError(_("For several days, say “every”, or set a reminder for each."))
    today, hour = now.date(), hour_of(timing)
    days = [day_of(timing, today, today)]
    if days[0] == today and not (timing.weekdays and timing.month_days):
        days.append(day_of(timing, today, today + timedelta(1)))
    walls = [datetime.combine(day, time()) + hour for day in days]
    if timing.clock and not timing.clock.settled and not timing.part and days[0] == today:
        # Said after lunch, "at 9" is this evening. Said at 22:00, "at 11" and "at 1" are tonight.
        evening, clock_now = walls[0] + timedelta(hours=12), now.replace(tzinfo=None)
        waking = evening.date() == today and (evening.hour in _WAKING or timing.day)
        if waking and not timing.weekdays:
            walls.insert(1, evening)
        others = (walls[0] - timedelta(hours=12), evening) if timing.is_only_an_hour else ()
        walls[:0] = [wall for wall in others if timedelta() < wall - clock_now <= _SOON]
    moments = [on_the_clock(wall, now.tzinfo) for wall in walls]
    if timing.part and not timing.clock and timing.day == today and moments[0] <= now:
        ends = {"morning": 12, "afternoon": 18}.get(timing.part, 23)
        if now.hour < ends:  # "Tonight", said at nine.
            return now.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(hours=1)
    return next((moment for moment in moments if moment.timestamp() > now.timestamp()), moments[0])


def _repeating(timing: Timing, now: datetime) -> Schedule:
    unit, every = timing.unit or "", timing.every or 1
    rule = _frequency(timing)
    single = replace(timing, unit=None, every=None, until=None, lasting=None)
    if timing.window:
        start, rule = _within_hours(timing, timing.window, now)
    elif unit in ("minute", "hour"):
        if timing.weekdays:
            raise TimingError(
                _("Give the hours too, as in “every hour from 9am to 5pm on weekdays”.")
            )
        gap = timedelta(**{f"{unit}s": every})
        soon = now.astimezone(UTC).replace(microsecond=0) + gap
        start = soon if single == Timing() else _moment(single, now)
    else:
        clocks = (
            sorted([timing.clock, *timing.more_clocks], key=astuple)
            if timing.clock and timing.more_clocks
            else []
        )
        # With several times of day, today counts until the last of them has passed.
        start = _first_wall(replace(timing, clock=clocks[-1]) if clocks else timing, now)
        rule = _rule_for_days(timing, start.date())
        times = sorted({time(clock.hour % 24, clock.minute) for clock in clocks} or [start.time()])
        if len(times) > 1:
            if unit not in ("day", "week"):
                raise TimingError(_("A monthly or yearly reminder has one time of day. Set two."))
            rule += _at_times(times, len(timing.weekdays or [0]))
            start = datetime.combine(start.date(), times[0])
    once = (
        timing.window and not timing.days_repeat and (timing.day or len(timing.weekdays or ()) == 1)
    )
    until = timing.until or (start.date() if once and not timing.lasting else None)
    end = datetime.combine(until, time(23, 59), now.tzinfo) if until else None
    if timing.lasting:
        begins = start.astimezone(now.tzinfo) if start.tzinfo else start.replace(tzinfo=now.tzinfo)
        end = timing.lasting.after(begins) - timedelta(seconds=1)
    if end:
        rule.append(f"UNTIL={end.astimezone(start.tzinfo or now.tzinfo):%Y%m%dT%H%M%S}")
    return Schedule(start, ";".join(rule))


def _frequency(timing: Timing) -> list[str]:
    name = "DAILY" if timing.unit == "day" else f"{timing.unit}ly".upper()
    return [f"FREQ={name}", f"INTERVAL={timing.every or 1}"]


def _rule_for_days(timing: Timing, first: date) -> list[str]:
    return _frequency(timing) + _which_days(timing, first)


def _within_hours(
    timing: Timing, window: tuple[Clock, Clock], now: datetime
) -> tuple[datetime, list[str]]:
    """ "Every 20 minutes from 9am to 4pm" is a daily rule with many times of day."""
    first, last = (60 * clock.hour + clock.minute for clock in window)
    step = (timing.every or 1) * (60 if timing.unit == "hour" else 1)
    minutes = range(first, (last + 1440 if last <= first else last) + 1, step)
    times = sorted({time(*divmod(minute % 1440, 60)) for minute in minutes})
    day = day_of(timing, now.date(), now.date()) if len(timing.weekdays or ()) < 2 else now.date()
    days = _which_days(timing, day) if timing.weekdays else []
    return datetime.combine(day, times[0]), ["FREQ=DAILY", *days, *_at_times(times, 1)]


def _at_times(times: list[time], days: int) -> list[str]:
    """The parts of a rule that choose these times on each of `days` days in a period."""
    hours, minutes = sorted({at.hour for at in times}), sorted({at.minute for at in times})
    parts = [f"BYHOUR={_listed(hours)}", f"BYMINUTE={_listed(minutes)}"]
    every = [time(hour, minute) for _day, hour, minute in product(range(days), hours, minutes)]
    chosen = [position for position, at in enumerate(every, 1) if at in times]
    if len(chosen) == len(every):
        return parts
    if chosen[-1] > _MOST_A_DAY:
        raise TimingError(
            _("That is too many times a day. Choose a round gap, such as 10 minutes.")
        )
    return [*parts, f"BYSETPOS={_listed(chosen)}"]


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def _first_wall(timing: Timing, now: datetime) -> datetime:
    """Where the counting starts, which decides the weeks of "every other Friday"."""
    today, hour = now.date(), hour_of(timing)
    passed = datetime.combine(today, time()) + hour <= now.replace(tzinfo=None)
    earliest = today + timedelta(passed and (timing.unit == "day" or bool(timing.weekdays)))
    if timing.day or timing.wait or timing.week:
        day = day_of(timing, today, earliest)
    elif timing.weekdays and not timing.nth:
        day = min(following(earliest - timedelta(1), weekday) for weekday in timing.weekdays)
    else:
        day = earliest
    return datetime.combine(day, time()) + (hour % timedelta(1) if timing.weekdays else hour)


def _which_days(timing: Timing, first: date) -> list[str]:
    """The parts of a rule that choose days."""
    if timing.unit == "week" or timing.weekdays:
        names = [WEEKDAY_NAMES[weekday] for weekday in timing.weekdays or (first.weekday(),)]
        nth = timing.nth or (1 if timing.unit in ("month", "year") else "")
        return [f"BYDAY={','.join(f'{nth}{name[:2].upper()}' for name in names)}"]
    if timing.unit == "day":
        return []
    if timing.month_days and len(timing.month_days) > 1:
        return [f"BYMONTHDAY={_listed(-1 if day == 31 else day for day in timing.month_days)}"]
    day = timing.month_days[0] if timing.month_days else first.day
    # The last of these days that a month has, so that the 31st is not skipped in April.
    parts = [f"BYMONTHDAY={_listed(range(min(day, 28), day + 1))}", "BYSETPOS=-1"]
    return [f"BYMONTH={first.month}", *parts] if timing.unit == "year" else parts
