"""The pieces in which people give a reminder's time: a day, an hour, a wait, a repeat."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from datetime import date, datetime, timedelta

from dormouse.dates.periods import Period, add_months, following, in_week
from dormouse.dates.words import (
    AMOUNT,
    DAY_PART,
    MONTH,
    MONTHS,
    NUMBER_WORD,
    TOMORROW,
    WEEKDAY,
    WEEKDAYS,
    Amount,
    amount,
    number,
)
from dormouse.errors import DormouseError


class TimingError(DormouseError):
    """A time was not given, cannot be read, or has passed."""


@dataclass(frozen=True)
class Clock:
    hour: int
    minute: int
    settled: bool
    """False for "at 9", which may be morning or evening."""


@dataclass(frozen=True)
class Timing:
    """What has been said so far. Each piece may be given once."""

    moment: datetime | None = None
    wait: Amount | None = None
    day: date | None = None
    week: date | None = None
    weekdays: tuple[int, ...] | None = None
    nth: int | None = None
    """Which of a month's such weekdays; -1 is the last."""
    month_day: int | None = None
    clock: Clock | None = None
    part: str | None = None
    unit: str | None = None
    every: int | None = None
    until: date | None = None
    lasting: Amount | None = None

    def joined(self, other: "Timing") -> "Timing | None":
        """None if the two give the same piece."""
        given = {f.name: getattr(other, f.name) for f in fields(other)}
        given = {name: value for name, value in given.items() if value is not None}
        if any(getattr(self, name) is not None for name in given):
            return None
        return replace(self, **given)


Piece = Callable[[re.Match[str], date], Timing | None]
_PIECES: list[tuple[str, Piece]] = []

_ORDINAL = r"(?:st|nd|rd|th)"
_WEEKDAY_LIST = rf"{WEEKDAY}s?(?:(?:,\ ?|,?\ and\ |\ ?[&/]\ ?){WEEKDAY}s?)*"
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_OF_EACH_MONTH = r"of\ (?:the|every|each)\ month"
_ADVERBS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_HALVES = r"(?P<half>[ap])\.?m\b\.?"


def piece_at(text: str, position: int, today: date) -> tuple[Timing, int] | None:
    """The piece of timing that starts at `position` in lower-case text, and where it ends."""
    for source, read in _PIECES:
        pattern = re.compile(rf"(?:{source})(?![\w'/]|[:.-]\d)", re.VERBOSE | re.ASCII)
        if match := pattern.match(text, position):
            try:
                timing = read(match, today)
            except (ValueError, OverflowError):
                raise TimingError(f"There is no such time as “{match[0]}”. Check it.") from None
            if timing:
                return timing, match.end()
    return None


def _piece(source: str) -> Callable[[Piece], Piece]:
    def register(read: Piece) -> Piece:
        _PIECES.append((source, read))
        return read

    return register


def _weekdays(text: str) -> tuple[int, ...]:
    return tuple(sorted({WEEKDAYS[name] for name in re.findall(WEEKDAY, text)}))


def _next_such_day(today: date, month: int, day: int) -> date:
    date(2000, month, day)  # Raises for a day that no year has.
    months = (date(year, month, 1) for year in range(today.year, today.year + 9))
    days = (first.replace(day=day) for first in months if day <= Period.month(first).end.day)
    return next(found for found in days if found >= today)


@_piece(r"(?:(?:on|at)\ )?(?P<iso>\d{4}-\d\d-\d\dt\d\d:\d\d[\d:.]*(?:z|[+-]\d\d:?\d\d)?)")
def _iso_time(match: re.Match[str], today: date) -> Timing:
    time = datetime.fromisoformat(match["iso"].upper())
    if time.tzinfo:
        return Timing(moment=time)
    return Timing(day=time.date(), clock=Clock(time.hour, time.minute, settled=True))


@_piece(
    rf"""(?:(?:on\ )?the|every)\ (?P<nth>{"|".join(_NTH)}|last)
    \ (?:(?P<weekday>{WEEKDAY})|day)\ {_OF_EACH_MONTH}"""
)
def _nth_of_each_month(match: re.Match[str], today: date) -> Timing:
    nth = _NTH.get(match["nth"], -1)
    if match["weekday"]:
        return Timing(unit="month", nth=nth, weekdays=_weekdays(match["weekday"]))
    return Timing(unit="month", month_day=31 if nth < 0 else nth)


