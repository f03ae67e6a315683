"""Reading a request for a reminder in another language, and refusing what is left unread."""

import re
from dataclasses import replace
from datetime import datetime

from dormouse.lang import folders
from dormouse.lang.dates.glossary import Glossary, Glosses, glossary, glossed, with_folders
from dormouse.lang.dates.reading import mentions
from dormouse.lang.dates.reminders.resolving import schedule_of
from dormouse.lang.dates.reminders.runs import run_at
from dormouse.lang.dates.reminders.timing import Timing, TimingError
from dormouse.lang.dates.reminders.unread import misspelt, not_understood
from dormouse.lang.dates.vocabulary import COMMON, most_used, vocabulary
from dormouse.lang.dates.words import MONTHS, UNITS, WEEKDAYS
from dormouse.lang.language import is_surely_english, language_of
from dormouse.lang.translation import _

_BLANK = "\0"
_EDGES = " ,.:;!?¡¿-–—，。：；！？、"
# Unread in any language: numbers as in a time, and an English repeat in a mixed request.
_ALWAYS_A_TIME = re.compile(r"\d+[:./-]\d\S*|\b(?:every|each|daily|weekly|monthly)\b")
_AN_HOUR = re.compile(r"(?:in the \w+ )?at [^a-z]*(?: to \d+|noon)?(?: ?[ap]m| in the \w+)?")
_OF_A_REPEAT = re.compile(r"\b(?:every|until|for|\w+days)\b")


def language_for(request: str, *, sure: bool = False) -> Glossary | None:
    """The language with a folder that has the most of the request's words, or else its guess.

    To be `sure`, a guess is not enough.
    """
    best = (0, "")
    for known in map(glossary, with_folders(request)):
        plain = known.plain(request)
        opens = bool(known.find("opening", plain))
        if opens or not is_surely_english(request) or known.cues.search(plain):
            runs = [run for run in known.runs(request) if run.english]
            read = opens + sum(run.end - run.start for run in runs if run.is_foreign)
            best = max(best, (2 * read + (known.code == language_of(request)), known.code))
    return glossary(best[1]) if best[0] > sure else None


def unknown_language(request: str) -> str:
    """The refusal for a request in a language with no folder. Empty for any other."""
    if language_of(request) in ("", *folders.codes()) and glossed(request)[0] is not glossary(""):
        return ""
    return _("A command reads too little of that language. Ask in chat, without the command.")


def read_in(known: Glossary, text: str, now: datetime) -> tuple[Timing, str]:
    """The time, and the rest of the words."""
    plain = known.plain(text)
    rest, is_opened = plain, False
    while opening := known.find("opening", rest):
        rest, is_opened = _blanked(rest, *opening.span()), True
    runs = known.runs(rest.replace(_BLANK, " "))
    used = _saying_when(known, runs, rest, text)
    timing = _timing(known, used, text, now)
    rest = _without(rest, used)
    for run in used:
        before, after = rest[: run.start], rest[run.end :]
        if found := known.beside(before, after) or _number_beside(known, before, run, after):
            raise not_understood(found[0], known.code)
    if unread := _unread(known, _without(rest, runs), timing):
        raise not_understood(text[slice(*unread)], known.code)
    what = "".join(letter for letter, kept in zip(text, rest, strict=True) if kept != _BLANK)
    what = " ".join(what.replace(", ,", "").split()).strip(_EDGES)
    for key in ("linking", "linking_after_opening") if is_opened else ("linking",):
        if link := known.find(key, known.plain(what), "^{}"):
            what = what[link.end() :].strip(_EDGES)
    refuse_other_languages(what, timing, known.code)
    for mention in mentions(what, now):
        if not mention.meaning.in_brackets:  # An English day, in a mixed request.
            raise not_understood(what[mention.start : mention.end], known.code)
    if not what:
        raise TimingError(_("A reminder needs a text. Say what it is for."))
    return settled(known, timing, plain, now), what


def read_whole(when: str, now: datetime) -> tuple[Glossary, Timing]:
    """A time and nothing else, with its language."""
    for known in map(glossary, with_folders(when)):
        runs = known.runs(when)
        if [(run.start, run.end) for run in runs] == [(0, len(when))]:
            return known, _timing(known, runs, when, now)
    raise not_understood(when, language_of(when))


def _timing(known: Glossary, runs: list[Glosses], text: str, now: datetime) -> Timing:
    typed = " ".join(text[run.start : run.end] for run in runs) or text
    english = " ".join(run.english for run in runs)
    try:
        read = run_at(english, 0, now.date())
    except TimingError as error:
        message = re.sub("“[a-z0-9 :]+”", lambda _quoted: f"“{typed}”", str(error), count=1)
        raise TimingError(message) from None
    timing = read.timing if read and read.end == len(english) else Timing()
    is_only_a_week = timing.week and not timing.weekdays
    if timing == Timing() or timing.is_a_limit or is_only_a_week:
        raise not_understood(typed, known.code)
    if timing.clock and timing.part:
        clock = timing.clock.if_in_part(timing.part)
        # Which night is "Friday night at 2"?
        is_tonight = timing.day == now.date() or timing.is_only_an_hour
        if not clock or (clock.hour > 24 and not is_tonight):
            raise not_understood(typed, known.code)
        return replace(timing, clock=clock)
    return timing


