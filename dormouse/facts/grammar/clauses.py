"""Which words of a message the owner asserts in their own voice.

Questions, hypotheses, jokes, drafts, quotations and pasted output are left out here, so that
neither proposer can take them for facts. The patterns are in data/shapes.toml.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

import regex

from dormouse.facts.grammar.patterns import is_a, mentions, pattern, table
from dormouse.lang.cues import Cues, cues_for, every
from dormouse.lang.language import language_of
from dormouse.lang.sentences import sentences
from dormouse.memory import Message

_LONGEST_READ = 20_000  # characters of one message
_LONGEST_SENTENCE = 1000
_LONGEST_ANNOUNCEMENT = 200
_LONGEST_TITLE = 5  # words: a quoted title is part of a statement, a quoted sentence is not

_OFTEN_MISTYPED = ("husband", "daughter", "brother", "girlfriend", "boyfriend", "colleague")
_FENCED = re.compile(r"```.*?(?:```|\Z)|\"\"\".*?(?:\"\"\"|\Z)", re.DOTALL)
_QUOTED = re.compile(
    r"\"[^\"]*\"|“[^”]*”|„[^“”]*[“”]|«[^»]*»|「[^」]*」|(?<!\w)['‘](?:[^'’]|['’]\w)*['’](?!\w)"
)
_MACHINE_LINE = re.compile(
    r"^\s*(?:[>$#|{}<\[]|//|at \S+\(|File \"|Traceback|\d{4}-\d\d-\d\d[T ]\d\d:|\d\d:\d\d:\d\d)"
    r"|\b(?:ERR!?|ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|FAILED)\b|\w(?:Error|Exception)\b|[;{}]$"
    r"|^\s*(?:error|warning|fatal):| ==? |=>"
)
_QUESTION = re.compile(r"[?？؟][^\w?？]*$|^¿")
# Where there are no spaces between words, a space ends a clause.
_PAUSE = r"[,:](?!\d)|[;，；：]|\s[-–]\s|(?=¿)|(?<=[\p{Han}])\s+(?=\p{Han})"
_LAUGHTER = re.compile(r"[🙄🙃😂🤣🤡]|\)\)")
_TAG = regex.compile(r"¿?(?:[\p{L}--\p{Han}]+|\p{Han}{1,3})[?？]+", regex.V1)  # "..., right?"


Mood = Literal["plain", "hedged", "dependent", "asked", "supposed"]
"""`dependent` follows a hedge or a question in its sentence, and may be part of it."""


@dataclass(frozen=True)
class Clause:
    quote: str
    """In the message's own characters."""
    text: str
    """Without the chatter around it."""
    sentence: str
    mood: Mood = "plain"
    cues: Cues | None = None
    """Those of its language, unless that is English."""

    @property
    def is_own_plan(self) -> bool:
        """In "I'll leave and never speak again", the second verb is no instruction."""
        before = self.sentence.partition(self.quote)[0]
        return bool(pattern(r"\b(?:i'?m|i'?ll|i will|gonna)\b.* and $").search(before))


def split(message: str, cues: Cues | None = None) -> list[Clause]:
    """The clauses that the owner wrote in their own voice, each with its mood."""
    own = own_sentences(message)
    if (
        len(own) > 1
        and pattern(r"(?:i|we) \w+!+$").match(own[0])
        and pattern(r"(?:in|to) |\w+ now\b").match(own[1])
    ):
        own[:2] = [" ".join(own[:2])]  # "we moved!! in york now"
    found: list[Clause] = []
    for sentence in own:
        its_cues = cues or cues_for(sentence if language_of(sentence) else message)
        found += _by_cues(sentence, its_cues) if its_cues else _with_moods(sentence)
    return found


def question_in(earlier: Sequence[Message]) -> str:
    """The question that the assistant has just asked, if it has."""
    last = earlier[-1].text[-_LONGEST_SENTENCE:] if earlier and earlier[-1].by_assistant else ""
    return next((one for one in reversed(sentences(last)[-2:]) if _QUESTION.search(one)), "")