@_piece(rf"(?:(?:on\ )?the|every)\ (?P<day>[12]?[1-9]|[123]0|31){_ORDINAL}\ {_OF_EACH_MONTH}")
def _day_of_each_month(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="month", month_day=int(match["day"]))


@_piece(
    r"""(?:every|each)\ (?:week\ ?day|work(?:ing)?\ ?day|weekend)
    |(?:on\ )?(?:weekdays|weekends)
    |(?:every\ |from\ )?mon(?:day)?(?:-|\ to\ |\ through\ )fri(?:day)?"""
)
def _working_days(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="week", weekdays=(5, 6) if "weekend" in match[0] else (0, 1, 2, 3, 4))


@_piece(rf"(?:every|each)\ (?P<other>other\ |second\ )?(?P<days>{_WEEKDAY_LIST})")
def _each_weekday(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="week", every=2 if match["other"] else 1, weekdays=_weekdays(match["days"]))


@_piece(
    rf"""(?:every|each)\ (?:(?P<count>other|half(?:\ an)?|\d{{1,3}}|{NUMBER_WORD})\ )?
    (?P<unit>minute|min|hour|hr|day|week|fortnight|month|year|{DAY_PART})s?
    |(?P<adverb>hourly|daily|everyday|weekly|fortnightly|monthly|yearly|annually)"""
)
def _each_unit(match: re.Match[str], today: date) -> Timing | None:
    short = {"min": "minute", "hr": "hour", "everyday": "day", "fortnightly": "fortnight"}
    word = match["unit"] or match["adverb"]
    unit = {**_ADVERBS, **short, "yearly": "year", "annually": "year"}.get(word, word)
    count = match["count"] or "1"
    if count.startswith("half"):
        return Timing(unit="minute", every=30) if unit == "hour" else None
    every = 2 if count == "other" else int(number(count))
    if not every:
        raise ValueError
    if re.fullmatch(DAY_PART, unit):
        return Timing(unit="day", every=every, part=unit)
    if unit == "fortnight":
        return Timing(unit="week", every=2 * every)
    return Timing(unit=unit, every=every)


@_piece(
    rf"""(?:in|after)\ (?:about\ )?(?P<wait>{AMOUNT})(?:'s?\ time|\ time)?
    |(?P<wait2>{AMOUNT})\ (?:from\ now|later)|in\ (?P<minutes>\d{{1,3}})m"""
)
def _wait(match: re.Match[str], today: date) -> Timing:
    return Timing(wait=amount(match["wait"] or match["wait2"] or f"{match['minutes']} min"))


@_piece(rf"(?P<wait>{AMOUNT})\ from\ (?P<day>today|{TOMORROW})")
def _wait_from_a_day(match: re.Match[str], today: date) -> Timing:
    wait = amount(match["wait"])
    return Timing(
        day=add_months(today, wait.months) + timedelta(wait.days + (match["day"] != "today"))
    )


@_piece(rf"for\ (?:the\ next\ )?(?P<lasting>{AMOUNT})")
def _lasting(match: re.Match[str], today: date) -> Timing:
    return Timing(lasting=amount(match["lasting"]))


@_piece(
    rf"today|(?P<tonight>toni(?:ght|te))|(?P<after>(?:the\ )?day\ after\ )?(?P<tomorrow>{TOMORROW})"
)
def _near_day(match: re.Match[str], today: date) -> Timing:
    day = today + timedelta(bool(match["tomorrow"]) + bool(match["after"]))
    return Timing(day=day, part="night" if match["tonight"] else None)


@_piece(
    rf"""(?:on\ )?(?:(?:the\ )?(?P<day>\d\d?){_ORDINAL}?\ (?:of\ )?(?P<month>{MONTH})
    |(?P<month2>{MONTH})\.?\ (?:the\ )?(?P<day2>\d\d?){_ORDINAL}?)(?:,?\ (?P<year>20\d\d))?"""
)
def _day_and_month(match: re.Match[str], today: date) -> Timing:
    month, day = MONTHS[match["month"] or match["month2"]], int(match["day"] or match["day2"])
    if match["year"]:
        return Timing(day=date(int(match["year"]), month, day))
    return Timing(day=_next_such_day(today, month, day))


