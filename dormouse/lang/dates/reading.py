"""Finding the dates in a text, and writing them out.

An ambiguous phrase is used for search but never rewritten. A wrong date in a fact misleads, while
an unresolved phrase can still be read against the day on which the fact was said.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from itertools import islice

from dormouse.lang.cues import cues_for, every
from dormouse.lang.dates import casual, named, relative, weekdays
from dormouse.lang.dates.glossary import Glossary, Glosses, glossed, in_any_language
from dormouse.lang.dates.periods import Period, in_week
from dormouse.lang.dates.rules import ResolvedPhrase, Rule, defined_in
from dormouse.lang.dates.surroundings import Phrase, is_birthday, verbatim_spans
from dormouse.lang.dates.words import DAY_PART, FULL_WEEKDAY, ISO_DAY, WEEKDAYS
from dormouse.lang.dates.zones import in_own_zone
from dormouse.lang.glossary import UNSPACED
from dormouse.lang.language import language_of
from dormouse.lang.sentences import sentence_slices

_RULES = (
    *(*casual.RANGES, *defined_in(vars(named), Rule), *casual.RULES),
    *(*defined_in(vars(relative), Rule), *weekdays.RULES, *casual.LAST_RULES),
)
_WORD = re.compile(r"[^\W\d_]+")
_FOUR_DIGITS = re.compile(r"\d{4}")
_WEEKDAY = re.compile(FULL_WEEKDAY, re.IGNORECASE)
_AFTER_PREPOSITION = re.compile(
    r"\b(?:on|by|until|till|til|since|from|for|of|before|after|to|than|around|about|through"
    r"|between|during|starting|early|late|mid)[ -]$",
    re.IGNORECASE,
)
_SUBJECT = re.compile(r" (?:is|was|will be|has been|marks|would be)\b", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?]\s+|\n)\W*$")
_OPENS_CLAUSE = re.compile(r"(?:^|[.!?,;:]|\b(?:and|but|that|because|so))\s*$", re.IGNORECASE)
# "7.30" or "7pm" straight after a day. "12.99" and "7.50 each" are prices.
_BARE_HOUR = re.compile(
    r" (?:[01]?\d|2[0-3])(?:(?:[.:][0-5]\d)? ?[ap]m\b|:[0-5]\d\b|\.[0-5][05]"
    r"(?=\W*$|[,;] | (?:at|in|with|w|for|and|but|so)\b))(?! ?[-\u2013]| (?:to|until|till?) \d)",
    re.IGNORECASE,
)
_MOST_OF_A_KIND = 200  # More than this is a pasted table, which is not worth the time.
_REACH = 200
_ANY_DAY = date(2000, 1, 1)
BRACKETED_DAY = re.compile(r" ?\(\d{4}-\d\d-\d\d(?: - \d{4}-\d\d-\d\d)?\)")
_GLUED_TO_A_DAY = re.compile(
    rf"[{UNSPACED}](?={ISO_DAY.pattern})|(?<={ISO_DAY.pattern})[{UNSPACED}]"
)
_ONLY_DAYS = re.compile(rf"(?:the {DAY_PART} of |{ISO_DAY.pattern} to )?{ISO_DAY.pattern}")


@dataclass(frozen=True)
class DateMention:
    """A date phrase, and where it stands in a text."""

    start: int
    end: int
    meaning: ResolvedPhrase


def absolute(text: str, said: datetime | date | None) -> str:
    """The text with its relative dates made absolute; unchanged if `said` is unknown.

    `said` is in the speaker's own zone. Without a time of day, "in 3 hours" is left alone.
    """
    if said is None:
        return text
    written, position = "", 0
    for mention in mentions(text, said):
        if mention.meaning.replacement:
            written += text[position : mention.start]
            words, position = _reworded(text, mention, written[-40:])
            written += words
    written += text[position:]
    if isinstance(said, datetime) and said.tzinfo and ISO_DAY.search(written):
        return in_own_zone(written, said)
    return written


def days_in(text: str, said: datetime | date | None) -> list[date]:
    """The days that the text names beyond doubt, in order. A range gives its two ends."""
    days = (
        day
        for mention in mentions(text, said or _ANY_DAY)
        for day in (mention.meaning.period.start, mention.meaning.period.end)
        if mention.meaning.period.start == mention.meaning.period.end or mention.meaning.is_range
        if (
            (said and mention.meaning.replacement and not mention.meaning.margin)
            or _FOUR_DIGITS.search(text, mention.start, mention.end)
        )
    )
    return list(dict.fromkeys(days))


def periods_in(text: str, now: datetime | date) -> list[Period]:
    """Every range of days that the text may refer to. A vague phrase gives a wider one."""
    meanings = (mention.meaning for mention in mentions(text, now))
    return list(dict.fromkeys(meaning.period.widened(meaning.margin) for meaning in meanings))


def mentions(text: str, said: datetime | date) -> list[DateMention]:
    known, runs = glossed(text)
    found = [
        one for run in runs[:_MOST_OF_A_KIND] if known for one in _foreign(known, run, text, said)
    ]
    quoted = verbatim_spans(text) if found else []
    found = [one for one in found if not any(start <= one.start < end for start, end in quoted)]
    english = _english(text, said, [(run.start, run.end) for run in runs])
    found += (one for one in english if not is_foreign_word(text[one.start : one.end], text))
    found = [one for one in found if not BRACKETED_DAY.match(text, one.end)]
    today = said.date() if isinstance(said, datetime) else said
    return found and _reconciled(text, sorted(found, key=lambda mention: mention.start), today)


def is_foreign_word(phrase: str, text: str) -> bool:
    """A short form such as "tomo" may be a verb in the text's own language.

    A verb seldom ends a text, so there it is no evidence of the language.
    """
    is_short = re.fullmatch(r"(?i)[a-z]{3,4}", phrase) and cues_for(text.removesuffix(phrase))
    return bool(is_short) and any(cues.found("first_person", phrase) for cues in every())


def _foreign(known: Glossary, run: Glosses, text: str, said: date) -> Iterator[DateMention]:
    """Read from its English. With any sign of the past, a day must hold in either tense."""
    before = sentence_slices(text[max(0, run.start - _REACH) : run.start])[-1]
    after = sentence_slices(text[run.end : run.end + _REACH])[0]
    around = f"{before} {after}".lower()
    subject = "birthday" if is_birthday(around) else "it"
    ahead, behind = (_english(f"{subject} {verb} {run.english}", said) for verb in ("now", "was"))
    if not (first := next((one.meaning for one in ahead or behind), None)):
        return
    lacks_a_plan = first.weak and "plan" in known.table and not known.says("plan", around)
    is_a_far_month = (
        not first.replacement and first.period.start.toordinal() > said.toordinal() + 92
    )
    is_past = known.says("past", around) or lacks_a_plan or is_a_far_month
    is_doubtful = (
        (known.code and language_of(text) not in ("", known.code))
        or (before.strip() and text[run.start].isupper() and re.match("to|yes", run.english))
        or known.beside(known.plain(before), known.plain(after))
        or in_any_language("repeats").search(around)
        or (first.weak and known.find("unread", known.plain(around)))
        or (is_past and [one.meaning for one in ahead] != [one.meaning for one in behind])
    )
    lead, weekday = len(f"{subject} was "), _WEEKDAY.search(run.english)
    for mention in (behind if is_past else ahead) or ahead:
        meaning = mention.meaning
        if weekday and not meaning.weak and not meaning.is_range:
            is_doubtful = is_doubtful or WEEKDAYS[weekday[0]] != meaning.period.start.weekday()
        is_days = _ONLY_DAYS.fullmatch(meaning.replacement) and not (meaning.margin or is_doubtful)
        written = " - ".join(ISO_DAY.findall(meaning.replacement)) if is_days else ""
        span = run.span_of(mention.start - lead, mention.end - lead)
        yield DateMention(*span, replace(meaning, replacement=written, in_brackets=True))


def _english(text: str, said: date, read: Sequence[tuple[int, int]] = ()) -> list[DateMention]:
    """`read` are the spans of the text that are another language's."""
    cues = _cues(text)
    rules = [rule for rule in _RULES if not rule.cues.isdisjoint(cues)]
    if not rules:
        return []
    text = text.replace("\u2019", "'").replace("\u00a0", " ")
    text = _GLUED_TO_A_DAY.sub(" ", text)
    has_clock = isinstance(said, datetime)
    now = said if isinstance(said, datetime) else datetime.combine(said, time(12))
    taken = bytearray(len(text))
    for start, end in (*verbatim_spans(text), *read):
        taken[start:end] = b"\1" * (end - start)
    found = []
    for rule in rules:
        for match in islice(rule.pattern.finditer(text), _MOST_OF_A_KIND):
            start, end = match.span()
            if any(taken[start:end]) or not re.search(rule.only_if, match[0], re.IGNORECASE):
                continue
            taken[start:end] = b"\1" * (end - start)
            phrase = Phrase(match, now, has_clock)
            try:
                meaning = None if phrase.is_title else rule.read(phrase)
                if meaning:
                    meaning.period.widened(meaning.margin)
            except (ValueError, OverflowError, KeyError):
                continue  # 31 February, a year off the calendar, or a look-alike letter.
            if meaning:
                found.append(DateMention(start, end, meaning))
    return found