def own_sentences(message: str) -> list[str]:
    """The sentences in the owner's own voice, up to where a draft or a paste begins."""
    lines = [line.strip() for line in _FENCED.sub("\n", message[:_LONGEST_READ]).splitlines()]
    lines = [line for line in lines if line]
    whole = _straight("\n".join(lines))
    if pattern("(?m:{letter})").search(whole) or mentions("{retracts}", whole):
        return []
    typed = [line for line in lines if not _MACHINE_LINE.search(line)]
    if len(typed) * 2 < len(lines):
        # Prose in the midst of output is output; only a line of its own at either end is not.
        typed = [line for line in (lines[0], lines[-1]) if line in typed]
    own = []
    for sentence in (part for line in typed for part in sentences(line)):
        if len(sentence) > _LONGEST_SENTENCE or pattern("{whole_request}").match(sentence):
            continue
        if _hands_over(sentence):
            break
        if not _quotes_somebody(sentence):
            own.append(sentence)
    return own


def announces_a_paste(message: str) -> bool:
    """Whether a message ends by promising text that the next one will bring."""
    text = _straight(message.strip())
    brief = len(text) <= _LONGEST_ANNOUNCEMENT and "\n" not in text
    return brief and bool(pattern("{promise}").search(text))


def starts_a_game(message: str) -> bool:
    return bool(pattern("{game}").match(_straight(message[:_LONGEST_ANNOUNCEMENT])))


def takes_back(message: str, *, is_answer: bool = False) -> bool:
    """Whether a message says that the one before it was not meant."""
    brief = len(message) <= _LONGEST_ANNOUNCEMENT
    denial = is_answer and mentions("not really|i wish", message[:_LONGEST_ANNOUNCEMENT])
    if brief and any(cues.found("retracts", message) for cues in every()):
        return True
    return brief and not denial and bool(pattern("{retraction}").fullmatch(_straight(message)))


def trim(text: str) -> str:
    """Without the "btw" before it and the "lol" after it."""
    text = pattern("{chatter_before}").sub("", " ".join(_straight(text).split()))
    text = pattern(r"\b(s?he|{parent}(?=s (?:on|got|an?|in|been|\w+ic)\b))s\b").sub(r"\1's", text)
    text = pattern(r"^me (?={kin}\b|{peer}\b)|^(?={kin} (?:is|are) )").sub("my ", text)
    text = pattern(r"^were (?=(?:off|away|\w+ing) )").sub("we're ", with_roles_mended(text))
    # One piece at a time: a repeated group would take exponential time to fail.
    while trailing := pattern("{chatter_after}").search(text, max(0, len(text) - 30)):
        text = text[: trailing.start()]
    return text


def with_roles_mended(text: str) -> str:
    """ "My husbnad" as "my husband"."""
    return re.sub(r"(?<=\b[Mm]y )[a-z]{4,12}\b", _mended_role, text)


def _hands_over(sentence: str) -> bool:
    """Whether what follows this sentence is a draft, a game or somebody else's text."""
    text = " ".join(_straight(sentence).split())
    if ":" in text.replace("：", ":") and (cues := cues_for(text)):
        return bool(cues.found("frames", re.split("[:：]", text)[0]))
    return any(pattern(shape).search(text) for shape in table("shapes")["handing_over"]["shapes"])


def _quotes_somebody(sentence: str) -> bool:
    unclosed = sentence.count('"') % 2 or sentence.count("“") != sentence.count("”")
    return bool(unclosed) or any(
        len(quoted.split()) > _LONGEST_TITLE
        or mentions("i|im|ive|my|we", quoted)
        or ((cues := cues_for(quoted)) and cues.found("first_person own", quoted))
        or quoted == sentence
        for quoted in _QUOTED.findall(sentence)
    )


def _by_cues(sentence: str, cues: Cues) -> Iterator[Clause]:
    """The clauses of a sentence that is not in English."""
    pieces = regex.split(_PAUSE, cues.pattern("asides").sub(";", sentence))
    parts = map(cues.pattern("joins").split, pieces)
    quotes = [quote.strip() for part in parts for quote in part if re.search(r"\w", quote)]
    framed = False
    for quote, following in zip(quotes, [*quotes[1:], ""], strict=False):
        framed = framed or bool(cues.found("frames", quote))
        mood: Mood = "plain"
        if framed or cues.found("unsure", quote) or cues.pattern("frames").match(following):
            mood = "supposed"
        elif _QUESTION.search(quote) or cues.found("asks", quote) or _TAG.fullmatch(following):
            mood = "asked"
        elif cues.found("joke retracts", sentence) or _LAUGHTER.search(sentence):
            mood = "hedged"
        text = quote
        while chatter := cues.pattern("chatter").match(text):
            text = text[chatter.end() :].lstrip()
        yield Clause(quote, text.rstrip(".!。！ "), sentence, mood, cues)


