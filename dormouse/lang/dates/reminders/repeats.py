"""The wordings of a repeat, and of a day counted within a month."""

import re
from datetime import date

from dormouse.lang.dates.holidays import HOLIDAY, next_holiday
from dormouse.lang.dates.periods import Period, add_months, nth_weekday
from dormouse.lang.dates.reminders.piece import (
    DAY_AND_MONTH,
    MONTH_DAYS,
    WEEKDAY_LIST,
    month_days_in,
    named_day,
    next_such_day,
    piece,
    weekdays_in,
)
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.words import (
    DAY_PART,
    DAY_PARTS,
    MONTH,
    MONTHS,
    NUMBER_WORD,
    WEEKDAY,
    WEEKDAYS,
    amount,
    number,
)
from dormouse.lang.translation import _

_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_WHICH = rf"(?:on\ )?(?:the\ |(?P<each>every\ |each\ ))?(?P<nth>{'|'.join(_NTH)}|last)"
_OF_A_MONTH = r"(?:(?:of|in)\ (?:the|every|each)|every|each)\ month"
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


def _monthly(match: re.Match[str]) -> str | None:
    """ "Of the month" alone asks for no repeat."""
    return "month" if re.search("every|each", match[0]) else None


@piece(rf"{_WHICH}\ (?:(?P<weekday>{WEEKDAY})\ |day\ |(?=of)){_OF_A_MONTH}")
def _nth_of_a_month(match: re.Match[str], today: date) -> Timing:
    nth, unit = _NTH.get(match["nth"], -1), _monthly(match)
    if match["weekday"]:
        return Timing(unit=unit, nth=nth, of_the_month=True, weekdays=weekdays_in(match["weekday"]))
    if nth < 0:
        return Timing(unit=unit, nth=nth, of_the_month=True, month_days=(31,))
    return Timing(unit=unit, month_days=(nth,))


@piece(
    rf"""{_WHICH}\ (?P<weekday>{WEEKDAY})\ (?:of|in)
    \ (?:(?P<month>{MONTH})|(?P<step>this|next)\ month)"""
)
def _nth_of_one_month(match: re.Match[str], today: date) -> Timing | None:
    first = add_months(today.replace(day=1), match["step"] == "next")
    if match["month"]:
        first = next_such_day(first, MONTHS[match["month"]], 1)
    day = nth_weekday(first, WEEKDAYS[match["weekday"]], _NTH.get(match["nth"], -1))
    return None if match["each"] else Timing(day=day)


@piece(rf"{_WHICH}\ (?P<weekday>{WEEKDAY})")
def _nth_weekday(match: re.Match[str], today: date) -> Timing | None:
    """As in "monthly on the first Monday". "Every second Friday" is every other one."""
    if match[0].startswith(("every second", "every 2nd", "last")):
        return None
    unit = "month" if match["each"] else None
    return Timing(unit=unit, nth=_NTH.get(match["nth"], -1), weekdays=weekdays_in(match["weekday"]))


@piece(rf"(?:on\ )?(?:the\ |every\ |each\ )?{MONTH_DAYS}\ (?:day\ )?{_OF_A_MONTH}")
def _days_of_a_month(match: re.Match[str], today: date) -> Timing:
    return Timing(unit=_monthly(match), month_days=month_days_in(match["days"]))


@piece(
    r"""(?:at\ |on\ )?(?:the\ )?(?:end|last\ day)\ of
    \ (?:(?P<which>the|this|next|every|each)\ )?month"""
)
def _end_of_month(match: re.Match[str], today: date) -> Timing:
    if match["which"] in ("every", "each"):
        return Timing(unit="month", month_days=(31,))
    day = Period.month(add_months(today, match["which"] == "next")).end
    return Timing(day=day, month_days=(31,))


@piece(r"on\ the\ last\ day")
def _last_day(match: re.Match[str], today: date) -> Timing:
    return Timing(month_days=(31,), nth=-1)