def _cues(text: str) -> set[str]:
    cues = set(_WORD.findall(text.lower()))
    if _FOUR_DIGITS.search(text):
        cues |= {named.YEAR_CUE}
    if re.search(r"\d/\d", text):
        cues |= {casual.SLASH_CUE}
    return cues


def _reconciled(text: str, found: list[DateMention], today: date) -> list[DateMention]:
    """Resolve "on Tuesday" or "two days later" against the other dates in the text."""
    anchors = [m for m in found if not m.meaning.weak and not _is_near(m.meaning.period, today)]
    weak = [m for m in found if m.meaning.weak]
    if len(anchors) == len(weak) == 1 and "week of" in anchors[0].meaning.replacement:
        week, day = anchors[0], weak[0]
        weekday = _WEEKDAY.match(text, day.start)
        between = text[min(week.end, day.end) : max(week.start, day.start)]
        if weekday and not re.search(
            r"\b(?:and|but|so|then|i|we|he|she|they)\b|\. ", between, re.I
        ):
            meaning = ResolvedPhrase.on(
                in_week(week.meaning.period.start, WEEKDAYS[weekday[0].lower()])
            )
            its_week = replace(week.meaning, replacement=f"the week of {meaning.replacement}")
            settled = {day: meaning, week: its_week}
            return [replace(m, meaning=settled.get(m, m.meaning)) for m in found]
    starts = {m.start for m in weak if anchors}
    if _WEEKDAY.search(text):  # "Next week" may be only half of the date.
        starts |= {m.start for m in anchors if "week of" in m.meaning.replacement}
    starts |= {m.start for m in found[1:] if text[m.start : m.end].endswith("later")}
    return [
        replace(m, meaning=replace(m.meaning, replacement="")) if m.start in starts else m
        for m in found
    ]