def _clauses(sentence: str) -> list[Clause]:
    straight = _straight(sentence)
    cuts = list(pattern("{clause_end}").finditer(straight))
    if pattern(r"{chatter_before}{companion} and i\b").match(straight):
        cuts = [cut for cut in cuts if cut.start() != straight.lower().find(" and i")]
    joint = {one.end() for one in pattern("{joint_subject}").finditer(straight)}
    cuts = [cut for cut in cuts if cut.start() not in joint]
    more: Iterable[re.Match[str]] = ()
    if "," in straight and pattern("{chatter_before}(?:{question}|remind me)").match(straight):
        # What follows a request is often its reason: "any films, my son hates horror".
        more = pattern(r", | (?=my {role} {a_verb})").finditer(straight, straight.find(","))
    elif _QUESTION.search(straight):
        # So is what comes before a question: "im on statins, is grapefruit ok?"
        more = pattern(r", (?=[^, ]+ [^,]*$)").finditer(straight)
    cuts += _apart(more, cuts)
    if pattern("{chatter_before}(?:i|my|we)(?:'?m|'?ve)? ").match(straight):
        cuts += _apart(pattern("{by_asking}").finditer(straight), cuts)
    elif pattern("{chatter_before}{question}").match(straight):
        cuts += _apart(pattern("{by_exclusion}").finditer(straight), cuts)
    cuts.sort(key=re.Match.start)
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None]
    quotes = (sentence[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return [Clause(quote, trim(quote), sentence) for quote in quotes]


def _apart(more: Iterable[re.Match[str]], cuts: Sequence[re.Match[str]]) -> list[re.Match[str]]:
    """Those of `more` that are not beside a cut that is already made."""
    return [one for one in more if all(abs(one.start() - cut.start()) > 5 for cut in cuts)]


def _with_moods(sentence: str) -> Iterator[Clause]:
    clauses = _clauses(sentence)
    asks = [_asks(clause, first=clause is clauses[0]) for clause in clauses]
    if _QUESTION.search(sentence) and not any(asks) and not mentions("turns out", sentence):
        # With no question word, the mark belongs to what follows the last comma.
        after = sentence.rpartition(", ")[2]
        asks = [one.quote in after or " " not in after for one in clauses[:-1]] + [True]
    rest: Mood = "plain"
    followers = [*(one.text for one in clauses[1:]), ""]
    for clause, is_asked, following in zip(clauses, asks, followers, strict=True):
        mood, quote = rest, _straight(_QUOTED.sub("Title", clause.quote))
        condition = pattern("{trailing_condition}").match(clause.text)
        if is_asked:
            # After "and" the question goes on. After "tho im" it is over.
            mood, rest = "asked", rest if pattern("{a_subject}").match(following) else "dependent"
            rest = "asked" if f" and {following[:2]}".lower() in sentence.lower() else rest
        elif mentions("{supposes}", quote) and not condition:
            mood = rest = "supposed"
        elif rest in ("plain", "dependent") and (
            mentions("{supposes}|{hedges}", quote) or pattern("{afterthought}").match(following)
        ):
            mood, rest = "hedged", "dependent"
        if clause.text or len(clauses) == 1:
            yield replace(clause, mood=mood)


def _asks(clause: Clause, *, first: bool) -> bool:
    relative = not first and pattern(r"which (?:i|is|was|we)\b").match(clause.text)
    opens = pattern("{question}").match(clause.text) and not relative
    return bool(opens or pattern("{question_tag}").search(_straight(clause.quote)))


def _mended_role(word: re.Match[str]) -> str:
    typed = word[0]
    if is_a("role", typed):
        return typed
    swapped = (typed[:n] + typed[n + 1] + typed[n] + typed[n + 2 :] for n in range(len(typed) - 1))
    alike = [role for role in _OFTEN_MISTYPED if role[0] == typed[0]]
    close = [one for one in swapped if is_a("kin", one) or is_a("peer", one)]
    close = close or get_close_matches(typed, alike, 1, 0.85)
    return close[0] if close and not typed.startswith(close[0]) else typed


def _straight(text: str) -> str:
    """With typewriter apostrophes. The length, and so every offset, stays the same."""
    return text.replace("’", "'")
