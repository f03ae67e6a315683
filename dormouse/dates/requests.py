"""Reading "on Friday at 9 to call Priya" as a schedule and a thing to do.

Unlike a fact, a reminder always looks ahead and is confirmed with its absolute time, so here the
likeliest reading is taken.
"""

import re
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from dormouse.dates.periods import add_months, following, in_week
from dormouse.dates.schedule import Schedule, on_the_clock, spoken
from dormouse.dates.timing import Clock, Timing, TimingError, piece_at
from dormouse.dates.words import MONTH_NAMES, UNIT, WEEKDAY_NAMES

_LONGEST = 2000
_EXAMPLES = "“on Friday at 9”, “in 20 minutes” or “every weekday at 08:30”"
_HOURS = {None: 9, "morning": 9, "afternoon": 15, "evening": 18, "night": 20}
_WAKING = range(7, 23)
_FREQUENCIES = {"minute": "MINUTELY", "hour": "HOURLY", "day": "DAILY", "week": "WEEKLY"}

_OPENING = re.compile(
    r"\s*(?:please |(?:can|could) you )*(?:remind(?: me)?\b|me\b)?[\s,:]*(?:for )?", re.I
)
_BETWEEN = re.compile(r"[\s,]*(?:(?P<until>until |till )|starting (?:from )?)?")
_LEAD_IN = re.compile(r"^[\s,:;–—-]*(?:(?:to|that|about|of)\s+)?", re.IGNORECASE)
# "The weekly report", "my morning run", "a table for Friday".
_PART_OF_THE_TASK = re.compile(r"\b(?:the|an?|my|our|your|his|their|for|about|from|of|good) $")
_ANOTHER_ZONE = re.compile(
    r"\s*(?:utc|gmt|bst|ist|jst|[ce]es?t|[ecmp][sd]t|(?:eastern|central|pacific|uk|their) time)\b"
)
_ANOTHER_TIME = re.compile(r"\s*(?:and|&) (?:at )?\d")
_AN_EXCEPTION = re.compile(r",?\s*(?:except|but not|apart from|between)\b")
_COUNTS_FROM = re.compile(rf"{UNIT} (?:before|after) $")


@dataclass(frozen=True)
class _Run:
    """Pieces of timing that stand side by side in the text."""

    start: int
    end: int
    timing: Timing


def read_reminder(request: str, now: datetime) -> tuple[Schedule, str]:
    """The schedule, and what to say when it is due. `now` is in the owner's zone."""
    if len(request) > _LONGEST:
        raise TimingError(f"A reminder can be {_LONGEST:,} characters long. Shorten it.")
    opening = _OPENING.match(request)
    text = " ".join(request[opening.end() if opening else 0 :].split())
    if re.match(rf"\d+ ?(?:{UNIT}|m)\b(?! (?:before|after|from|later))", text, re.IGNORECASE):
        text = f"in {text}"
    runs = _chosen(_runs(text, now.date()), len(text.rstrip(".!? ")))
    if not runs:
        raise TimingError(f"I could not tell when to remind you. Add a time such as {_EXAMPLES}.")
    timing = runs[0].timing.joined(runs[-1].timing) or runs[0].timing
    for run in reversed(runs):
        _refuse_what_would_be_dropped(text[: run.start].lower(), text[run.end :].lower(), timing)
        text = f"{text[: run.start].rstrip(' ,')} {text[run.end :].lstrip()}"
    what = _LEAD_IN.sub("", text).removesuffix(" please").rstrip(" ,.?")
    if not re.search(r"[^\s!]", what):
        raise TimingError("What should I remind you of? Add it, as in “at 9 to call the bank”.")
    return _schedule(timing, now), what


def read_schedule(when: str, now: datetime, keeping: datetime | None = None) -> Schedule:
    """A time and nothing else. Moved to "Monday", a reminder keeps the hour of `keeping`."""
    words = re.sub(r"^(?:to|for|until) ", "", " ".join(when.lower().split()).rstrip(".!"))
    for text in (words, f"in {words}", f"at {words}") if len(words) <= _LONGEST else ():
        run = _run_at(_lowered(text), 0, now.date())
        if run and run.end == len(text):
            timing = run.timing
            if keeping and not (timing.clock or timing.part or timing.wait):
                timing = replace(timing, clock=Clock(keeping.hour, keeping.minute, settled=True))
            elif keeping and keeping.date() > now.date() and _is_only_an_hour(timing):
                timing = replace(timing, day=keeping.date())
            return _schedule(timing, now)
    raise TimingError(f"I could not read “{when[:80]}” as a time. Try {_EXAMPLES}.")


def _is_only_an_hour(timing: Timing) -> bool:
    return timing == Timing(clock=timing.clock, part=timing.part)


def _lowered(text: str) -> str:
    """Lower case with every character in its place, which `str.lower` does not promise."""
    return re.sub("[A-Z]+", lambda match: match[0].lower(), text).replace("’", "'")


