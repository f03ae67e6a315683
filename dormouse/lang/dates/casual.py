"""English dates with parts left out: "thurs 14th", "the 2nd", "7-10 aug", "22/1", "xmas eve"."""

import re
from datetime import date, timedelta

from dormouse.lang.dates.holidays import HOLIDAY, HOLIDAY_CUES, next_holiday
from dormouse.lang.dates.periods import Period, add_months, following, numbered_days
from dormouse.lang.dates.rules import ResolvedPhrase, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import ALSO_WORDS, MONTH, MONTHS, ORDINAL, UNIT, WEEKDAY, WEEKDAYS

SLASH_CUE = "0/0"
"""Stands among a text's words for two numbers with a slash between them."""

_TO = r"(?:\ ?[-\u2013]\ ?|\ (?:to|until|till?|'til|through|thru)\ )"
_LONGEST_RANGE = 92
# "The 4th" is a day only where no noun follows it, as one does in "the 4th floor".
_AFTER_A_DAY = (
    r"$|[,;:)(!\u2013—-]|@|\d\S*|at|to|for|and|so|but|with|from|until|till?|is|was|i|im|ive|ill|we|were|then|if"
    r"|now|instead|btw|tho|though|apparently|lol|please|pls|as|because|after|before|around|half|it"
    r"|its|in the (?:morning|afternoon|evening)|my|our|she|he|they|which|when|ugh|not|first thing"
    r"|fingers|hopefully|finally|already|again|yay"
)
_MONTHLY = re.compile(r"\b(?:paid|pay ?day|salary|wages|rent is|rent'?s? due|direct debit)\b")
_NOT_A_CALENDAR = re.compile(
    r"\b(?:live|lives|floors?|storey|row|hole|place|flat|apartment|lift)\b"
)
_A_STAY = re.compile(
    r"\b(?:away|visiting|staying|coming|going|off to|trip|camping|conference|holiday|hols"
    r"|this week|(?-i:in [A-Z]))",
    re.IGNORECASE,
)
_NOT_DAYS = rf"{UNIT}|people|of|pm|am|[a-z]+(?<!\bi)(?<!\ba)(?<!wa)s"


def _end_of_range(side: str) -> str:
    return rf"""(?:(?P<weekday{side}>{WEEKDAY})\ )?(?:(?P<before{side}>{MONTH})\ )?(?:the\ )?
    (?P<day{side}>\d\d?)(?P<th{side}>{ORDINAL})?(?:\ (?:of\ )?(?P<month{side}>{MONTH}))?"""


def _numbered(phrase: Phrase, number: int, weekday: str) -> date | None:
    """The day with this number that the tense points to, provided that it is on `weekday`."""
    ahead = numbered_days(phrase.today, number, 1)[: 2 if weekday else 1]
    behind = numbered_days(phrase.today, number, -1)[:1]
    if phrase.tense == "past":
        days = behind + ahead if weekday else behind
    else:
        days = ahead + behind if weekday and phrase.tense != "future" else ahead
    return next((day for day in days if not weekday or day.weekday() == WEEKDAYS[weekday]), None)


def _end_of_move(phrase: Phrase, side: str, months: list[int]) -> date | None:
    number = int(phrase[f"day{side}"])
    if not months:
        return _numbered(phrase, number, phrase[f"weekday{side}"])
    day = date(int(phrase["year"] or phrase.today.year), months[0 if side == "1" else -1], number)
    return day if phrase["year"] else phrase.in_its_year(day)


def _move(old: date | None, new: date | None) -> ResolvedPhrase | None:
    """ "Moved from the 20th to the 14th" has two days, each counted from today."""
    if old is None or new is None:
        return None
    return ResolvedPhrase(Period(min(old, new), max(old, new)), f"{old} to {new}", "from")


_OF_A_CARD = re.compile(r"\b(?:exp(?:ir\w+)?|valid|\w*card|amex)\b|\d{4}[ -]?\d{4}|\[secret")


