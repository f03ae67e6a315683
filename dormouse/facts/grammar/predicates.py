"""What is said of a subject: the relation, its value, and whether it holds."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from dormouse.facts.grammar.patterns import Relation, pattern, relations
from dormouse.lang.cues import every

Stance = Literal["holds", "denied", "ended", "past"]

_SPELT_OUT = (
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|has|have)n'?t\b", r"\1 not"),
    (r"^'?(?:m|re)\b", "be"),
    (r"^'?ve\b", "have"),
    (r"^'ll\b", "will"),
    (
        r"^'s (?=(?:{adverb} )*(?:got|been|moved|started|joined|quit|left|stopped|taken|given)\b)",
        "have ",
    ),
    (r"^'s\b", "be"),
)
_PLAIN_VERB = {
    **dict.fromkeys(["am", "is", "are"], "be"),
    "were": "was",
    "has": "have",
    "does": "do",
    "goes": "go",
    "teaches": "teach",
    "coaches": "coach",
    "studies": "study",
    "flies": "fly",
    "finishes": "finish",
}
_PERFECT = (
    (r"^have got (?=an? |{number} |(?:\w+ ){0,2}{condition})", "have "),
    (r"^have been (?=diagnosed|promoted|prescribed|laid|fired|made|hired|let)", "was "),
    (r"^have been (?!to )", "be "),
    (r"^have lived", "live"),
    (r"^have worked(?=.* (?:for {number}|since))", "work"),
    (r"^have had(?=.* (?:for|since) )", "have"),
    (
        r"^have (?=(?:\w+ed|got|gone|taken|given|left|quit|sold|bought"
        r"|become|chosen|come|broken|split|outgrown)\b)",
        "",
    ),
)
_DENIALS: tuple[tuple[str, str, Stance], ...] = (
    (r"^(be )?no longer ", r"\1", "ended"),
    (
        r"^(?:do not|(be )not|(can )not) (.*?) (?:any ?more|any longer|these days)\b",
        r"\1\2\3",
        "ended",
    ),
    (r"^used to ", "", "past"),
    (
        r"^(?:do not|(be )not|(can )not(?= (?:eat|have|drink))|never(?= (?:eat|drink|smoke)\b)) ",
        r"\1\2",
        "denied",
    ),
)


@dataclass(frozen=True)
class Predicate:
    relation: Relation
    value: str
    rest: str  # the value and whatever follows it
    stance: Stance = "holds"


def read_predicate(text: str) -> Predicate | None:
    """Read what follows an English subject, such as "doesn't work at Acme any more"."""
    plain = plain_form(text)
    if found := _first_match(plain, "holds"):
        return found
    for denial, affirmed, stance in _DENIALS:
        if pattern(denial).search(plain):
            positive = _plain_verb(re.sub(" +", " ", pattern(denial).sub(affirmed, plain)))
            return _first_match(positive, stance)
    return None


def parse_non_english(text: str) -> Predicate | None:
    """Read a whole first-person clause by the `says` of any language's facts.toml."""
    for cues in every():
        stance: Stance = "holds"
        if cues.found("negation", text):
            stance = "ended" if cues.found("ending", text) else "denied"
        plain = " ".join(cues.pattern("now negation").sub("", text).split())
        for name, shapes in cues.data["says"].items():
            relation = relations()[name]
            for shape in shapes:
                found = _predicate(relation, _whole_words(shape).match(plain), stance)
                if found and found.value and not cues.pattern("vague").match(found.value):
                    # Where one works on Fridays is not one's employer.
                    doubts = "unsure frames" + (" passing" if relation.single else "")
                    return None if cues.found(doubts, text) else found
    return None


def plain_form(text: str) -> str:
    """Contractions spelt out, adverbs dropped and the verb uninflected."""
    for contraction, full in _SPELT_OUT:
        text = pattern(contraction).sub(full, text.strip())
    helper = r"(?:(?:am|is|are|was|be|have|has|do|does|not|been|can)\b ?)"
    for _ in range(3):
        text = pattern(rf"^({helper}*){{adverb}} ").sub(r"\1", text)
    text = _plain_verb(text)
    for perfect, simple in _PERFECT:
        text = pattern(perfect).sub(simple, text)
    return pattern(r"^do (?=(?:have|like|love|eat|live|work|speak)\b)").sub("", text)


def _plain_verb(text: str) -> str:
    verb, _, rest = text.partition(" ")
    verb = verb.lower()
    if verb in ("only", "never", "always", "usually", "normally", "typically") and rest:
        return f"{verb} {_plain_verb(rest)}"
    if verb in _PLAIN_VERB:
        verb = _PLAIN_VERB[verb]
    elif verb not in ("was", "sometimes"):
        verb = re.sub(r"(?<=\w\w[^s])s$", "", verb)
    return f"{verb} {rest}".strip()


def _first_match(plain: str, stance: Stance) -> Predicate | None:
    for relation, shape, ends in _shapes():
        if (found := shape.match(plain)) and not (ends and stance != "holds"):
            said = _predicate(relation, found, "ended" if ends else stance)
            if said and (said.value or ends):
                return said
    return None


@cache
def _shapes() -> list[tuple[Relation, re.Pattern[str], bool]]:
    """Every English pattern in the order of trial, with whether it ends its relation."""
    return [
        (relation, _whole_words(shape), shape in relation.ends)
        for relation in relations().values()
        for shape in relation.ends + relation.says
    ]


def _whole_words(shape: str) -> re.Pattern[str]:
    """A match may not stop inside a word of a script that has spaces."""
    return pattern(rf"(?:{shape})(?:(?<![a-z\u0430-\u044f])|(?![a-z\u0430-\u044f]))")


def _predicate(relation: Relation, found: re.Match[str] | None, stance: Stance) -> Predicate | None:
    if not found:
        return None
    after = found.string[found.end() :].strip()
    value = found.groupdict().get("value")
    rest = after if value is None else f"{value} {after}"
    value = after if value is None else value
    if relation.never and pattern(rf"(?:{relation.never})(?:(?<!\w)|(?!\w))").match(value):
        return None
    return Predicate(relation, value, rest, stance)