def _runs(text: str, today: date) -> list[_Run]:
    runs: list[_Run] = []
    lowered, skip = _lowered(text), 0
    for word in re.finditer(r"(?<!\S)\S", lowered):
        if word.start() < skip:
            continue
        try:
            run = _run_at(lowered, word.start(), today)
        except TimingError:
            if runs:
                continue  # Part of the message, such as "the invoice from 03/04/2026".
            raise
        if run and _PART_OF_THE_TASK.search(lowered, 0, run.start):
            skip = run.end
        elif run:
            runs.append(run)
            skip = run.end
    return runs


def _run_at(text: str, start: int, today: date) -> _Run | None:
    timing, end = Timing(), start
    while between := _BETWEEN.match(text, end):
        found = piece_at(text, between.end(), today)
        if (
            not found
            and timing != Timing()
            and re.match(r"\d\d?(?:$| to [a-z])", text[between.end() :])
        ):
            found = piece_at(
                f"{text[: between.end()]}at {text[between.end() :]}", between.end(), today
            )
            found = found and (found[0], found[1] - len("at "))  # "Tomorrow 9 to call".
        if not found:
            break
        piece = found[0]
        if between["until"]:
            piece = Timing(until=_day(piece, today, today))
        joined = timing.joined(piece)
        if not joined or ((piece.lasting or piece.until) and not timing.unit):
            break
        timing, end = joined, found[1]
    return _Run(start, end, timing) if end > start else None


def _chosen(runs: list[_Run], length: int) -> list[_Run]:
    """The opening words give the time, else the closing ones; other times are the message's."""
    if not runs:
        return []
    first, last = runs[0], runs[-1]
    if last.end < length or first is last:
        return [first]
    if _is_only_an_hour(first.timing) != _is_only_an_hour(last.timing) and (
        not first.timing.wait and first.timing.joined(last.timing)
    ):
        return [first, last]
    return [first if first.start == 0 else last]


def _refuse_what_would_be_dropped(before: str, rest: str, timing: Timing) -> None:
    if _COUNTS_FROM.search(before):
        raise TimingError("I cannot count back or on from another time. Give the time itself.")
    if timing.clock and _ANOTHER_ZONE.match(rest):
        raise TimingError(
            "Reminders go by your own time zone. Give the time as your clock shows it."
        )
    if timing.clock and _ANOTHER_TIME.match(rest):
        raise TimingError("A reminder has one time of day. Set another reminder for the second.")
    if _AN_EXCEPTION.match(rest) and not timing.wait:
        raise TimingError(f"I could not follow “{rest.strip(' ,')[:40]}”. Try {_EXAMPLES}.")


def _schedule(timing: Timing, now: datetime) -> Schedule:
    try:
        planned = _repeating(timing, now) if timing.unit else Schedule(_moment(timing, now))
        schedule = planned.after(now)
    except (ValueError, OverflowError):
        raise TimingError("That is too far off for a reminder. Choose a nearer time.") from None
    if not schedule:
        when = spoken(planned.moment(now.tzinfo).astimezone(now.tzinfo))
        raise TimingError(f"That time has passed ({when}). Give one that is still to come.")
    return schedule


def _day(timing: Timing, today: date, earliest: date) -> date:
    weekday = timing.weekdays[0] if timing.weekdays else None
    if timing.day:
        if weekday is not None and not timing.unit and weekday != timing.day.weekday():
            name = WEEKDAY_NAMES[timing.day.weekday()]
            raise TimingError(f"{timing.day} is a {name}. Give either the date or the weekday.")
        return timing.day
    if timing.wait or timing.week:
        wait = timing.wait
        day = (
            add_months(today, wait.months) + timedelta(wait.days) if wait else timing.week or today
        )
        if timing.month_day:
            return add_months(date(day.year, 1, timing.month_day), day.month - 1)
        return day if weekday is None else in_week(day, weekday)
    if timing.month_day:
        days = (earliest + timedelta(ahead) for ahead in range(63))
        return next(day for day in days if day.day == timing.month_day)
    return earliest if weekday is None else following(earliest - timedelta(1), weekday)


def _hour(timing: Timing) -> timedelta:
    """From the start of the day; "midnight" and "tonight at 1" reach into the next."""
    clock = timing.clock or Clock(_HOURS[timing.part], 0, settled=True)
    hour = clock.hour
    if not clock.settled:
        if timing.part:
            hour = hour % 12 + 12 * (timing.part != "morning")
            hour += 12 * (timing.part == "night" and hour < 17)
        elif hour < 6 or (hour == 6 and not clock.minute):
            hour += 12
    elif timing.part == "night" and hour < 5:
        hour += 24
    return timedelta(hours=hour, minutes=clock.minute)