@rule(
    [*MONTHS, "st", "nd", "rd", "th"],
    rf"{_end_of_range('1')}{_TO}{_end_of_range('2')}(?:,?\ (?P<year>20\d\d))?",
    only_if=rf"{MONTH}|\d{ORDINAL}.*\d{ORDINAL}",
)
def _range(phrase: Phrase) -> ResolvedPhrase | None:
    names = [phrase[f"month{side}"] or phrase[f"before{side}"] for side in "12"]
    months = [MONTHS[name] for name in names if name]
    numbers = int(phrase["day1"]), int(phrase["day2"])
    if phrase.habitual or phrase.is_yearly or (not phrase["th2"] and phrase.precedes(_NOT_DAYS)):
        return None
    if phrase.is_move and phrase.follows("from"):
        return _move(*(_end_of_move(phrase, side, months) for side in "12"))
    if months:
        month = months[0] - (not names[0] and numbers[0] > numbers[1])
        first = add_months(date(int(phrase["year"] or phrase.today.year), 1, numbers[0]), month - 1)
        if not phrase["year"]:
            first = phrase.in_its_year(first, lambda day: Period.day(day).widened(14))
    elif phrase.precedes(_AFTER_A_DAY) and not re.search(rf"\b{MONTH}\b", phrase.sentence):
        if not (found := _numbered(phrase, numbers[0], phrase["weekday1"])):
            return None
        first = found
    else:
        return None
    days = (first + timedelta(ahead) for ahead in range(1, _LONGEST_RANGE))
    last = next((d for d in days if d.day == numbers[1] and months[1:] in ([], [d.month])), None)
    if last is None or first.day != numbers[0]:
        return None
    named = zip((phrase["weekday1"], phrase["weekday2"]), (first, last), strict=True)
    if any(weekday and WEEKDAYS[weekday] != day.weekday() for weekday, day in named):
        return None
    if phrase.tense == "past" and not phrase["year"] and (phrase.today - first).days > 125:
        return ResolvedPhrase(Period(first, last))
    return ResolvedPhrase.between(first, last)


@rule(WEEKDAYS, rf"(?:this\ )?(?P<first>{WEEKDAY}){_TO}(?P<last>{WEEKDAY})(?!\ \d\d?{ORDINAL})")
def _weekday_range(phrase: Phrase) -> ResolvedPhrase | None:
    """Written for a stay, but not for "I work Monday to Thursday"."""
    first = following(phrase.today - timedelta(1), WEEKDAYS[phrase["first"]])
    last = following(first, WEEKDAYS[phrase["last"]])
    if re.search(r"\b(?:weeks?|months?)\b", phrase.sentence.replace("this week", "")):
        return None
    if phrase.is_move and phrase.tense == "future":
        return _move(first, following(phrase.today, last.weekday()))
    stay = _A_STAY.search(f"{phrase.before} {phrase.after}")
    if phrase.habitual or phrase.tense in ("past", None) or not stay:
        return None
    return ResolvedPhrase.between(first, last)