@_piece(r"(?:on\ )?(?P<iso>\d{4}-\d\d-\d\d)")
def _iso_day(match: re.Match[str], today: date) -> Timing:
    return Timing(day=date.fromisoformat(match["iso"]))


@_piece(r"(?:on\ |(?=\d+[/.]\d+[/.]\d{4}))(?P<one>\d\d?)[/.](?P<two>\d\d?)(?:[/.](?P<year>\d{4}))?")
def _numeric_day(match: re.Match[str], today: date) -> Timing:
    month, day = sorted((int(match["one"]), int(match["two"])))
    if month != day <= 12:
        raise TimingError(
            f"In “{match[0]}” either number could be the month. Name it, as in “on 3 April”."
        )
    if match["year"]:
        return Timing(day=date(int(match["year"]), month, day))
    return Timing(day=_next_such_day(today, month, day))


@_piece(
    rf"(?:on\ )?the\ (?P<day>\d\d?){_ORDINAL}(?P<next>\ of\ next\ month)?(?!\ (?:floor|time|item))"
)
def _day_of_the_month(match: re.Match[str], today: date) -> Timing:
    day = int(match["day"])
    if match["next"]:
        return Timing(day=add_months(today, 1).replace(day=day))
    date(2000, 1, day)  # Raises for a day that no month has.
    return Timing(month_day=day)


@_piece(rf"(?:on\ )?(?:(?P<step>next|this\ coming|this)\ )?(?P<days>{_WEEKDAY_LIST})")
def _weekday(match: re.Match[str], today: date) -> Timing | None:
    if match[0] in ("sun", "sat", "wed"):
        return None
    weekdays = _weekdays(match["days"])
    if match["step"] == "next":
        return Timing(day=following(today, weekdays[0]))
    return Timing(weekdays=weekdays, unit="week" if match["days"].endswith("days") else None)


@_piece(r"(?:of\ )?next\ (?P<unit>week|month|year)|(?:this|at\ the|on\ the)\ weekend")
def _next_unit(match: re.Match[str], today: date) -> Timing:
    if not match["unit"]:
        return Timing(weekdays=(6 if today.weekday() == 6 else 5,))
    if match["unit"] == "week":
        return Timing(week=in_week(today, 7))
    return Timing(wait=amount(f"1 {match['unit']}"))


@_piece(rf"(?:in\ the\ |at\ |(?P<this>this\ ))?(?P<part>{DAY_PART})s?")
def _part_of_day(match: re.Match[str], today: date) -> Timing:
    return Timing(part=match["part"], day=today if match["this"] else None)


@_piece(r"(?:at\ )?(?:12\ )?(?P<name>noon|midday|midnight)")
def _named_hour(match: re.Match[str], today: date) -> Timing:
    return Timing(clock=Clock(24 if match["name"] == "midnight" else 12, 0, settled=True))


@_piece(
    rf"""(?P<at>(?:at\ (?:about\ |around\ )?|around\ |by\ |@\ ?))?
    (?:(?P<offset>half|(?:a\ )?quarter|5|10|20|25|five|ten|twenty)\ (?P<way>past|to)\ )?
    (?!an?\b)(?P<hour>\d\d?|{NUMBER_WORD})
    (?:[:.h]?(?P<minute>\d\d)(?::00)?|\ (?P<words>thirty|fifteen))?
    (?:\ ?(?:{_HALVES}|(?P<sharp>o'?clock)))?"""
)
def _clock(match: re.Match[str], today: date) -> Timing | None:
    if not (
        match["at"] or match["half"] or match["sharp"] or ":" in match[0] or match["way"] == "past"
    ):
        return None
    hour, minute = int(number(match["hour"])), int(number(match["minute"] or match["words"] or "0"))
    if hour > (12 if match["half"] else 24) or minute > 59:
        if match["minute"] or match["half"]:
            raise ValueError
        return None
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] == "p")
    settled = bool(match["half"]) or hour > 12 or match["hour"].startswith("0")
    if offset := match["offset"]:
        minutes = 30 if offset == "half" else 15 if "quarter" in offset else int(number(offset))
        hour, minute = divmod(
            (hour * 60 + (minutes if match["way"] == "past" else -minutes)) % 1440, 60
        )
    return Timing(clock=Clock(hour if settled else hour or 12, minute, settled))
