"""A message as a query: its terms, its dates, and cues from its wording."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from enum import Flag, auto

from dormouse.lang import folders
from dormouse.lang.dates import Period, periods_in, without_dates
from dormouse.lang.language import asked_terms, language_of
from dormouse.lang.words import fold, spelling, terms

LONGEST = 2000  # characters of a message that are searched for: its start and its end

_PLEASANTRY = re.compile(
    r"(?:(?:hi+|hello+|hey+|heya|hiya|yo|howdy|greetings"
    r"|good (?:morning|afternoon|evening|night|day)"
    r"|morning|evening|night|goodnight|gm|bye|goodbye|see you|cheers|thanks?(?: you)?|thx|ty"
    r"|how are you(?: doing)?|ok(?:ay)?|k+|yes|yeah|yep|yup|no|nope|nah|sure|right|correct|cool"
    r"|great|nice|fine|good|perfect|done|got it|agreed|alright|exactly|confirm(?:ed)?|lol|(?:ha)+"
    r"|bonjour|salut|merci|oui|non|ciao|こんにちは|ありがとう|はい"
    rf"|{folders.either('recall', 'pleasantry')})"
    r"(?: (?:there|dormouse|again|a lot|so much|very much|please))?(?: |$)){0,4}"
)


class Cue(Flag):
    PERSONAL = auto()
    """It is about the owner's life, not the world at large."""
    VAGUE = auto()
    """It asks for whatever was going on."""
    WHEN = auto()
    HOW_MANY = auto()
    ASSISTANT = auto()
    """It asks what the assistant said."""
    PAST = auto()
    """It asks what used to be true."""
    TASKS = auto()
    """It asks what there is to do."""
    GENERAL_KNOWLEDGE = auto()
    """It is worded like a request for general knowledge."""


_CUES = {
    Cue.PERSONAL: re.compile(
        r"\b(my|mine|myself|our|ours|we|us|remind me|remember|about me|for me|let'?s)\b"
        r"|\b(recommend\w*|suggest\w*|any (\w+ )?(ideas|tips|advice)|tonight|tomorrow|weekend)\b"
        r"|^\W*(please )?(book|order|plan|schedule|buy|draft|email|call|text|ask|find me)\b"
        r"|(?<!how do )(?<!how can )(?<!how would )(?<!how should )\b(i|im|ive)\b"
        r"(?!\.e| wonder| want to know)"
        rf"|\b(je|mon|mes|nous)\b|[私僕]|{folders.either('recall', 'first_person')}"
    ),
    Cue.WHEN: re.compile(
        r"\b(when|how long|(which|what) (year|month|day|date)|first"
        r"|how many (days|weeks|months|years))\b"
    ),
    Cue.HOW_MANY: re.compile(r"\bhow (many|much|long|old|often)\b"),
    Cue.ASSISTANT: re.compile(
        r"\byou('ve| have| had)? (\w{2,}[^e\W]ed|said|told|gave|wrote|made|were|came|sent|drew)\b"
        r"|\b(did|have|had) you\b|\bwe (talked|discussed|spoke)"
        r"|\b(our|previous|last|earlier) (conversation|chat|discussion)"
        r"|\byour (\w+ )?(advice|answer|suggestion|recommendation|plan|list|idea|draft)s?\b"
    ),
    Cue.GENERAL_KNOWLEDGE: re.compile(
        r"^\W*(please |(can|could) you )?(explain|define|describe|convert|translate|calculate|solve"
        r"|write|spell|summari[sz]e|give me|tell me an?|is an?|why (is|are|do|does)|what causes"
        r"|how (to|do|does|can|should|far|many(?!.* (did|has)\b))|what does .* mean"
        r"|who (wrote|painted|invented|discovered|composed|was the)"
        r"|what('s| is| are) (an? |the \w+est |the [\w -]+ (of|for) ))|\bdifference between\b"
    ),
    Cue.TASKS: re.compile(
        r"\b(my plate|to-?dos?|(my|open) tasks|do i (still )?(have|need) to do)\b"
    ),
    Cue.PAST: re.compile(
        r"\b(used? to|before|previous(ly)?|former(ly)?|old|back then|earlier|originally|history)\b"
    ),
}
_OF_NO_TOPIC = frozenset(
    terms(
        "talk discuss chat speak say tell leave left catch remind recap summarise summarize happen "
        "going lately recently new last earlier know remember thing stuff ok okay "
        "miss anything everything something plate pick continue let conversation back right now "
        "up new update news status please hey hi today yesterday week month next"
    )
)
_WHAT_IS_UP = re.compile(r"\W*(recap|what happened|what('s| is) (new|going on|happening|next))\b")
_IDIOMS = re.compile(r"\b(working on|work on|last time|g[eo]t to|my life|busy with)\b")
# Someone who goes by one name is more likely a friend than a figure from history.
_ABOUT_SOMEONE = re.compile(
    r"\b[A-Z][a-z]+['’]s\b(?<!What.s)(?<!Who.s)(?<!Where.s)(?<!How.s)(?<!It.s)"
    r"|\b(did|does|has|had|was|would) [A-Z][a-z]+ [a-z]"
)
_EITHER_WAY = re.compile(r"\b([0-9]{1,2})[./-]([0-9]{1,2})[./-]([0-9]{4})\b")
_POINTS_BACK = re.compile(
    r"^\W*(ok\W+|okay\W+)?(and|also|but|what about|how about)\b"
    r"|\b(he|she|him|her|his|hers|they|them|their|it|its|that one|those|there)\b|\b(that|this)\W*$"
)