@rule(
    WEEKDAYS,
    rf"""(?:(?:this|next|last)\ )?(?P<weekday>{WEEKDAY})[.,]?\ (?:the\ )?
    (?:(?P<day>\d\d?){ORDINAL}|(?P<plain>1[3-9]|2\d|3[01]))(?!\ (?:of|{MONTH})\b)""",
)
def _weekday_and_number(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase["weekday"] in ALSO_WORDS and phrase.follows("i|we|he|she|they|the|was|were"):
        return None
    if phrase.habitual or (phrase["plain"] and phrase.precedes(_NOT_DAYS)):
        return None
    if phrase.is_about_a_work and "friday the 13th" in phrase.match[0].lower():
        return None
    day = _numbered(phrase, int(phrase["day"] or phrase["plain"]), phrase["weekday"])
    return ResolvedPhrase.on(day) if day else None


@rule(
    "st nd rd th",
    rf"(?:the\ |(?<=\bon\ ))(?P<day>\d\d?){ORDINAL}(?!\ (?:day\ )?(?:of|{MONTH}|this|next|last)\b)",
)
def _bare_number(phrase: Phrase) -> ResolvedPhrase | None:
    introduced = phrase.follows("on|by|for|until|till?|from|since|due|before") or (
        phrase.is_move and phrase.follows("to")
    )
    if (
        not phrase.precedes(f"{_AFTER_A_DAY}|in" if phrase.follows("on") else _AFTER_A_DAY)
        or phrase.precedes(rf"(?:and|or) (?:the )?\d\d?{ORDINAL}")
        or phrase.habitual
        or _NOT_A_CALENDAR.search(phrase.clause)
        or not (introduced or phrase.follows(r"(?-i:[a-z]+(?:s|ing))|back|out|home|away|booked"))
        or (not introduced and phrase.follows(r"(?:he|she|it|this|that)(?: is| was|'s|s)|as"))
    ):
        return None
    day = _numbered(phrase, int(phrase["day"]), "")
    if phrase.follows("since"):
        day = numbered_days(phrase.today, int(phrase["day"]), -1)[0]
    elsewhere = re.search(rf"\b(?:(?!may\b){MONTH}|in may|months?|years?)\b", phrase.sentence)
    if day is None or elsewhere or _MONTHLY.search(phrase.clause):
        return None
    return ResolvedPhrase.on(day, weak=True) if phrase.tense else ResolvedPhrase(Period.day(day))


@rule(
    [SLASH_CUE],
    rf"(?:(?P<weekday>{WEEKDAY})\ )?(?P<one>\d\d?)/(?P<two>\d\d?)(?:/(?P<year>\d\d))?",
)
def _slashed(phrase: Phrase) -> ResolvedPhrase | None:
    """Either number may be the month, so it is written only where one reading is possible."""
    if not (
        phrase["weekday"]
        or phrase.follows("on|by|until|till?|due|from")
        or phrase.precedes(r"at \d\S*")
        or (phrase.precedes("$") and phrase.tense != "past" and not phrase.follows("is|its|a|it"))
    ):
        return None
    one, two, today = int(phrase["one"]), int(phrase["two"]), phrase.today
    if (one, two) == (24, 7) and not phrase["weekday"]:
        return None
    if len(phrase.match[0]) == len("03/28") and one <= 12 and two >= today.year % 100:
        is_a_day = phrase.follows("(?<!expires )on|by|due") or phrase.precedes(r"at \d\S*")
        if not is_a_day and _OF_A_CARD.search(phrase.sentence):
            return None  # A month and a year.
    days = set()
    for month, number in ((one, two), (two, one)):
        if month <= 12:
            day = date(2000 + int(phrase["year"]) if phrase["year"] else today.year, month, number)
            days.add(day if phrase["year"] else phrase.in_its_year(day))
    days = {day for day in days if day.weekday() == WEEKDAYS.get(phrase["weekday"], day.weekday())}
    if len(days) != 1:
        return None
    day = days.pop()
    sure = -125 <= (day - today).days <= 240 and not phrase.is_yearly
    return ResolvedPhrase.on(day) if sure else ResolvedPhrase(Period.day(day))


@rule(HOLIDAY_CUES, rf"(?P<name>{HOLIDAY})")
def _holiday(phrase: Phrase) -> ResolvedPhrase | None:
    day = next_holiday(phrase["name"], phrase.today)
    planned = phrase.tense in ("future", "present") and (day - phrase.today).days <= 60
    if not planned or phrase.is_yearly or not phrase.precedes(_AFTER_A_DAY):
        return None
    if phrase.follows("loves?|hates?|likes?|is|about|of|the|last"):
        return None
    return ResolvedPhrase(Period.day(day), str(day), in_brackets=True)


RANGES = (_range,)
"""Tried before the rules for single days, which would take one end of a range."""
RULES = (_weekday_and_number, _weekday_range, _slashed, _holiday)
LAST_RULES = (_bare_number,)
