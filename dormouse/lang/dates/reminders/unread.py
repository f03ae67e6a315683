"""Finding words about time that the reminder grammar did not read.

A reminder set without them would go off at the wrong time, so they make it a refusal.
"""

import difflib
import re

from dormouse.lang.dates.clock import lowered
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.words import (
    DAY_PART,
    MONTH,
    MONTH_NAMES,
    NUMBER_WORD,
    ORDINAL,
    UNIT,
    WEEKDAY,
    WEEKDAY_NAMES,
)
from dormouse.lang.folders import table
from dormouse.lang.translation import _, spoken

_EXAMPLES = "“on Friday at 9”, “in 20 minutes” or “every weekday at 08:30”"

_SPELLINGS = [
    *(name.lower() for name in (*WEEKDAY_NAMES, *MONTH_NAMES) if len(name) > 5),
    *("tomorrow", "tonight", "morning", "afternoon", "evening", "weekday", "weekend", "weekly"),
    *("minutes", "midnight", "everyday", "fortnight"),
]
_NOT_TYPOS = frozenset(["sundae", "sundry", "moaning", "mourning", "mooring", "weakly", "minuets"])
_TIMES_OF_DAY = (
    r"(?:first|last)\ thing|(?:lunch|tea|dinner|bed|home)\ ?time|dawn|dusk|sunrise|sunset|eod|cob"
    r"|end\ of\ (?:the\ )?day|close\ of\ play|asap|some\ ?time"
)
_PERIOD = rf"(?:{WEEKDAY}s?|{UNIT}|{MONTH}|{DAY_PART}|week\ ?(?:day|end)s?|term|quarter|pay\ ?day)"
# These are about the reminder wherever they stand.
_ANYWHERE = re.compile(
    rf"""\b(?:(?:every|each)\ (?:\w+\ ){{0,2}}(?:{_PERIOD}|time|so\ often|\d\S*)
    |(?:twice|thrice|\w+\ times|\dx)\ (?:an?\ |per\ |every\ )?(?:{UNIT}|daily|weekly)
    |bi-?(?:weekly|monthly)|alternate\ {_PERIOD})\b""",
    re.VERBOSE,
)
# These are, unless they follow a "to" that ended the time: "at 5 to plan next month".
_OUTSIDE_A_TASK = re.compile(
    rf"""\b(?:(?:next|this|last|early|late|mid|end\ of|start\ of|beginning\ of)
       [ -](?:the\ )?{_PERIOD}
    |(?:on|at|until|till?)\ (?:pay\ ?day
       |christmas|xmas|easter|eid|diwali|thanksgiving|new\ year'?s?
       |\w+'?s\ day|(?:my|his|her|\w+'?s)\ (?:birthday|bday))
    |in\ (?:{MONTH}|a\ (?:bit|while|mo|sec|tick)|\d+$)|(?:{WEEKDAY}|week)\ after\ next
    |^(?:the\ |an?\ )?{_PERIOD}\ (?:before|after)\ \w+|{_PERIOD}\ (?:before|after)(?:\ \w+){{1,2}}$
    |(?:on|in|during|over)\ (?:\S+\ ){{0,3}}(?:day|day\ off|week|weekend|holidays?|term|month)$
    |(?:before|after)\ (?:christmas|xmas|easter))\b""",
    re.VERBOSE,
)
_JUST_BEFORE = re.compile(
    rf"""\b(?:every|each|other|next|nxt|last|this
    |first|second|third|fourth|early|late|mid|before|after
    |until|till?|between|past|quarter|half|not|except|or|end\ of|start\ of|starting
    |{_PERIOD}\ (?:before|after|and|or|to|of)|\d+{ORDINAL}(?:\ of|\ and)?)[ -]$""",
    re.VERBOSE,
)
_JUST_AFTER = re.compile(
    rf"""[ ,-]*(?:or\b.*|ish|onwards?|until|till?|except|but\ not|apart\ from|excluding|between
    |starting|unless|only|after\ next|of\ (?:\w+\ )?{_PERIOD}
    |(?:and|&|then|through)\ (?:again|at\ \d+|on\ {WEEKDAY}|\d\S*|{_PERIOD}|tomorrow)
    |to\ (?:\d\S*|{WEEKDAY}|tomorrow)
    |(?:at|in|from|around|@)\ ?(?:\d\S*|half|quarter)
    |for\ \w+\ {UNIT}(?=\ to\ )|{UNIT}(?=$|\ to\ )|{MONTH}(?=$|\ to\ |\ at\ )
    |\d[\w:./-]*(?=$|\ to\ |\ at\ )|{NUMBER_WORD}(?=\ to\ )
    |(?:{_TIMES_OF_DAY})(?=\ to\ )|x\ ?\d+|\d+\ times|[ap]\.?m?(?=$|\ to\ ))(?![a-z])""",
    re.VERBOSE,
)
# With no hour given, these say when: "tomorrow after lunch", "Friday when I get in".
_IN_PLACE_OF_AN_HOUR = re.compile(
    rf"""\b(?:(?:at\ |around\ )?(?:{_TIMES_OF_DAY})
    |(?:at|around|during|over)\ (?:breakfast|lunch|dinner|tea|bed)
    |(?:before|after)\ (?:work|school|breakfast|lunch|dinner|tea|bed|i|we|\d\S*)
    |(?:when|once|as\ soon\ as)\ (?:i|i'm|im|we)\b\ ?\w*|at\ \d\S*|\d\d?\ ?(?:[ap]m\w*|ish))\b""",
    re.VERBOSE,
)
_UNKNOWN_ZONE = re.compile(r"\s*(?:us|their|his|her|[a-z]+(?:ish|ian|an|ese)) time\b")
_QUALIFIES = re.compile(
    r"(?:after|before|on|in|at|for|during|over|around|by|when(?:ever)?|while|once|if|n|and|or)\b"
)
_COUNTS_FROM = re.compile(rf"{UNIT} (?:before|after) $")


