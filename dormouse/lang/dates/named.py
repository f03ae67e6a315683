"""English phrases that name a place in the calendar: "8 May", "last March", "in 2023"."""

import re
from dataclasses import replace
from datetime import date

from dormouse.lang.dates.periods import Period, add_months
from dormouse.lang.dates.relative import DETERMINER, STEP, month_of, step
from dormouse.lang.dates.rules import ResolvedPhrase, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import (
    ALSO_WORDS,
    DAY_NUMBER,
    MONTH,
    MONTHS,
    ORDINAL,
    WEEKDAY,
    WEEKDAYS,
    day_number,
)

YEAR_CUE = "0000"
"""Stands among a text's words for any four digits."""

_YEAR = r"(?:19|20)\d\d"
_WHICH_YEAR = (
    rf"(?:,?\ (?:of\ )?(?:(?P<year>{_YEAR})|(?P<step>this|next|last)\ year)|,(?P<year2>{_YEAR}))"
)
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_A_QUANTITY = r"[a-z]+(?<!wa)(?<!\bi)(?<!\ba)(?<!\bha)s|people|words|km|kg|ms|mb|percent|dollars"


def _year(phrase: Phrase) -> int | None:
    if digits := phrase["year"] or phrase["year2"]:
        return int(digits)
    return phrase.today.year + step(phrase["step"]) if phrase["step"] else None


@rule(
    [YEAR_CUE],
    rf"(?P<year>{_YEAR})(?P<mark>[-/])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?:T[\d:]+Z?)?",
)
def _iso_day(phrase: Phrase) -> ResolvedPhrase | None:
    day = date(int(phrase["year"]), int(phrase["month"]), int(phrase["day"]))
    if phrase.follows("the week of"):
        return ResolvedPhrase(Period.week(day))
    return ResolvedPhrase(Period.day(day))


@rule([YEAR_CUE], rf"(?P<one>\d\d?)(?P<mark>[./])(?P<two>\d\d?)(?P=mark)(?P<year>{_YEAR})")
def _numeric_day(phrase: Phrase) -> ResolvedPhrase | None:
    month, day = sorted((int(phrase["one"]), int(phrase["two"])))
    if month != day <= 12:
        return None
    return ResolvedPhrase.on(date(int(phrase["year"]), month, day))


@rule(
    MONTHS,
    rf"""(?:(?P<weekday>{WEEKDAY}),?\ )?
    (?:(?:the\ )?(?P<day>{DAY_NUMBER})\ ?(?:of\ )?(?P<month>{MONTH})
      |(?P<month2>{MONTH})\.?\ (?:the\ )?(?P<day2>{DAY_NUMBER})){_WHICH_YEAR}?""",
)
def _day_and_month(phrase: Phrase) -> ResolvedPhrase | None:
    name = phrase.match["month"] or phrase.match["month2"]
    written = phrase["day"] or phrase["day2"]
    year, month, number = _year(phrase), MONTHS[name.lower()], day_number(written)
    spelled = written[0].isalpha()
    if spelled and not re.search(r" (?:of|the) ", phrase.match[0]):
        return None  # "My first May here".
    ends_a_range = phrase.follows(rf"\d{ORDINAL}? ?(?:-|\u2013|to|and|or|until)")
    starts_a_range = phrase.precedes(rf"(?:-|\u2013|to|and|or|until) (?:the )?\d\d?{ORDINAL}?")
    if year:
        meaning = ResolvedPhrase.on(date(year, month, number))
        return replace(meaning, replacement="") if ends_a_range else meaning
    marked = re.search(r"\d(?:st|nd|rd|th)", phrase.match[0]) or phrase.follows(
        "on|by|until|since|due"
    )
    marked = (
        marked or spelled or bool(phrase["weekday"]) or phrase.precedes(r"at \d\S*|\d[\d:.]*[ap]m")
    )
    if name in ALSO_WORDS and not marked and phrase.after.strip() and not phrase.precedes(","):
        return None
    if phrase["day2"] and not marked and phrase.precedes(_A_QUANTITY):
        return None
    day = phrase.in_its_year(date(phrase.today.year, month, number))
    away = (day - phrase.today).days
    if phrase["weekday"]:
        sure = WEEKDAYS[phrase["weekday"]] == day.weekday()
    elif phrase.tense == "future":
        sure = away <= 335
    elif phrase.tense == "past":
        sure = -125 <= away <= 0 and not phrase.follows("to|for|until|till|by")
    else:
        sure = 0 <= away <= 240 and phrase.tense is not None
    yearly = phrase.is_yearly and not phrase["weekday"]
    if not sure or yearly or ends_a_range or starts_a_range or re.search(_YEAR, phrase.sentence):
        return ResolvedPhrase(Period.day(day))
    return ResolvedPhrase.on(day)