def _moment(timing: Timing, now: datetime) -> datetime:
    if timing.moment:
        return timing.moment.astimezone(UTC)
    if timing.wait and (timing.wait.seconds or timing == Timing(wait=timing.wait)):
        return timing.wait.after(now).astimezone(UTC).replace(microsecond=0)
    if timing.weekdays and len(timing.weekdays) > 1:
        raise TimingError("For several days, say “every”, or set a reminder for each.")
    today, hour = now.date(), _hour(timing)
    days = [_day(timing, today, today + timedelta(ahead)) for ahead in (0, 1)]
    walls = [datetime.combine(day, time()) + hour for day in days]
    # Said after lunch, "at 9" is this evening.
    evening = walls[0] + timedelta(hours=12)
    open_hour = timing.clock and not timing.clock.settled and not timing.part
    if open_hour and not timing.weekdays and evening.date() == today and evening.hour in _WAKING:
        walls.insert(1, evening)
    moments = [on_the_clock(wall, now.tzinfo) for wall in walls]
    if timing.part and not timing.clock and timing.day == today and moments[0] <= now:
        ends = {"morning": 12, "afternoon": 18}.get(timing.part, 23)
        if now.hour < ends:  # "Tonight", said at nine.
            return now.astimezone(UTC).replace(second=0, microsecond=0) + timedelta(hours=1)
    return next((moment for moment in moments if moment.timestamp() > now.timestamp()), moments[0])


def _repeating(timing: Timing, now: datetime) -> Schedule:
    unit, every = timing.unit or "", timing.every or 1
    rule = [f"FREQ={_FREQUENCIES.get(unit, unit.upper() + 'LY')}", f"INTERVAL={every}"]
    wording = f"every {unit}" if every == 1 else f"every {every} {unit}s"
    single = replace(timing, unit=None, every=None, until=None, lasting=None)
    if unit in ("minute", "hour"):
        if timing.weekdays:
            raise TimingError("A reminder repeats by the hour or on chosen days. Pick one of them.")
        gap = timedelta(**{f"{unit}s": every})
        soon = now.astimezone(UTC).replace(microsecond=0) + gap
        start = soon if single == Timing() else _moment(single, now)
    else:
        start = _first_wall(timing, now)
        parts, days = _which_days(timing, start.date())
        rule += parts
        if every == 1 and unit == "week":
            wording = f"every {days}"
        elif days:
            wording += f" on {days}"
        wording += f" at {start:%H:%M}"
    end = datetime.combine(timing.until, time(23, 59), now.tzinfo) if timing.until else None
    if timing.lasting:
        begins = start.astimezone(now.tzinfo) if start.tzinfo else start.replace(tzinfo=now.tzinfo)
        end = timing.lasting.after(begins) - timedelta(seconds=1)
    if end:
        rule.append(f"UNTIL={end.astimezone(start.tzinfo or now.tzinfo):%Y%m%dT%H%M%S}")
        wording += f" until {end.date()}"
    return Schedule(start, ";".join(rule), wording)


def _first_wall(timing: Timing, now: datetime) -> datetime:
    """Where the counting starts, which decides the weeks of "every other Friday"."""
    today, hour = now.date(), _hour(timing)
    passed = datetime.combine(today, time()) + hour <= now.replace(tzinfo=None)
    earliest = today + timedelta(passed and (timing.unit == "day" or bool(timing.weekdays)))
    if timing.day or timing.wait or timing.week:
        day = _day(timing, today, earliest)
    elif timing.weekdays and not timing.nth:
        day = min(following(earliest - timedelta(1), weekday) for weekday in timing.weekdays)
    else:
        day = earliest
    return datetime.combine(day, time()) + (hour % timedelta(1) if timing.weekdays else hour)


def _which_days(timing: Timing, first: date) -> tuple[list[str], str]:
    """The parts of a rule that choose days, and the same in words."""
    if timing.unit == "week" or timing.weekdays:
        weekdays = timing.weekdays or (first.weekday(),)
        names = [WEEKDAY_NAMES[weekday] for weekday in weekdays]
        nth = timing.nth or (1 if timing.unit in ("month", "year") else "")
        words = "weekday" if weekdays == (0, 1, 2, 3, 4) else ", ".join(names)
        if nth:
            words = (
                f"the {('last', '', 'first', 'second', 'third', 'fourth')[int(nth) + 1]} {words}"
            )
        return [f"BYDAY={','.join(f'{nth}{name[:2].upper()}' for name in names)}"], words
    if timing.unit == "day":
        return [], ""
    day = timing.month_day or first.day
    # The last of these days that a month has, so that the 31st is not skipped in April.
    parts = [f"BYMONTHDAY={','.join(map(str, range(min(day, 28), day + 1)))}", "BYSETPOS=-1"]
    if timing.unit == "year":
        return [f"BYMONTH={first.month}", *parts], f"{day} {MONTH_NAMES[first.month - 1]}"
    return parts, "the last day" if day == 31 else f"day {day}"
