"""Plans that the owner mentions in passing, found without a model.

The chat model has tools for events. This is the backup for a turn in which it used none, so it
takes only what is plain: the dream reads the message again.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from dormouse.assistant.agenda import events
from dormouse.assistant.agenda.events import Event
from dormouse.dates import MOVED, Occasion, absolute, days_in, hours_in, occasion, periods_in
from dormouse.facts.grammar.clauses import own_sentences
from dormouse.memory import Change, Evidence, Message
from dormouse.text.negation import has_negation
from dormouse.text.words import terms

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


@dataclass(frozen=True)
class NewPlan:
    """The owner's own words for an event, still to be put to the fact checker."""

    quote: str


def noticed(
    message: Message, upcoming: Sequence[Event], previous: str = ""
) -> Iterator[NewPlan | Change]:
    """The events that a message announces, and the changes for those that it moves or cancels.

    `previous` is the owner's message before it, which names the "it" of "it's cancelled".
    """
    if message.origin != "owner" or len(message.text) > _LONGEST_MESSAGE:
        return
    changeable = [event for event in upcoming if not event.when.yearly and not event.note.pinned]
    for sentence in own_sentences(message.text):
        clauses = _stated_clauses(sentence)
        if change := _change(clauses, sentence, previous, message, changeable):
            yield change
        elif not _CANCELLED.search(sentence):
            for quote in _dated_parts(clauses, sentence, message):
                yield from _announced(quote, message, upcoming)
        previous = sentence


def _stated_clauses(sentence: str) -> list[str]:
    """The clauses that are no question, request or guess."""
    parts = [] if _SUPPOSES.search(sentence) else _CLAUSE_END.split(sentence)
    clauses = (_FILLER.sub("", part.strip()) for part in parts)
    return [c for c in clauses if c and not _ASKS.search(c) and not _UNSURE.search(c)]


def _span(sentence: str, clauses: Sequence[str]) -> str:
    start = sentence.index(clauses[0])
    return sentence[start : sentence.index(clauses[-1], start) + len(clauses[-1])]


def _change(
    clauses: list[str], sentence: str, previous: str, message: Message, upcoming: Sequence[Event]
) -> Change | None:
    for count, clause in enumerate(clauses, 1):
        moves = _NEW_TIME.search(absolute(clause, message.time).lower())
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
        if len(found) != 1:
            continue
        evidence = Evidence.of(message, _span(sentence, clauses))
        if not moves and not rebooked:
            return events.cancel(found[0], evidence)
        told = clauses[count:] if rebooked and not moves else clauses[count - 1 : count + 1]
        if when := _new_time(", ".join(told), message, found[0]):
            return events.move(found[0], when, evidence)
    return None


def _new_time(words: str, message: Message, event: Event) -> Occasion | None:
    """A new day drops the old hour, which would be a guess, unless it is "the same time"."""
    text = absolute(words, message.time)
    # The event's own words tell whether "at 8" is morning or evening.
    start, end = hours_in(f"{text} ({event.title})")
    when = occasion(text, message.day)
    if when is None:
        when = None if periods_in(words, message.time) or start is None else event.when
    if when is None:
        return None
    if "same time" in text.lower():
        start, end = event.when.start, event.when.end
    when = replace(when, start=start, end=end, only=())
    return None if when == event.when else when


def _dated_parts(clauses: list[str], sentence: str, message: Message) -> Iterator[str]:
    """Each clause with a day, joined to a neighbour that holds its subject, hour or return."""
    dated = [bool(occasion(absolute(clause, message.time), message.day)) for clause in clauses]
    sizes = [len(events.subject_of(clause) - _SMALL_TALK) for clause in clauses]
    joined = 0
    for at in range(len(clauses)):
        if not dated[at] or at < joined:
            continue
        after_its_subject = at > joined and sizes[at] < 2 and sizes[at - 1] > 0
        more = at + 1 < len(clauses) and not sizes[at + 1]
        joined = at + 1 + bool(more and (dated[at + 1] or hours_in(clauses[at + 1])[0]))
        yield _span(sentence, clauses[at - after_its_subject : joined])


def _announced(
    quote: str, message: Message, upcoming: Sequence[Event]
) -> Iterator[NewPlan | Change]:
    when = occasion(absolute(quote, message.time), message.day)
    subject = events.subject_of(quote) - _SMALL_TALK
    if when is None or not subject or has_negation(quote) or when.is_past(message.time):
        return
    in_a_while = " at about " in absolute(quote, message.time)
    if in_a_while or (when.last == message.day and not when.start and not when.yearly):
        return  # Most of what is said about today is no plan.
    same = [e for e in upcoming if e.when.within(when.first, when.first) and e.subject & subject]
    if not events.matching(same, quote) and not any(e.subject <= subject for e in same):
        yield NewPlan(quote)
    elif when.start and not same[0].when.start and not same[0].note.pinned:
        yield events.move(same[0], when, Evidence.of(message, quote))