@rule(MONTHS, rf"(?P<month>{MONTH}){_WHICH_YEAR}")
def _month_and_year(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase["step"] and phrase.match["month"] in ALSO_WORDS and not phrase.follows("in|of|since"):
        return None
    meaning = month_of(date(_year(phrase) or phrase.today.year, MONTHS[phrase["month"]], 1))
    return meaning if phrase["step"] else replace(meaning, replacement="")


@rule(MONTHS, rf"(?P<step>{STEP})\ (?P<month>{MONTH})")
def _stepped_month(phrase: Phrase) -> ResolvedPhrase | None:
    which, today = phrase["step"], phrase.today
    if phrase.follows(DETERMINER) or (which == "this" and phrase.match["month"] in ALSO_WORDS):
        return None
    away = MONTHS[phrase["month"]] - today.month
    if step(which):
        away = step(which) * ((step(which) * away - 1) % 12 + 1)
    month = add_months(today, away)
    meaning = month_of(month)
    # Said in May, "last March" is two months back to some people and fourteen to others.
    if which in ("last", "next") and month.year == today.year and abs(away) < 6:
        return replace(meaning, replacement="")
    if which == "this" and (away < 0) != (phrase.tense == "past") and away:
        return replace(meaning, replacement="")
    return meaning


@rule(MONTHS, rf"(?:in|during|since|of|early|late|mid|until|from)[ -](?P<month>{MONTH})")
def _bare_month(phrase: Phrase) -> ResolvedPhrase | None:
    if len(phrase["month"]) == 3 and phrase.match["month"].islower() and phrase["month"] != "may":
        return None
    month = date(phrase.today.year, MONTHS[phrase["month"]], 1)
    return ResolvedPhrase(Period.month(phrase.in_its_year(month, Period.month)))


@rule(
    _SEASONS,
    rf"""(?:(?P<which>{STEP})\ )?(?P<season>{"|".join(_SEASONS)}){_WHICH_YEAR}?""",
)
def _season(phrase: Phrase) -> ResolvedPhrase | None:
    """Northern seasons: a guess that may help a search, and is never written down."""
    year, steps = _year(phrase), step(phrase["which"])
    if not (year or phrase["which"]):
        return None
    start = date(year or phrase.today.year, _SEASONS[phrase["season"]], 1)
    if not year:
        starts = [add_months(start, 12 * years) for years in range(-2, 2)]
        if steps < 0:
            start = max(day for day in starts if add_months(day, 3) <= phrase.today)
        elif steps > 0:
            start = min(day for day in starts if day > phrase.today)
        else:
            start = min(starts, key=lambda day: abs(add_months(day, 1) - phrase.today))
    return ResolvedPhrase(Period(start, Period.month(add_months(start, 2)).end))


@rule([YEAR_CUE], rf"(?:in|during|since|of|from|until|year|early|late)\ (?P<year>{_YEAR})")
def _bare_year(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.precedes(_A_QUANTITY):
        return None
    return ResolvedPhrase(Period.year(date(int(phrase["year"]), 1, 1)))