@dataclass(frozen=True)
class Question:
    """A message parsed for search. It need not be worded as a question."""

    text: str
    today: date
    terms: dict[str, float]
    """Each with its weight: 1 for the message's own, less for those carried over."""
    cues: Cue
    periods: tuple[Period, ...] = ()
    entities: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    """The named speakers' names, as the message has them."""
    speakers: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    """The paths of the notes of the people meant, by name or by relation."""
    projects: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    """What other passages may call the people meant: their names, and words such as "husband"."""
    people_terms: frozenset[str] = frozenset()
    """The terms that only say who is meant."""
    for_agent: bool = False
    """An agent gets what matches, and not whatever might be good to know about the owner."""


def needs_no_recall(text: str, command_words: Collection[str]) -> bool:
    """A greeting, a confirmation or a command word, and nothing else."""
    if len(text) > 100:
        return False
    plain = " ".join(re.findall(r"[^\W_]+", fold(text)))
    return plain in map(fold, command_words) or bool(_PLEASANTRY.fullmatch(plain))


def shortened(text: str) -> str:
    if len(text) <= LONGEST:
        return text
    return f"{text[: LONGEST // 2]}\n{text[-LONGEST // 2 :]}"


def continues(text: str) -> bool:
    """Whether the message is a follow-up to the turns before it: "and her birthday?"."""
    points_back = _POINTS_BACK.search(text.lower()) or _has_cue(text, "follow_up")
    return not terms(text) or (is_short(text) and bool(points_back))


def is_short(text: str) -> bool:
    return len(asked_terms(text)) <= 5


def subject(earlier: Sequence[str]) -> str:
    """The owner's last messages, back to one that had a subject of its own."""
    kept: list[str] = []
    for text in reversed(earlier[-4:]):
        kept.insert(0, text[-200:])
        if not continues(text) and len(terms(text)) > 2:
            break
    return " ".join(kept)


def cues_in(text: str) -> Cue:
    folded, found = fold(text).replace("’", "'"), Cue(0)
    for cue, pattern in _CUES.items():
        if pattern.search(folded) or _has_cue(text, str(cue.name).lower()):
            found |= cue
    if Cue.GENERAL_KNOWLEDGE not in found and _ABOUT_SOMEONE.search(text):
        found |= Cue.PERSONAL
    about_us = found & (Cue.PERSONAL | Cue.ASSISTANT) or "me" in (w.term for w in spelling(text))
    if (about_us or _WHAT_IS_UP.match(folded)) and _OF_NO_TOPIC.issuperset(
        terms(_IDIOMS.sub("", without_dates(folded)))
    ):
        found |= Cue.VAGUE | Cue.PERSONAL
    return found | Cue.VAGUE | Cue.PERSONAL if _names_only_days(text) else found


def _names_only_days(text: str) -> bool:
    """As "was war letzten Freitag" does."""
    no_topic = _has_cue(text, "no_topic")
    if not no_topic or not periods_in(text, date(2000, 1, 1)):
        return False
    return {*asked_terms(text)}.isdisjoint(terms(no_topic.re.sub(" ", fold(without_dates(text)))))


def _has_cue(text: str, name: str) -> re.Match[str] | None:
    """By the folder of the text's language, or by any if that cannot be told."""
    tables = (folders.table(c, "recall") for c in folders.codes() if language_of(text) in (c, ""))
    patterns = filter(None, (table.get("cues", {}).get(name) for table in tables))
    return next(filter(None, (re.search(pattern, fold(text)) for pattern in patterns)), None)


def periods_of(text: str, now: datetime) -> tuple[Period, ...]:
    """10.01.2024 is read both ways: for a search, the wrong one only finds nothing."""
    found = [*periods_in(text, now)]
    for one, other, year in _EITHER_WAY.findall(text):
        for day, month in ((one, other), (other, one)):
            with suppress(ValueError):
                found.append(Period.day(date(int(year), int(month), int(day))))
    return tuple(dict.fromkeys(found))[:4]
