"""The wordings of each piece of a reminder's time. The first pattern that matches wins."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cache

from dormouse.dates.clock import CLOCK, Clock, clock_of, is_marked
from dormouse.dates.holidays import HOLIDAY, next_holiday
from dormouse.dates.periods import Period, add_months, following, in_week, preceding
from dormouse.dates.schedule import spoken_day
from dormouse.dates.timing import Timing, TimingError
from dormouse.dates.words import (
    ALSO_WORDS,
    AMOUNT,
    DAY_PART,
    DAY_PARTS,
    MONTH,
    MONTHS,
    NUMBER,
    NUMBER_WORD,
    ORDINAL,
    TOMORROW,
    TONIGHT,
    WEEKDAY,
    WEEKDAYS,
    Amount,
    amount,
    number,
)

Piece = Callable[[re.Match[str], date], Timing | None]
_PIECES: list[tuple[str, Piece]] = []

_AND = r"(?:,\ ?|,?\ and\ |\ ?[&/+]\ ?)"
_TO = r"(?:\ ?[-\u2013]\ ?|\ (?:to|until|till?|through|thru)\ )"
_WEEKDAY_LIST = rf"{WEEKDAY}s?(?:{_TO}{WEEKDAY}|(?:(?:{_AND}|\ ){WEEKDAY}s?)*)"
_EXCEPT = rf"""(?:,?\ (?:except|but|but\ not|apart\ from)\ (?:on\ |for\ )?
    (?P<not>{_WEEKDAY_LIST}|weekends))?"""
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_WHICH = rf"(?:on\ )?(?:the\ |(?P<each>every\ |each\ ))?(?P<nth>{'|'.join(_NTH)}|last)"
_OF_EACH_MONTH = r"(?:(?:of|in)\ (?:the|every|each)|every|each)\ month"
_MONTH_DAY = rf"(?:3[01]|[12]\d|[1-9]){ORDINAL}"
_MONTH_DAYS = rf"(?P<days>{_MONTH_DAY}(?:{_AND}(?:the\ )?{_MONTH_DAY})*)"
_DAY_AND_MONTH = rf"""(?:(?:the\ )?(?P<day>\d\d?){ORDINAL}?\ ?(?:of\ )?(?P<month>{MONTH})
    |(?P<month2>{MONTH})\.?\ ?(?:the\ )?(?P<day2>\d\d?){ORDINAL}?(?!\ ?[ap]m))"""
_UNITS = {
    **dict.fromkeys(("minute", "min", "m"), "minute"),
    **dict.fromkeys(("hour", "hr", "h", "hourly"), "hour"),
    **dict.fromkeys(("day", "d", "daily", "everyday"), "day"),
    **dict.fromkeys(("week", "wk", "weekly"), "week"),
    **dict.fromkeys(("fortnight", "fortnightly"), "fortnight"),
    **dict.fromkeys(("month", "monthly"), "month"),
    **dict.fromkeys(("year", "yr", "yearly", "annually"), "year"),
    **dict.fromkeys(("quarter", "quarterly"), "quarter"),
    **DAY_PARTS,
    "nightly": "night",
}
_A_DAY_BEFORE = re.compile(rf"\b(?:{WEEKDAY}|{TOMORROW}|today) $")
_A_CLOCK = re.sub(r"\(\?P<\w+>", "(?:", CLOCK)
_QUARTERS = r"(?P<quarters>(?:a\ )?quarter|three\ quarters)\ (?:of\ )?(?:an\ )?(?:hour|hr)"
# "90m", "1h 30m" and "1h30". Without "m", the minutes must end the time.
_SHORT_WAIT = r"""(?:(?P<hours>\d\d?)\ ?(?:h|hrs?|hours?)\ ?(?:and\ )?)?(?P<minutes>\d{1,3})
    (?:\ ?m|(?(hours)(?:(?<=h\d\d)|(?=$|\ to\ ))|(?!)))"""


def piece_at(text: str, position: int, today: date) -> tuple[Timing, int] | None:
    """The piece of timing that starts at `position` in lower-case text, and where it ends."""
    for source, read in _PIECES:
        if match := _compiled(source).match(text, position):
            try:
                timing = read(match, today)
            except (ValueError, OverflowError):
                raise TimingError(f"There is no such time as “{match[0]}”. Check it.") from None
            if timing:
                return timing, match.end()
    return None


@cache
def _compiled(source: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{source})(?![\w'/]|[:.-]\d)", re.VERBOSE | re.ASCII)


def _piece(source: str) -> Callable[[Piece], Piece]:
    def register(read: Piece) -> Piece:
        _PIECES.append((source, read))
        return read

    return register


def _weekdays(text: str) -> tuple[int, ...]:
    days = [5, 6] if text == "weekends" else [WEEKDAYS[day] for day in re.findall(WEEKDAY, text)]
    if re.search(_TO, text):
        days = [(days[0] + n) % 7 for n in range((days[-1] - days[0]) % 7 + 1)]
    return tuple(sorted(set(days)))


def _month_days(text: str) -> tuple[int, ...]:
    return tuple(sorted({int(day) for day in re.findall(r"\d+", text)}))


def _next_such_day(today: date, month: int, day: int) -> date:
    date(2000, month, day)  # Raises for a day that no year has.
    months = (date(year, month, 1) for year in range(today.year, today.year + 9))
    days = (first.replace(day=day) for first in months if day <= Period.month(first).end.day)
    return next(found for found in days if found >= today)


def _read_clock(text: str) -> Clock | None:
    match = _compiled(CLOCK).match(text)
    return clock_of(match) if match else None


@_piece(r"(?:(?:on|at)\ )?(?P<iso>\d{4}-\d\d-\d\dt\d\d:\d\d[\d:.]*(?:z|[+-]\d\d:?\d\d)?)")
def _iso_time(match: re.Match[str], today: date) -> Timing:
    time = datetime.fromisoformat(match["iso"].upper())
    if time.tzinfo:
        return Timing(moment=time)
    return Timing(day=time.date(), clock=Clock(time.hour, time.minute, settled=True))


@_piece(rf"{_WHICH}\ (?:(?P<weekday>{WEEKDAY})\ |day\ |(?=of)){_OF_EACH_MONTH}")
def _nth_of_each_month(match: re.Match[str], today: date) -> Timing:
    nth = _NTH.get(match["nth"], -1)
    if match["weekday"]:
        return Timing(unit="month", nth=nth, weekdays=_weekdays(match["weekday"]))
    return Timing(unit="month", month_days=(31 if nth < 0 else nth,))


@_piece(
    rf"""{_WHICH}\ (?P<weekday>{WEEKDAY})\ (?:of|in)
    \ (?:(?P<month>{MONTH})|(?P<step>this|next)\ month)"""
)
def _nth_of_one_month(match: re.Match[str], today: date) -> Timing | None:
    first = add_months(today.replace(day=1), match["step"] == "next")
    if match["month"]:
        first = _next_such_day(first, MONTHS[match["month"]], 1)
    weekday = WEEKDAYS[match["weekday"]]
    if match["nth"] == "last":
        day = preceding(add_months(first, 1), weekday)
    else:
        day = following(first - timedelta(1), weekday) + timedelta(7 * (_NTH[match["nth"]] - 1))
    return None if match["each"] else Timing(day=day)


@_piece(rf"{_WHICH}\ (?P<weekday>{WEEKDAY})")
def _nth_weekday(match: re.Match[str], today: date) -> Timing | None:
    """As in "monthly on the first Monday". "Every second Friday" is every other one."""
    if match[0].startswith(("every second", "every 2nd", "last")):
        return None
    unit = "month" if match["each"] else None
    return Timing(unit=unit, nth=_NTH.get(match["nth"], -1), weekdays=_weekdays(match["weekday"]))


@_piece(rf"(?:on\ )?(?:the\ |every\ |each\ )?{_MONTH_DAYS}\ (?:day\ )?{_OF_EACH_MONTH}")
def _days_of_each_month(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="month", month_days=_month_days(match["days"]))


@_piece(
    r"""(?:at\ |on\ )?(?:the\ )?(?:end|last\ day)\ of
    \ (?:(?P<which>the|this|next|every|each)\ )?month"""
)
def _end_of_month(match: re.Match[str], today: date) -> Timing:
    if match["which"] in ("every", "each"):
        return Timing(unit="month", month_days=(31,))
    return Timing(day=Period.month(add_months(today, match["which"] == "next")).end)


@_piece(r"on\ the\ last\ day")
def _last_day(match: re.Match[str], today: date) -> Timing:
    return Timing(month_days=(31,), nth=-1)


@_piece(rf"(?:every|each)\ (?:{_DAY_AND_MONTH}|(?P<holiday>{HOLIDAY}))")
def _each_year(match: re.Match[str], today: date) -> Timing:
    if match["holiday"] and re.search("easter|friday", match["holiday"]):
        raise TimingError("Easter moves every year. Set a reminder for this year's.")
    day = next_holiday(match["holiday"], today) if match["holiday"] else _named_day(match, today)
    return Timing(unit="year", day=day)


@_piece(
    rf"""(?:(?:every|each)\ (?P<one>week\ ?day|week\ ?night|work(?:ing)?\ ?day|weekend|day)
    |(?:on\ |at\ )?(?P<many>week\ ?days|week\ ?nights|work(?:ing)?\ ?days|weekends)|daily|everyday
    |(?P<adjective>weekday)(?=\ {DAY_PART}s)){_EXCEPT}"""
)
def _kind_of_day(match: re.Match[str], today: date) -> Timing:
    kind = match["one"] or match["many"] or match["adjective"] or "day"
    if kind == "day" and not match["not"]:
        return Timing(unit="day", every=1)
    days = range(7) if kind == "day" else (5, 6) if "weekend" in kind else range(5)
    kept = tuple(day for day in days if day not in _weekdays(match["not"] or ""))
    if not kept:
        raise ValueError
    return Timing(unit="week", weekdays=kept, part="night" if "night" in kind else None)


@_piece(rf"(?:every|each)\ (?P<other>other\ |second\ |2nd\ )?(?P<days>{_WEEKDAY_LIST})")
def _each_weekday(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="week", every=2 if match["other"] else 1, weekdays=_weekdays(match["days"]))


@_piece(
    rf"""(?:(?:once\ )?every|each|once\ (?:a|an|per))
    \ (?:(?P<count>other|half(?:\ an)?|\d{{1,3}}|{NUMBER_WORD})(?:\ |(?<=\d)))?
    (?P<unit>{"|".join(unit for unit in _UNITS if not unit.endswith("ly"))})s?
    |(?P<adverb>{"|".join(unit for unit in _UNITS if unit.endswith("ly"))})"""
)
def _each_unit(match: re.Match[str], today: date) -> Timing | None:
    unit, count = _UNITS[match["unit"] or match["adverb"]], match["count"] or "1"
    if count.startswith("half"):
        return Timing(unit="minute", every=30) if unit == "hour" else None
    every = 2 if count == "other" else int(number(count))
    if not every:
        raise ValueError
    if unit in DAY_PARTS:
        return Timing(unit="day", every=every, part=unit)
    longer = {"fortnight": ("week", 2), "quarter": ("month", 3)}.get(unit, (unit, 1))
    return Timing(unit=longer[0], every=longer[1] * every)


@_piece(rf"(?:every|each)\ {_MONTH_DAYS}(?!\ (?:day|week|month|year|{WEEKDAY}))")
def _each_month_day(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="month", month_days=_month_days(match["days"]))


@_piece(rf"in\ (?:about\ |like\ )?(?:{_QUARTERS}|{_SHORT_WAIT})")
def _short_wait(match: re.Match[str], today: date) -> Timing:
    minutes = 60 * int(match["hours"] or 0) + int(match["minutes"] or 0)
    if match["quarters"]:
        minutes = 45 if "three" in match["quarters"] else 15
    return Timing(wait=Amount(seconds=60 * minutes))


@_piece(
    rf"""(?:in\ )?(?P<wait>{NUMBER}\ (?:days?|weeks?|fortnight|months?))
    \ (?:from\ |on\ |this\ )?(?:(?P<day>today|{TOMORROW})|(?P<weekday>{WEEKDAY}))
    |(?P<weekday2>{WEEKDAY})\ week"""
)
def _wait_from_a_day(match: re.Match[str], today: date) -> Timing | None:
    if match[0].startswith("in ") and match["weekday"] and "from" not in match[0]:
        return None  # "In 2 weeks on Friday" is the Friday of that week.
    wait, weekday = amount(match["wait"] or "1 week"), match["weekday"] or match["weekday2"]
    if weekday:
        start = following(today - timedelta(1), WEEKDAYS[weekday])
    else:
        start = today + timedelta(match["day"] != "today")
    return Timing(day=add_months(start, wait.months) + timedelta(wait.days))


@_piece(
    rf"""(?:in|after)\ (?:about\ |around\ |like\ |another\ )?(?P<wait>{AMOUNT})
    (?:'?s?\ time|\ from\ now)?
    |(?P<wait2>{AMOUNT})\ (?:from\ now|later)"""
)
def _wait(match: re.Match[str], today: date) -> Timing:
    if re.search(r"\b(?:few|several|some)\b", match[0]):
        raise TimingError(f"I would have to guess at “{match[0]}”. Give a number.")
    return Timing(wait=amount(match["wait"] or match["wait2"]))


@_piece(rf"for\ (?:the\ next\ )?(?P<lasting>{AMOUNT})")
def _lasting(match: re.Match[str], today: date) -> Timing:
    return Timing(lasting=amount(match["lasting"]))


@_piece(
    rf"""(?:later\ )?(?:today|(?P<tonight>{TONIGHT}))
    |(?P<after>(?:the\ )?day\ after\ )?(?P<tomorrow>{TOMORROW})"""
)
def _near_day(match: re.Match[str], today: date) -> Timing:
    day = today + timedelta(bool(match["tomorrow"]) + bool(match["after"]))
    return Timing(day=day, part="night" if match["tonight"] else None)


@_piece(rf"(?:on\ )?(?P<name>{HOLIDAY})(?:\ day)?|on\ (?P<christmas>christmas|xmas)")
def _holiday(match: re.Match[str], today: date) -> Timing:
    return Timing(day=next_holiday(match["name"] or match["christmas"], today))


def _named_day(match: re.Match[str], today: date) -> date:
    month, day = MONTHS[match["month"] or match["month2"]], int(match["day"] or match["day2"])
    return _next_such_day(today, month, day)


@_piece(rf"(?:on\ )?{_DAY_AND_MONTH}(?:,?\ (?:(?P<year>20\d\d)|(?P<next>next\ year)))?")
def _day_and_month(match: re.Match[str], today: date) -> Timing:
    day = _named_day(match, today)
    return Timing(
        day=day.replace(today.year + 1 if match["next"] else int(match["year"] or day.year))
    )


@_piece(r"(?:on\ )?(?P<iso>\d{4}-\d\d-\d\d)")
def _iso_day(match: re.Match[str], today: date) -> Timing:
    return Timing(day=date.fromisoformat(match["iso"]))


@_piece(
    r"""(?:on\ |(?=\d+/\d|\d+\.\d+\.\d{4}))
    (?P<one>\d\d?)[/.](?P<two>\d\d?)(?:[/.](?P<year>\d{4}|\d\d))?"""
)
def _numeric_day(match: re.Match[str], today: date) -> Timing:
    month, day = sorted((int(match["one"]), int(match["two"])))
    if month != day <= 12:
        raise TimingError(
            f"In “{match[0]}” either number could be the month. Name it, as in “on 3 April”."
        )
    if match["year"]:
        return Timing(day=date(2000 + int(match["year"]) % 2000, month, day))
    return Timing(day=_next_such_day(today, month, day))


@_piece(
    rf"""(?:on\ )?(?:(?:this\ |next\ )?(?P<weekday>{WEEKDAY}),?\ )?(?:the\ )?
    (?:{_MONTH_DAYS}|(?(weekday)(?P<plain>1[3-9]|2\d|3[01])(?=\ at\ |\ \d)|(?!)))
    (?P<next>\ (?:of\ )?next\ month)?(?!\ (?:floor|time|item|of\ |{MONTH}\b))"""
)
def _day_of_the_month(match: re.Match[str], today: date) -> Timing:
    days = _month_days(match["days"] or match["plain"])
    weekdays = _weekdays(match["weekday"]) if match["weekday"] else None
    if match["next"] and len(days) == 1:
        return Timing(day=add_months(today, 1).replace(day=days[0]), weekdays=weekdays)
    return Timing(month_days=days, weekdays=weekdays)


@_piece(
    rf"(?:on\ )?(?:(?P<step>next|this\ coming|this)\ )?(?P<days>{_WEEKDAY_LIST})(?!\ after\ next)"
)
def _weekday(match: re.Match[str], today: date) -> Timing | None:
    rest = match.string[match.end() :]
    if match[0] in ALSO_WORDS and not re.match(rf",? (?:at |@|to |\d|half|{DAY_PART})|$", rest):
        return None
    weekdays = _weekdays(match["days"])
    if match["step"] == "next":
        day = following(today, weekdays[0])
        if re.match(rf",?\ {_DAY_AND_MONTH}", rest, re.VERBOSE):
            return Timing(weekdays=weekdays)
        if day == in_week(today, weekdays[0]):
            raise TimingError(
                f"“{match[0]}” could be {spoken_day(day)} or {spoken_day(day + timedelta(7))}. "
                "Give the date."
            )
        return Timing(day=day) if len(weekdays) == 1 else None
    plural = re.search(r"days\b", match["days"]) or weekdays == (0, 1, 2, 3, 4)
    return Timing(weekdays=weekdays, unit="week" if plural else None)


@_piece(r"(?:of\ )?next\ (?P<unit>week|wk|month|year)|(?:this|at\ the|on\ the)\ weekend")
def _next_unit(match: re.Match[str], today: date) -> Timing:
    if not match["unit"]:
        return Timing(weekdays=(6 if today.weekday() == 6 else 5,))
    if match["unit"] in ("week", "wk"):
        return Timing(week=in_week(today, 7))
    return Timing(wait=amount(f"1 {match['unit']}"))


@_piece(
    rf"""(?:in\ the\ |at\ |(?P<this>this\ ))?(?P<part>{DAY_PART})s?
    |(?:in\ the\ )?(?P<half>am|pm)"""
)
def _part_of_day(match: re.Match[str], today: date) -> Timing | None:
    after_a_day = _A_DAY_BEFORE.search(match.string, 0, match.start())
    if match["half"]:
        part = "morning" if match["half"] == "am" else "afternoon"
        return Timing(part=part) if after_a_day or match[0].startswith("in") else None
    if match[0] in ("eve", "aft") and not after_a_day:
        return None  # "Call Eve".
    return Timing(part=DAY_PARTS[match["part"]], day=today if match["this"] else None)


@_piece(
    rf"""(?P<lead>from\ |between\ )?(?P<first>{_A_CLOCK})(?:{_TO}|(?(lead)\ and\ |(?!)))
    (?P<last>{_A_CLOCK})"""
)
def _hours(match: re.Match[str], today: date) -> Timing | None:
    first, last = _read_clock(match["first"]), _read_clock(match["last"])
    is_an_offset = re.match(r"(?:at )?(?:5|10|ten|five) (?:to|till?) ", match[0])
    if not first or not last or is_an_offset or match[0].startswith("at "):
        return None
    if not last.settled and not first.settled:
        first = first.in_part("morning" if 6 <= first.hour <= 11 else "afternoon")
    first = first.before(last)
    return Timing(window=(first, last.after(first)))


@_piece(rf"(?:{CLOCK})(?P<more>(?:{_AND}(?:{_A_CLOCK})(?!\w))*)")
def _clock(match: re.Match[str], today: date) -> Timing | None:
    if not is_marked(match) or not (clock := clock_of(match)):
        return None
    others = map(_read_clock, re.split(_AND, match["more"])[1:])
    more = tuple(other for other in others if other)
    if more and not all(one.settled for one in (clock, *more)):
        raise TimingError("Say am or pm with each time, or give one time of day.")
    return Timing(clock=clock, more_clocks=more or None)
