"""Plans that the owner mentions in passing, found without a model.

The chat model has tools for events. This is the backup for a turn in which it used none, so it
takes only what is plain: the dream reads the message again.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import takewhile

from dormouse.agenda import events, foreign_changes, reminders
from dormouse.agenda.events import Event, EventChange
from dormouse.errors import NotFoundError, RefusedError
from dormouse.facts.grammar.clauses import own_sentences
from dormouse.home import Home
from dormouse.lang.dates import (
    MOVED,
    Occasion,
    TimingError,
    absolute,
    days_in,
    hours_in,
    in_own_zone,
    occasion,
    periods_in,
    plans_in,
    read_event,
    repeat_in,
    without_dates,
)
from dormouse.lang.dates.glossary import glossary, glossed, in_any_language
from dormouse.lang.dates.reminders.foreign import unknown_language
from dormouse.lang.dates.words import WEEKDAY, WEEKDAYS
from dormouse.lang.negation import has_negation
from dormouse.lang.translation import _
from dormouse.lang.words import terms
from dormouse.memory import Change, Evidence, Message
from dormouse.notes import facts

_LONGEST_MESSAGE = 600
_CLAUSE_END = re.compile(
    r"[,;](?!\d)\s*|\s[-\u2013—]\s|\s(?=(?:but|so|and i|and we|also|anyway)\b)", re.I
)
_FILLER = re.compile(
    r"^(?:(?:oh|and|so|but|also|btw|fyi|ugh|ok|yep|yeah|yay|anyway|just)\b\W*)+"
    r"|(?: (?:btw|fyi|lol|tho|though|haha|ugh|yay))*[.! ]*$",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"""\?|^\W*(?:(?:hey|pls|please)\W+)*
    (?:wh(?:at|en|ere|o|y|ich)'?s?|how'?s?|is|are|am|do|does|did|can|will\ (?:i|you|it)
      |have\ (?:i|we)|any|anything|add|put|set|tell|give|write|draft|find|suggest|cancel|forget
      |delete|remove|send|translate
      |(?:book|plan|show|check|list|text|email|move|make|help|look)\ (?:me|my|an?|the|it|at|for)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_SUPPOSES = re.compile(r"(?:^|, )\W*(?:what )?if\b|\b(?:jk|kidding)\b", re.IGNORECASE)
_UNSURE = re.compile(
    r"\b(?:if|might|maybe|perhaps|possibly|prob(?:ably|s)|could|would|should|wish|hope\w*|imagine"
    r"|pretend|think(?:ing)?|wonder\w*|tempted|not sure|unless|either|or|jk|kidding|swear|bet"
    r"|remind\w*|supposed to|meant to)\b",
    re.IGNORECASE,
)
_NEW_TIME = re.compile(
    rf"{MOVED.pattern}.{{0,60}}\b(?:to|till?|until|for) (?:the \w+ of |around )?(?:\d|half|noon)"
    r"|\bnow (?:on |at |from )?\d|\d\S* (?:now|instead)\b"
)
_CANCELLED = re.compile(
    r"\b(?:cancell?ed|called off|not happening|fell through|scrapped|(?:is|are|s) off$)", re.I
)
_NONE = re.compile(
    r"(?:(?:there'?s|there is) )?(?:no|skip(?:ping)?) (?P<more>more )?(?P<what>.+)", re.I
)
_INSTEAD = re.compile(rf"{MOVED.pattern}|\b(?:now|instead)\b", re.IGNORECASE)
_BARE_WEEKDAY = re.compile(rf"(?<!last )(?<!next )\b(?:{WEEKDAY})\b", re.IGNORECASE)
# With only these words beside it, "tomorrow" is chat and not a plan.
_SMALL_TALK = frozenset(
    terms(
        "ill do try start sort deal finish think talk speak chat catch night bye good bad big long "
        "busy day week weekend morning early late tired sleep bed suck rough fun better worse "
        "great awful weather rain hot cold sunny lol haha thanks cheers ready wait excited nervous "
        "dreading looking forward let know tell go back work get need want really finally nearly "
        "already feel another new fresh luck happy nice lovely free nothing plans properly home "
        "return"
    )
)


def noticed(
    message: Message, upcoming: Sequence[Event], previous: str = ""
) -> Iterator[EventChange]:
    """The changes for the events that a message announces, moves or cancels.

    `previous` is the owner's message before it, which names the "it" of "it's cancelled".
    """
    if not message.by_owner or len(message.text) > _LONGEST_MESSAGE:
        return
    changeable = [event for event in upcoming if not event.when.yearly and not event.note.pinned]
    text = message.text
    for run in glossed(text)[1]:  # The full stop after a day's number ends no sentence.
        text = text[: run.start] + text[run.start : run.end].replace(". ", ".\0") + text[run.end :]
    for sentence in (each.replace("\0", " ") for each in own_sentences(text)):
        clauses = _stated_clauses(sentence)
        if series := list(_repeating(sentence, message, changeable)):
            yield from filter(None, series)
        elif change := _skipped(clauses, message, changeable) or _change(
            clauses, sentence, previous, message, changeable
        ):
            yield change
        elif not _CANCELLED.search(sentence):
            for quote in _dated_parts(clauses, sentence, message):
                yield from _announced(quote, message, upcoming)
        previous = sentence


def tell(home: Home, text: str) -> tuple[Change, ...]:
    """Add, move, skip or cancel the events that the owner's command names."""
    message = facts.dictation(home, text)
    upcoming, read, why = events.upcoming(home), None, ""
    try:
        read = read_event(text, message.time)
    except TimingError as error:
        why = str(error)
    try:
        changed = foreign_changes.read(home, message)
    except TimingError as error:
        raise RefusedError(str(error)) from None
    plan = [changed] if changed else [] if read and read[1].rule else [*noticed(message, upcoming)]
    if read and not plan:
        what, when = read
        same_day = [event for event in upcoming if event.when.within(when.first, when.first)]
        if not events.matching(same_day, what):
            plan = [events.add(what, when, Evidence.of(message))]
    if not plan:
        raise RefusedError(
            why
            or unknown_language(text)
            or _(
                "I found nothing new in that. Try “vet on friday at 3”, “judo every tuesday 4.30”, "
                "“no judo this week” or “vet moved to monday 10am”."
            )
        )
    applied = facts.apply(home, plan, "owner", message)
    reminders.follow_events(home)
    return applied


def _repeating(
    sentence: str, message: Message, upcoming: Sequence[Event]
) -> Iterator[EventChange | None]:
    """What a sentence with a repeating event says. None stands for one that is known already."""
    if sentence.endswith("?") or _SUPPOSES.search(sentence):
        return
    parts = [(part, _series(part, message)) for part in plans_in(sentence, message.day)]
    what = ""
    for part, series in parts if any(series for _part, series in parts) else ():
        if not series:
            for quote in _dated_parts(_stated_clauses(part), part, message):
                yield from _announced(quote, message, upcoming)
            continue
        quote, named, when = series
        what, evidence = named or what, Evidence.of(message, quote)
        same = events.matching([event for event in upcoming if event.when.rule], what)
        times = (when.rule, when.start)
        known = [event for event in same if (event.when.rule, event.when.start) == times]
        if not events.subject_of(what) or (known and when.last in (known[0].when.last, date.max)):
            yield None
        elif known or (len(same) == 1 and _INSTEAD.search(quote)):
            yield events.move((known or same)[0], when, evidence)
        else:
            yield events.add(what, when, evidence)


def _series(part: str, message: Message) -> tuple[str, str, Occasion] | None:
    """The owner's words for a repeating event, its name, and its times."""
    clauses = _stated_clauses(part)
    repeats = [(at, repeat_in(clause, message.day)) for at, clause in enumerate(clauses)]
    first, repeat = next((found for found in repeats if found[1]), (0, None))
    if not repeat:
        return None
    rest = takewhile(lambda clause: _only_times(clause, message), clauses[first + 1 :])
    named_before = first and not events.subject_of(repeat.what)
    quote = _span(part, [clauses[first - 1 if named_before else first], clauses[first], *rest])
    repeat = repeat_in(in_own_zone(quote, message.time), message.day)
    # "Every" makes a plan of a day with no hour, which "I hate mondays" is not.
    is_timed = repeat and (repeat.has_hour or repeat.has_first_day or "every" in quote.lower())
    is_meant = message.conversation == facts.DICTATED or (repeat and is_timed and repeat.is_planned)
    if not (repeat and is_meant) or has_negation(repeat.what) or _CANCELLED.search(quote):
        return None
    return quote, repeat.what, Occasion.series(repeat)


def _only_times(clause: str, message: Message) -> bool:
    repeat = repeat_in(f"mondays {clause}", message.day)
    return bool(repeat and not events.subject_of(repeat.what))


def _skipped(clauses: list[str], message: Message, upcoming: Sequence[Event]) -> EventChange | None:
    """ "No swimming this week". With no days, only the next time is off, unless it is "no more"."""
    for clause in clauses:
        none, rest = _NONE.fullmatch(clause), _CANCELLED.sub("", clause)
        rest = none["what"] if none else re.sub(r"(?i)\b(?:is|are|s) off\b", "", rest)
        if rest == clause or has_negation(rest):
            continue
        named = without_dates(absolute(rest, message.time))
        found = events.matching([event for event in upcoming if event.when.rule], named)
        periods, evidence = periods_in(rest, message.time), Evidence.of(message, clause)
        if len(found) == 1 and none and none["more"] and not periods:
            return events.cancel(found[0], evidence, upcoming)
        first, last = message.day, message.day + events.A_WHILE
        if len(periods) == 1 and re.search(r"(?i)\b(?:until|till?)\b", rest):
            last = periods[0].start - timedelta(1)
        elif periods:
            first, last = max(first, periods[0].start), periods[-1].end
        elif none and not events.subject_of(rest) <= {t for e in found for t in e.subject}:
            continue
        found = [event for event in found if event.when.within(first, last)]
        if len(found) == 1:
            last = last if periods else found[0].when.within(first, last)[0].first
            return events.skip(found[0], first, last, evidence)
    return None


def _stated_clauses(sentence: str) -> list[str]:
    """The clauses that are no question, request or guess."""
    foreign = glossed(sentence)[0]
    is_no_plan = _SUPPOSES.search(sentence) or (
        foreign and foreign.says("no_plan", sentence.lower())
    )
    parts = [] if is_no_plan else _CLAUSE_END.split(sentence)
    clauses = (_FILLER.sub("", part.strip()) for part in parts)
    return [c for c in clauses if c and not _ASKS.search(c) and not _UNSURE.search(c)]


def _span(sentence: str, clauses: Sequence[str]) -> str:
    start = sentence.index(clauses[0])
    return sentence[start : sentence.index(clauses[-1], start) + len(clauses[-1])]


def _change(
    clauses: list[str], sentence: str, previous: str, message: Message, upcoming: Sequence[Event]
) -> EventChange | None:
    for count, clause in enumerate(clauses, 1):
        moves = _NEW_TIME.search(_dated(clause, message).lower())
        cancels = _CANCELLED.search(clause) and not has_negation(_CANCELLED.sub("", clause))
        rebooked = cancels and any(days_in(later, message.time) for later in clauses[count:])
        if not (moves or cancels) or (moves and has_negation(clause)):
            continue
        # The nearest words that name anything say which event it is.
        around = (clause, " ".join(clauses[:count]), previous)
        names = (absolute(_CANCELLED.sub("", words), message.time) for words in around)
        found = events.matching(upcoming, next(filter(events.subject_of, names), ""))
        if len(found) > 1 or (cancels and not moves and days_in(clause, message.time)):
            days = days_in(" ".join(clauses[:count]), message.time)
            found = [event for event in found if event.when.first in days]
        if len(found) != 1 or (found[0].when.rule and not moves):
            continue
        evidence = Evidence.of(message, _span(sentence, clauses))
        if not moves and not rebooked:
            return events.cancel(found[0], evidence)
        told = clauses[count:] if rebooked and not moves else clauses[count - 1 : count + 1]
        if when := _new_time(", ".join(told), message, found[0]):
            with suppress(NotFoundError):  # A series may have no time left to move.
                return events.move(found[0], when, evidence)
    return None


def _new_time(words: str, message: Message, event: Event) -> Occasion | None:
    """A new day drops the old hour, which would be a guess, unless it is "the same time"."""
    text = in_own_zone(_dated(words, message), message.time, across_days=True)
    times = events.coming(event, message.day)
    old = times[0]
    # The event's own words tell whether "at 8" is morning or evening.
    start, end = hours_in(f"{text} ({event.title})")
    when = occasion(text, message.day)
    if when is None:
        periods = periods_in(words, message.time)
        within = [at for at in times if periods and periods[0].start <= at.first <= periods[0].end]
        when = None if start is None else next(iter(within), None) if periods else old
    if when is None:
        return None
    if "same time" in text.lower():
        start, end = event.when.start, event.when.end
    when = replace(when, start=start, end=end, only=())
    return None if when == old else when


def _dated_parts(clauses: list[str], sentence: str, message: Message) -> Iterator[str]:
    """Each clause with a day, joined to a neighbour that holds its subject, hour or return."""
    dated = [bool(occasion(_dated(clause, message), message.day)) for clause in clauses]
    sizes = [len(events.subject_of(clause) - _SMALL_TALK) for clause in clauses]
    joined = 0
    for at in range(len(clauses)):
        if not dated[at] or at < joined:
            continue
        after_its_subject = at > joined and sizes[at] < 2 and sizes[at - 1] > 0
        more = at + 1 < len(clauses) and not sizes[at + 1]
        joined = at + 1 + bool(more and (dated[at + 1] or hours_in(clauses[at + 1])[0]))
        yield _span(sentence, clauses[at - after_its_subject : joined])


def _dated(words: str, message: Message) -> str:
    """With absolute days. In a command, today's weekday is the next one that is still to come."""
    now = message.time
    text = absolute(words, now)
    if message.conversation != facts.DICTATED:
        return text
    named = None if occasion(text, message.day) else _BARE_WEEKDAY.search(words)
    if not named or WEEKDAYS[named[0].lower()] != WEEKDAYS["monday"] + now.weekday():
        return in_own_zone(text, now, across_days=True)
    today, in_a_week = (
        in_own_zone(_BARE_WEEKDAY.sub(str(day), words, 1), now, across_days=True)
        for day in (message.day, message.day + timedelta(7))
    )
    when = occasion(today, message.day)
    is_ahead = when and when.start and (when.first, when.start) > (message.day, now.time())
    return today if is_ahead and not MOVED.search(words) else in_a_week


def _announced(quote: str, message: Message, upcoming: Sequence[Event]) -> Iterator[EventChange]:
    text = _dated(quote, message)
    when = occasion(text, message.day)
    subject = events.subject_of(quote) - _SMALL_TALK
    # In a command, even a word as general as "call" names an event.
    is_named = subject or (message.conversation == facts.DICTATED and without_dates(text))
    if when is None or not is_named or has_negation(quote) or when.is_past(message.time):
        return
    is_moved = in_any_language("moved").search(quote)
    if any(e.fact.text == text or (is_moved and e.subject & subject) for e in upcoming):
        return
    shared = (term for event in upcoming for term in event.subject & subject)
    if glossed(quote)[0] is glossary("") and any(len(term) > 3 for term in shared):
        return  # In a language with no folder, the other words may move or cancel that event.
    in_a_while = " at about " in text
    if in_a_while or (when.last == message.day and not when.start and not when.yearly):
        return  # Most of what is said about today is no plan.
    same = [e for e in upcoming if e.when.within(when.first, when.first) and e.subject & subject]
    if not events.matching(same, quote) and not any(e.subject <= subject for e in same):
        yield events.add_as_said(text, when, Evidence.of(message, quote))
    elif when.start and not (same[0].when.start or same[0].when.rule or same[0].note.pinned):
        yield events.move(same[0], when, Evidence.of(message, quote))