def _is_near(period: Period, today: date) -> bool:
    return period.start == period.end and abs((period.start - today).days) <= 1


def _reworded(text: str, mention: DateMention, before: str) -> tuple[str, int]:
    """The replacement for a phrase, and the place where the text resumes."""
    meaning, end = mention.meaning, mention.end
    phrase = text[mention.start : end]
    if meaning.in_brackets:
        return f"{phrase} ({meaning.replacement})", end
    words = f"{meaning.preposition} {meaning.replacement}"
    if text[end : end + 2] in ("'s", "\u2019s"):
        if re.match(r" (?:the|an?|my|our|going|gonna|been|not)\b", text[end + 2 : end + 9]):
            words, end = f"{meaning.replacement} is", end + 2
        elif meaning.replacement.startswith("the "):
            words = meaning.replacement
        else:
            words, end = f"the {meaning.replacement}", end + 2
    elif meaning.is_range:
        words = meaning.replacement if re.search(r"\b(?:on|for|to|from) $", before) else words
    elif meaning.preposition == "around":
        if re.search(r"\b(?:on|around|about) $", before):
            words = meaning.replacement
    elif (
        _AFTER_PREPOSITION.search(before)
        or before.lower().endswith((f" {meaning.preposition} ", " the "))
        or re.search(r"\d{4}-\d\d-\d\d (?:and|or) $", before)
        or (_SUBJECT.match(text, end) and _OPENS_CLAUSE.search(before))
    ):
        words = meaning.replacement
    is_written = phrase[:4].isdigit()
    if (
        meaning.period.start == meaning.period.end
        and not is_written
        and _BARE_HOUR.match(text, end)
    ):
        words += " at"
    if phrase[0].isupper() and _OPENS_SENTENCE.search(before):
        words = words[0].upper() + words[1:]
    return words, end
