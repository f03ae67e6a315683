"""English phrases that count from the day on which they were said."""

import re
from dataclasses import replace
from datetime import date, timedelta

from dormouse.lang.dates.periods import Period, add_months, following, in_week
from dormouse.lang.dates.rules import ResolvedPhrase, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import (
    AMOUNT,
    DAY_PART,
    DAY_PARTS,
    FULL_WEEKDAY,
    MONTH_NAMES,
    NUMBER,
    TOMORROW,
    TOMORROWS,
    TONIGHT,
    UNIT,
    UNITS,
    WEEKDAY,
    WEEKDAYS,
    YESTERDAY,
    YESTERDAYS,
    Amount,
    amount,
)

DETERMINER = (
    r"the|an?|my|your|his|our|their|its|every|each|any|that|whose|(?!it's)\w+'s"
    r"|(?:^|(?:in|on|during|of|is|was|it's|spent) )her"
)
STEP = r"(?:this\ (?:coming|past)|this|next|last)"

_NEAR_CUES = " ".join(word.lstrip("2") for word in ["today", *TOMORROWS, *YESTERDAYS])
_NEAR = rf"""(?:(?:the\ )?day\ (?:after\ {TOMORROW}|before\ {YESTERDAY})
    |today|{TOMORROW}|{YESTERDAY})"""
PART = rf"(?:\ (?P<part>{DAY_PART}))?"
_HEDGE = r"""(?:(?<!what\ )(?<!how\ )
    (?P<hedge>about|around|roughly|approximately|almost|nearly|exactly)\ )?"""
_WEEKDAY_FIRST = rf"(?:(?P<first>{FULL_WEEKDAY}),?\ )?"
_WEEKDAY_LAST = rf"(?:,?\ on\ (?:a\ )?(?P<last>{FULL_WEEKDAY}))?"
# After these an amount is a limit, a range or the tail of a longer number.
_NOT_A_POINT = rf"""than|over|under|within|least|most|up to|past|last|next|first|every|many
|hundred|thousand|hundred and|\d[\d,]*|{NUMBER} (?:or|to|and)|{UNIT}(?: or| to)?""".replace(
    "\n", ""
)
_TAKES_THAT_LONG = re.compile(
    r"n't|\b(?:not|no|can|cannot|could|able|first|once|twice|times|best|worst|most|[a-z]{3,}est"
    r"|takes?|cooks?|bakes?|dries|charges|runs?|learn|lose|per)\b"
)
_NOT_SUPERLATIVE = re.compile(r"\b(?:request|interest|contest|suggest|harvest|forest|protest)\b")


def step(word: str) -> int:
    if word.endswith(("next", "coming")):
        return 1
    return -1 if word.endswith(("last", "past")) else 0


def _near(words: str) -> int:
    """Days from today, for anything that _NEAR matches."""
    if not words or words in ("today", "now"):
        return 0
    return (-1 if words.split()[-1] in YESTERDAYS else 1) * (2 if " " in words else 1)