@piece(rf"(?:every|each)\ (?:{DAY_AND_MONTH}|(?P<holiday>{HOLIDAY}))")
def _each_year(match: re.Match[str], today: date) -> Timing:
    if match["holiday"] and re.search("easter|friday", match["holiday"]):
        raise TimingError(_("Easter moves every year. Set a reminder for this year's."))
    day = next_holiday(match["holiday"], today) if match["holiday"] else named_day(match, today)
    return Timing(unit="year", day=day)


@piece(
    rf"""(?:(?:every|each)\ (?P<one>week\ ?day|week\ ?night|work(?:ing)?\ ?day|weekend|day)
    |(?:on\ |at\ )?(?P<many>week\ ?days|week\ ?nights|work(?:ing)?\ ?days|weekends)|daily|everyday
    |(?P<adjective>weekday)(?=\ {DAY_PART}s))"""
)
def _kind_of_day(match: re.Match[str], today: date) -> Timing:
    kind = match["one"] or match["many"] or match["adjective"] or "day"
    if kind == "day":
        return Timing(unit="day", every=1)
    days = (5, 6) if "weekend" in kind else (0, 1, 2, 3, 4)
    return Timing(unit="week", weekdays=days, part="night" if "night" in kind else None)


@piece(
    rf"""(?:except|but|but\ not|not|apart\ from)\ (?:on\ |for\ |at\ )?
    (?P<days>{WEEKDAY_LIST}|weekends)"""
)
def _except(match: re.Match[str], today: date) -> Timing:
    return Timing(excepted=weekdays_in(match["days"]))


@piece(r"every\ (?P<gap>\d\.\d+\ ?(?:h|hrs?|hours?)|(?:\d\d?\ )?hours?\ and\ a\ half)")
def _each_gap(match: re.Match[str], today: date) -> Timing:
    gap = match["gap"] if match["gap"][0].isdigit() else f"1 {match['gap']}"
    return Timing(unit="minute", every=max(1, round(amount(gap).seconds / 60)))


@piece(rf"(?:every|each)\ (?P<other>other\ |second\ |2nd\ )?(?P<days>{WEEKDAY_LIST})")
def _each_weekday(match: re.Match[str], today: date) -> Timing:
    return Timing(
        unit="week", every=2 if match["other"] else 1, weekdays=weekdays_in(match["days"])
    )


@piece(
    rf"""(?:(?:once\ )?every|each|once\ (?:a|an|per))
    \ (?:(?P<count>other|second|third|2nd|3rd|4th|half(?:\ an)?|\d{{1,3}}
    |{NUMBER_WORD})(?:\ |(?<=\d)))?
    (?P<unit>{"|".join(unit for unit in _UNITS if not unit.endswith("ly"))})s?
    |(?P<adverb>{"|".join(unit for unit in _UNITS if unit.endswith("ly"))})"""
)
def _each_unit(match: re.Match[str], today: date) -> Timing | None:
    unit, count = _UNITS[match["unit"] or match["adverb"]], match["count"] or "1"
    if count.startswith("half"):
        return Timing(unit="minute", every=30) if unit == "hour" else None
    every = 2 if count == "other" else _NTH.get(count) or int(number(count))
    if not every:
        raise ValueError
    if unit in DAY_PARTS:
        return Timing(unit="day", every=every, part=unit)
    longer = {"fortnight": ("week", 2), "quarter": ("month", 3)}.get(unit, (unit, 1))
    return Timing(unit=longer[0], every=longer[1] * every)


@piece(r"(?:twice|(?:two|three|[234])\ times)\ (?:a\ day|daily)(?=,?\ at\ [^t]*(?:\ and\ |&))")
def _several_times_a_day(match: re.Match[str], today: date) -> Timing:
    """Only where the hours follow."""
    return Timing(unit="day", every=1)


@piece(rf"(?:every|each)\ {MONTH_DAYS}(?!\ (?:day|week|month|year|{WEEKDAY}))")
def _each_month_day(match: re.Match[str], today: date) -> Timing:
    return Timing(unit="month", month_days=month_days_in(match["days"]))