def refuse_other_languages(what: str, timing: Timing, read_as: str = "") -> None:
    """What is left of a request may say when in a language that was not read."""
    others, words = glossary(""), what.lower()
    found = None if timing.unit else others.find("repeats", others.plain(what))
    if found:
        raise not_understood(what[slice(*found.span())], read_as)
    if not timing.is_only_an_hour:
        return
    known = vocabulary(*sorted({*most_used(COMMON)} - {read_as}))
    kinds = ("weekday", "near", "unit", *(["month"] if re.search(r"\d", what) else []))
    for name in {name for kind in kinds for name in known[kind]} - {*UNITS, *MONTHS, *WEEKDAYS}:
        stem = re.escape(name[:-2]) if len(name) > 7 else rf"{re.escape(name)}\w?\b"
        is_spaced = max(name) < "\u0e00"
        if name[:4] in words and re.search(rf"\b{stem}" if is_spaced else re.escape(name), words):
            raise not_understood(name, read_as)


def refuse_unless_english(request: str, what: str, timing: Timing, *, is_bare: bool) -> None:
    """For a request that was read as English. `is_bare` if its time was digits alone."""
    is_english = is_surely_english(request)
    if is_english and not is_bare:
        # "Call the bank demain at 3pm". With a capital it is a name.
        names, words = vocabulary(*most_used(COMMON)), what.split()
        for word in {words[0], words[-1]} if timing.is_only_an_hour else ():
            if len(word) > len("fred") and word in names["near"] | names["weekday"]:
                raise not_understood(word)
        return
    refuse_other_languages(what, timing)
    for known in map(glossary, with_folders(what)):
        plain = known.plain(what)
        if is_bare and not is_english and (unread := _unread(known, plain, timing)):
            raise not_understood(what[slice(*unread)])
        for run in known.runs(what) if known.cues.search(plain) else ():
            if run.is_foreign and run.english:
                raise not_understood(what[run.start : run.end])
    looks_foreign = language_of(request) or not what.isascii() or what not in request
    if is_bare and not is_english and looks_foreign:
        raise not_understood(what)


def _saying_when(known: Glossary, runs: list[Glosses], plain: str, text: str) -> list[Glosses]:
    """The other runs are part of the thing to do. One that could be either is refused."""
    used: list[Glosses] = []
    for run in (run for run in runs if run.english):
        before, after = plain[: run.start], plain[run.end :]
        opens, closes = (not side.strip(_EDGES + _BLANK) for side in (before, after))
        is_the_tasks = not opens and known.beside(before, after, "task")
        repeats, is_an_hour = _OF_A_REPEAT.search(run.english), _AN_HOUR.fullmatch(run.english)
        has_an_hour = used and re.search(r"\b(?:at \d|minute|hour)", used[0].english)
        if is_the_tasks and has_an_hour and not repeats:
            continue  # "At 5, book a table for Friday".
        is_inside = is_an_hour and not (opens or closes or after.startswith(_BLANK))
        # "At 3, remind me: tomorrow is the exam".
        is_split = _BLANK in plain[run.start : run.end] and run.english.startswith(("at ", "in "))
        is_another = used and not (repeats or (is_an_hour and closes))
        if is_the_tasks or is_inside or is_split or is_another:
            raise not_understood(text[run.start : run.end], known.code)
        used.append(run)
    return used


def _unread(known: Glossary, rest: str, timing: Timing) -> tuple[int, int] | None:
    """Where the first word about time stands that was not read, misspelt ones included."""
    lacks_an_hour = not (timing.clock or timing.wait or timing.unit in ("minute", "hour"))
    found = known.cues.search(rest) or _ALWAYS_A_TIME.search(rest)
    if found := found or (known.find("vague", rest) if lacks_an_hour else None):
        return found.span()
    names = [*known.words["weekday"], *known.words["near"], *known.words.get("part", ())]
    spellings = known.plain(known.table.get("spellings", "")).split()
    for word in re.finditer(r"[^\W\d_]{3,}", rest):
        leads = _BLANK in rest[word.end() : word.end() + 3]
        if leads and any(whole.startswith(word[0]) for whole in spellings):
            return word.span()  # "Every" or "daily", cut short.
        is_beside = leads or _BLANK in rest[max(0, word.start() - 2) : word.start()]
        if (is_beside or timing.is_only_an_hour) and misspelt(word[0], names + spellings):
            return word.span()
    return None


def _number_beside(known: Glossary, before: str, run: Glosses, after: str) -> re.Match[str] | None:
    """It may be the day, the hour or its minutes. "One" is also the article."""
    words = "|".join(word for word, value in known.words["n"].items() if value != "1")
    number, has_minutes = rf"(?:\d+|(?:{words})\b)", re.search(r":\d\d(?:am)?$", run.english)
    leading = re.search(rf"\b{number}[ ,.]*$", before)
    return leading if leading or has_minutes else re.match(rf"[ ,]*{number}", after)


def settled(known: Glossary, timing: Timing, plain: str, now: datetime) -> Timing:
    """An hour that may as well be morning as evening is taken only for later today."""
    clock = timing.clock
    if not clock or clock.settled:
        return timing
    if clock.hour in range(4, 12) and known.find("morning", plain):
        return replace(timing, clock=clock.in_part("morning"))
    schedule = schedule_of(timing, now)
    first = schedule.moment(now.tzinfo).astimezone(now.tzinfo)
    is_today = not schedule.rule and first.date() == now.date()
    is_unsure = clock.hour in known.table["unsure_hours"] and not is_today
    if is_unsure or (first.hour < 12 and known.find("evening", plain)):
        early, late = (f"{hour:02}:{clock.minute:02}" for hour in (clock.hour, clock.hour + 12))
        message = _("That could be {early} or {late}, so I set nothing. Write one of those.")
        raise TimingError(message.format(early=early, late=late))
    return timing


def _without(text: str, runs: list[Glosses]) -> str:
    for run in runs:
        text = _blanked(text, run.start, run.end)
    return text


def _blanked(text: str, start: int, end: int) -> str:
    return text[:start] + _BLANK * (end - start) + text[end:]