def _counted(
    phrase: Phrase, length: Amount, sign: int, *, weak: bool = False
) -> ResolvedPhrase | None:
    if phrase.follows(_NOT_A_POINT) or (length.seconds and not phrase.has_clock):
        return None
    time = length.after(phrase.now + timedelta(_near(phrase["anchor"])), sign)
    day = time.date()
    if weekday := phrase["first"] or phrase["last"]:
        named = in_week(day, WEEKDAYS[weekday])
        # The count says which week; where it points between two such weekdays, we cannot tell.
        if length.grain in (7, 14) or -1 <= (named - day).days <= (1 if length.grain < 7 else 3):
            return ResolvedPhrase.on(named)
        return ResolvedPhrase(Period.day(day), margin=6)
    if length.vague and length.grain:
        return ResolvedPhrase(Period.day(day), margin=2 * length.grain, weak=weak)
    if not length.grain and not length.vague and phrase["anchor"] in ("", "now"):
        return ResolvedPhrase(Period.day(day), f"{day} at about {time:%H:%M}", weak=weak)
    hedged = phrase["hedge"] not in ("", "exactly")
    exact = length.grain <= 1 or phrase["hedge"] == "exactly" or phrase["anchor"] not in ("", "now")
    if exact and not hedged:
        return ResolvedPhrase.on(day, weak=weak)
    return ResolvedPhrase(Period.day(day), str(day), "around", (length.grain + 1) // 2, weak=weak)


@rule(
    f"now {_NEAR_CUES}",
    rf"""{_WEEKDAY_FIRST}(?:in\ )?{_HEDGE}(?P<amount>{AMOUNT})
    \ (?P<way>from|after|before|ago)\ (?P<anchor>{_NEAR}|now){_WEEKDAY_LAST}""",
)
def _from_a_near_day(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.follows("for") and phrase["anchor"] != "now":
        return None  # "Away for two weeks from tomorrow" starts tomorrow.
    sign = -1 if phrase["way"] in ("before", "ago") else 1
    return _counted(phrase, amount(phrase["amount"]), sign)


@rule(
    "ago back earlier",
    rf"{_WEEKDAY_FIRST}{_HEDGE}(?P<amount>{AMOUNT})\ (?P<way>ago|back|earlier){_WEEKDAY_LAST}",
)
def _ago(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase["way"] == "earlier":
        return None
    if phrase["way"] == "back" and (
        phrase.tense != "past"
        or phrase.precedes("to|in|at|home|on|and forth")
        or re.search(r"\b(?:moved|pushed|set|put|spent|got)\b", phrase.clause)
    ):
        return None
    return _counted(phrase, amount(phrase["amount"]), -1)


@rule("later hence", rf"(?:in\ )?{_HEDGE}(?P<amount>{AMOUNT})\ (?:later|hence)")
def _later(phrase: Phrase) -> ResolvedPhrase | None:
    # In a story, "later" counts from the event before it.
    if phrase.tense not in ("future", "present") or phrase.habitual or phrase.precedes("than"):
        return None
    if re.search(r"\b(?:and|then|now|move|moves|push)\b", phrase.sentence):
        return None
    return _counted(phrase, amount(phrase["amount"]), 1, weak=True)


@rule(
    UNITS,
    rf"""{_WEEKDAY_FIRST}(?P<way>in|after)\ (?:just\ |another\ )?{_HEDGE}(?P<amount>{AMOUNT})
    (?:'s?\ time|'|\ time)?{_WEEKDAY_LAST}""",
)
def _ahead(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.tense not in ("future", "present") or phrase.habitual:
        return None
    if _TAKES_THAT_LONG.search(_NOT_SUPERLATIVE.sub("", phrase.clause)) and not (
        phrase.match[0].lower().endswith("time")
        or re.match(r"\s*can (?:we|you|i)\b", phrase.clause)
    ):
        return None
    if phrase.precedes(r"of|or|to \d+|from|after|before|flat|straight|an?|per|old|long|round|wave"):
        return None
    if phrase["amount"] in ("a second", "a night", "one night"):
        return None
    if phrase["amount"] in ("a day", "one day") and phrase.tense != "future":
        return None
    if phrase["way"] == "after" and not phrase.follows(
        r"(?:'ll|will) (?:\w+ )?(?:back|leave|return)"
    ):
        return None
    return _counted(phrase, amount(phrase["amount"]), 1, weak=True)


@rule(
    "week weeks fortnight",
    rf"""(?<!times\ )(?<!once\ )(?<!twice\ )(?<!days\ )(?<!hours\ )
    (?P<amount>{NUMBER}\ (?:weeks?|fortnight))
    \ (?:(?P<anchor>today|{TOMORROW})|(?:on\ |from\ |this\ )?(?P<weekday>{WEEKDAY}))
    |(?:today|{TOMORROW}|(?P<first>{FULL_WEEKDAY}))\ (?P<unit>week|fortnight)""",
)
def _a_week_on(phrase: Phrase) -> ResolvedPhrase | None:
    # "A week tomorrow" is a day to come, unless it is how long something will have lasted.
    if (
        not (phrase["amount"] or phrase["first"])
        or phrase.tense not in ("future", "present")
        or phrase.habitual
    ):
        return None
    if phrase.follows("be|in|for|once|twice|times|days|hours"):
        return None
    if weekday := phrase["weekday"] or phrase["first"]:
        weeks = amount(phrase["amount"] or f"1 {phrase['unit']}")
        day = following(phrase.today, WEEKDAYS[weekday]) + timedelta(weeks.days)
        if WEEKDAYS[weekday] == phrase.today.weekday():
            return ResolvedPhrase(Period(day - timedelta(7), day))
        return ResolvedPhrase.on(day)
    return _counted(phrase, amount(phrase["amount"]), 1)


@rule(
    "week",
    rf"""(?P<first>{WEEKDAY})(?:(?<!day)\.)?(?:\ (?P<part>{DAY_PART}))?
    ,?\ (?:(?:of|in)\ )?(?P<step>{STEP})\ week
    |(?P<step2>{STEP})\ week(?:'s|,)?\ (?:on\ )?(?P<last>{WEEKDAY})(?:\ (?P<part2>{DAY_PART}))?""",
)
def _weekday_of_a_week(phrase: Phrase) -> ResolvedPhrase | None:
    which = phrase["step"] or phrase["step2"]
    if phrase.follows("the|every|each|to|through|or|and") or phrase.precedes("to|through|or|and"):
        return None
    day = in_week(
        phrase.today + timedelta(7 * step(which)), WEEKDAYS[phrase["first"] or phrase["last"]]
    )
    if phrase.today.weekday() == 6 and which == "this" and phrase.tense != "past":
        return ResolvedPhrase(Period(day, day + timedelta(7)))  # On Sunday, either week.
    return ResolvedPhrase.on(day, phrase["part"] or phrase["part2"])


@rule(
    "week month year",
    r"""(?:(?:at\ |on\ )?(?:this|(?:the\ )?same)\ (?:time|day)|today)
    \ (?P<step>next|last)\ (?P<unit>week|month|year)""",
)
def _same_day(phrase: Phrase) -> ResolvedPhrase | None:
    if "same" in phrase.match[0].lower() and phrase.tense == "past":
        return None
    return ResolvedPhrase.on(
        amount(f"1 {phrase['unit']}").after(phrase.now, step(phrase["step"])).date()
    )


@rule(
    "month",
    rf"""(?:the\ )?(?P<day>\d\d?)(?:st|nd|rd|th)\ (?:day\ )?(?:of\ )?(?P<step>{STEP})\ month
    |(?P<step2>{STEP})\ month,?\ on\ the\ (?P<day2>\d\d?)(?:st|nd|rd|th)""",
)
def _day_of_a_month(phrase: Phrase) -> ResolvedPhrase | None:
    month = add_months(phrase.today, step(phrase["step"] or phrase["step2"]))
    return ResolvedPhrase.on(month.replace(day=int(phrase["day"] or phrase["day2"])))


@rule(_NEAR_CUES, rf"(?P<anchor>{_NEAR}){PART}")
def _near_day(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.follows(rf"(?:{UNIT}|{WEEKDAY}|weekend) (?:from|after|before)"):
        return None
    figure_of_speech = (
        phrase.follows(r"no|a|(?:better|brighter)|born|(?:world|leaders|youth|technology) of")
        or (phrase.follows("the") and not phrase["anchor"].startswith("day"))
        or phrase.precedes(r"'s (?:world|society|youth|standards|money|economy|kids|generation)")
        or re.match(r"\s*(?:kids|people|young people|children) $", phrase.before.lower())
    )
    if figure_of_speech or re.search(r"\b(?:always|usually|every day)\b", phrase.clause):
        return None
    return ResolvedPhrase.on(phrase.today + timedelta(_near(phrase["anchor"])), phrase["part"])


@rule(
    ["tonight", "tonite", "tonigt", "tonihgt", *DAY_PARTS],
    rf"{TONIGHT}|this\ (?P<part>{DAY_PART})|(?P<step>last)\ (?P<part2>night|nite|evening)",
)
def _part_of_today(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase["step"] and (phrase.follows(DETERMINER) or phrase.precedes("of")):
        return None
    day = phrase.today + timedelta(step(phrase["step"]))
    part = DAY_PARTS[phrase["part"] or phrase["part2"] or "night"]
    if (
        phrase.has_clock
        and 0 < phrase.now.hour < 4
        and part == "evening"
        and phrase.tense == "past"
    ):
        return ResolvedPhrase(Period(phrase.today - timedelta(1), phrase.today))
    return ResolvedPhrase.on(day, part)


def _calendar_unit(today: date, unit: str, steps: int) -> ResolvedPhrase:
    if unit == "week":
        week = Period.week(today + timedelta(7 * steps))
        return ResolvedPhrase(week, f"the week of {week.start}", "in")
    if unit == "weekend":
        saturday = in_week(today + timedelta(7 * steps), 5)
        return ResolvedPhrase(
            Period(saturday, saturday + timedelta(1)), f"the weekend of {saturday}"
        )
    if unit == "month":
        return month_of(add_months(today, steps))
    year = Period.year(add_months(today, 12 * steps))
    return ResolvedPhrase(year, str(year.start.year), "in")


def month_of(day: date) -> ResolvedPhrase:
    return ResolvedPhrase(Period.month(day), f"{MONTH_NAMES[day.month - 1]} {day.year}", "in")


@rule(
    "past last",
    rf"""(?:(?:the|these)\ (?:past|last)|(?:past|last)(?=\ \d))
    \ (?:(?P<amount>{AMOUNT})|(?P<unit>week|month|year|fortnight))""",
)
def _the_past_while(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.precedes("of"):
        return None
    length = amount(phrase["amount"] or f"1 {phrase['unit']}")
    return ResolvedPhrase(Period(length.after(phrase.now, -1).date(), phrase.today))


@rule(
    "week weekend month year wk wknd mth yr",
    rf"""(?P<step>{STEP})\ (?P<unit>weekend|week|month|year|wk|wknd|mth|yr)
    |(?:the\ )?(?P<unit2>weekend|week|month|year)\ (?P<twice>after\ next|before\ last)""",
)
def _stepped_unit(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.follows(DETERMINER) or (phrase["step"] == "last" and phrase.precedes("of")):
        return None
    which, unit, today = phrase["step"], phrase["unit"] or phrase["unit2"], phrase.today
    unit = {"wk": "week", "wknd": "weekend", "mth": "month", "yr": "year"}.get(unit, unit)
    steps = step(which) + 2 * step(phrase["twice"])
    unsure = which.startswith("this ") and unit != "weekend"
    if unit == "weekend":
        working = today.weekday() < 5
        if working and which == "this" and phrase.tense == "past":
            steps = -1
        elif working and which == "this coming":
            steps = 0
        unsure = working and which == "next"
    elif unit == "week" and today.weekday() == 6 and which == "this":
        unsure = phrase.tense != "past"
    meaning = _calendar_unit(today, unit, steps)
    if unsure:
        return ResolvedPhrase(Period(min(today, meaning.period.start), meaning.period.end))
    return replace(meaning, replacement="") if phrase.habitual else meaning