def refuse_beside(before: str, after: str, timing: Timing) -> None:
    """Check the lower-case words on either side of a run of timing that was read."""
    if _COUNTS_FROM.search(before):
        raise TimingError(_("I cannot count back or on from another time. Give the time itself."))
    if timing.clock and _UNKNOWN_ZONE.match(after):
        raise TimingError(_("I do not know that time zone. Name its city, as in “3pm Tokyo time”."))
    if found := _JUST_BEFORE.search(before):
        raise not_understood(found[0])
    if found := _JUST_AFTER.match(after):
        raise not_understood(after[: found.end() + len(after[found.end() :].partition(" to ")[0])])
    # Where the time comes first, a phrase that goes on from it, or leads up to it, is part of it.
    if found := _QUALIFIES.match(before or after.lstrip(" ,")):
        raise not_understood(found.string.partition(" to ")[0])
    if _lacks_an_hour(timing):
        hour = r"(?<!\S)(?:1?\d|2[0-3])(?:[.:]?\d\d)? "
        number = re.search(f"{hour}$", before) or re.match(f" {hour}", after)
        early = re.match(r" (?:early|late|later|after|before|around|during|when)\b.*", after)
        if found := number or early:
            raise not_understood(found[0])


def refuse_within(text: str, timing: Timing, *, is_task: bool) -> None:
    """Check what is left of a request. `is_task` if a "to" set it apart from the time."""
    words = lowered(text)
    found = None if timing.unit and is_task else _ANYWHERE.search(words)
    found = found or _unowned(_OUTSIDE_A_TASK, words, last_only=is_task)
    if _lacks_an_hour(timing):
        found = found or _unowned(_IN_PLACE_OF_AN_HOUR, words, last_only=False)
    if found:
        raise not_understood(found[0])
    for word in re.findall(r"\b[a-z]{5,12}\b", text[0].lower() + text[1:] if text else ""):
        meant = misspelt(word, _SPELLINGS)
        if meant and word.removesuffix("s") != meant.removesuffix("s") and word not in _NOT_TYPOS:
            message = _("I could not follow “{word}”. If you meant {meant}, say it again.")
            raise TimingError(message.format(word=word, meant=meant))


def misspelt(word: str, spellings: list[str]) -> str:
    """The spelling that a word may be a slip for, if any."""
    alike = [one for one in spellings if one[0] == word[0] and abs(len(one) - len(word)) < 2]
    return "".join(difflib.get_close_matches(word, alike, 1, 0.8)) if len(word) > 3 else ""


def examples(language: str = "") -> str:
    """Times that can be read, in the language that is spoken or else in that one."""
    return str((table(language, "dates") | table(spoken(), "dates")).get("examples", _EXAMPLES))


def not_understood(words: str, language: str = "") -> TimingError:
    message = _("I could not follow “{words}”, so I set nothing. Try {examples}.")
    return TimingError(message.format(words=words.strip(" ,-")[:40], examples=examples(language)))


def _unowned(pattern: re.Pattern[str], words: str, *, last_only: bool) -> re.Match[str] | None:
    """The first match that is not the task's own, as in "book a table for next week"."""
    for found in pattern.finditer(words):
        owned = re.search(r"\b(?:for|about|from|the|of|by|is|re|plan) $", words[: found.start()])
        if not owned and not (last_only and found.end() < len(words)):
            return found
    return None


def _lacks_an_hour(timing: Timing) -> bool:
    hourly = timing.unit in ("minute", "hour") or (timing.wait and timing.wait.seconds)
    return not (timing.clock or timing.moment or hourly)
