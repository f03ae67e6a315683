"""A weekday with no date beside it: "on Friday", "last tues", "sat morning"."""

import re
from datetime import timedelta

from dormouse.lang.dates.periods import Period, following, in_week, preceding
from dormouse.lang.dates.relative import DETERMINER, PART, STEP, step
from dormouse.lang.dates.rules import ResolvedPhrase, rule
from dormouse.lang.dates.surroundings import Phrase
from dormouse.lang.dates.words import ALSO_WORDS, FULL_WEEKDAY, WEEKDAY, WEEKDAYS

_A_SUBJECT = r"is|was|ive|ill|were|he|hes|she|shes|they|my|our|the|its|got"
_GOES_ON = (
    r"[,:!(@-]|at|and|but|so|with|to|for|now|instead|then"
    r"|between|from|around|btw|tho|half|i|im|we|\d\S*"
)


@rule(WEEKDAYS, rf"(?P<step>{STEP}|(?:the\ |(?<=on\ ))coming)\ (?P<weekday>{WEEKDAY}){PART}")
def _stepped_weekday(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase.follows(DETERMINER) or phrase.precedes("of|in (?:the|each|every) month"):
        return None
    if phrase["weekday"] == "sun" and not _is_a_weekday(phrase):
        return None
    today, which, weekday = phrase.today, phrase["step"], WEEKDAYS[phrase["weekday"]]
    ahead, behind = following(today, weekday), preceding(today, weekday)
    this = in_week(today, weekday)
    # Said on a Monday, "next Friday" is in four days to some people and in eleven to others.
    if which == "next" and ahead == this:
        return ResolvedPhrase(Period(ahead, ahead + timedelta(7)))
    if which == "last" and behind == this:
        return ResolvedPhrase(Period(behind - timedelta(7), behind))
    if which != "this":
        return ResolvedPhrase.on(ahead if step(which) > 0 else behind, phrase["part"])
    if phrase.tense == "past" and this > today:
        return ResolvedPhrase(Period(behind, this))
    if phrase.tense == "past" or this >= today:
        return ResolvedPhrase.on(this, phrase["part"])
    if today.weekday() >= 5:
        return ResolvedPhrase.on(ahead, phrase["part"])
    return ResolvedPhrase(Period(this, ahead))


@rule(WEEKDAYS, rf"(?:the\ )?(?P<weekday>{WEEKDAY})\ after\ next(?!\ (?:week|month))")
def _weekday_after_next(phrase: Phrase) -> ResolvedPhrase:
    ahead = following(phrase.today, WEEKDAYS[phrase["weekday"]])
    day = ahead + timedelta(7)
    if ahead == in_week(phrase.today, ahead.weekday()):  # As ambiguous as "next Friday" is then.
        return ResolvedPhrase(Period(day, day + timedelta(7)))
    return ResolvedPhrase.on(day)


def _is_a_weekday(phrase: Phrase) -> bool:
    """Whether "sat", "sun" or "wed" is a day here, and not a verb or a star."""
    if phrase.follows(r"i|we|he|she|they|was|were|the|of|some|more|no|get|to be"):
        return False
    timed = phrase["part"] or phrase.precedes(r"(?:at |between |@ ?)?\d[\d:.]*(?:[ap]m?|ish)?")
    if phrase["weekday"] == "sun" and not phrase.follows("on|until|till?|by|back"):
        return bool(timed)
    introduced = phrase.follows("on|until|till?|by|for|to")
    return bool(timed or not phrase.after.strip() or (introduced and phrase.precedes(_GOES_ON)))


@rule(WEEKDAYS, rf"(?P<weekday>{WEEKDAY}){PART}")
def _bare_weekday(phrase: Phrase) -> ResolvedPhrase | None:
    if phrase["weekday"] in ALSO_WORDS and not _is_a_weekday(phrase):
        return None
    if (
        phrase["weekday"] == "mon"
        and not phrase.follows("on")
        and not phrase.precedes(f"$|{_GOES_ON}")
    ):
        return None  # The French for "my".
    if (
        phrase.habitual
        or phrase.follows("called|named|loves?|hates?|likes?|prefers?|name is|name's")
        or phrase.follows("nearly|almost|only|already|happy|feels like")
        or phrase.follows(rf"{DETERMINER}|other|nxt|following|previous|first|second|third|fourth")
        or phrase.follows(rf"{FULL_WEEKDAY}(?:,| to| through| and| or)|\d(?:st|nd|rd|th)")
        or phrase.precedes(rf"(?:,|to|through|and|or) {FULL_WEEKDAY}|after|before|of|last|next")
        or phrase.precedes(r",? ?(?:the \d+\w*|\d+(?:st|nd|rd|th|/\d+))")
    ):
        return None
    today, weekday, tense = phrase.today, WEEKDAYS[phrase["weekday"]], phrase.tense
    if phrase.follows("since"):
        tense = "past"
    elif tense == "past" and phrase.follows("to|for|until|till|by"):
        tense = None  # "Moved to Friday", "booked it for Friday".
    if tense is None or weekday == today.weekday():
        return ResolvedPhrase(
            Period(preceding(today, weekday), following(today, weekday)), weak=True
        )
    day = preceding(today, weekday) if tense == "past" else following(today, weekday)
    introduced = phrase.follows("on|by|until|till?|since|before|from|for|due|to")
    stands_alone = not phrase.follows(r"black|good|easter|cyber|ash|palm|shrove") and (
        phrase.precedes(f"$|{_GOES_ON}")
        or (not phrase.before.strip() and phrase.precedes(_A_SUBJECT))
    )
    if phrase.match["weekday"][0].isupper() and phrase.follows(r"(?-i:\w [A-Z]\w+)"):
        stands_alone = bool(phrase.precedes(r"at \d\S*"))  # Part of a name: "Ruby Tuesday".
    # With no tense to go by, "bin day is Tuesday" and "I swim on Friday" may be every week.
    routine = tense == "present" and re.search(
        r"\b(?:day|night|favou?rite|class|classes|lessons?|works?|closed|off(?! to))\b"
        r"|^\s*(?:i|we|they) (?!have|am|are|start|leave|fly|move|get|see|meet|land|arrive|sign"
        r"|sail|come|head|find out|pick up|collect|go back|exchange|complete|graduate)\w+",
        phrase.clause,
    )
    elsewhere = re.search(r"\b(?:weeks?|fortnight|months?|years?|ago)\b", phrase.sentence)
    if routine or elsewhere or not (introduced or stands_alone):
        return ResolvedPhrase(Period.day(day), weak=True)
    return ResolvedPhrase.on(day, phrase["part"], weak=True)


RULES = (_weekday_after_next, _stepped_weekday, _bare_weekday)
