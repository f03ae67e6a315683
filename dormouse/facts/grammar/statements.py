"""A statement: who, what relation, which value. And the ways a clause can make one."""

import re
from dataclasses import dataclass

from dormouse.facts.grammar.patterns import (
    Relation,
    is_a,
    mentions,
    pattern,
    relations,
    stems,
)
from dormouse.facts.grammar.predicates import Predicate, Stance, plain_form, read_predicate
from dormouse.facts.grammar.subjects import OWNER, Subject
from dormouse.lang.cues import every

_DENIABLE = ("allergy", "diet", "like", "food", "habit", "family", "language")
_LASTING = ("employer", "home", "decision", "event", "condition", "pet", "partner", "age")
_REPLACEABLE = ("decision", "tool", "medicine", "like")
_SAME_THING = {"bday": "birthday", "date of birth": "birthday"}
_LONGEST = 30  # words


@dataclass(frozen=True)
class Statement:
    subject: Subject
    relation: Relation
    text: str
    """Worded to stand alone."""
    value: frozenset[str]
    detail: frozenset[str]
    """The value with its qualifiers."""
    stance: Stance = "holds"
    slot: str = ""
    """Of two statements with one subject and one slot, only one can hold."""
    about: Subject | None = None
    """Whose note it belongs in, if not the subject's."""
    instead_of: frozenset[str] = frozenset()
    quote: str = ""

    @property
    def filed_under(self) -> Subject:
        return self.about or self.subject

    @property
    def announces_change(self) -> bool:
        said = self.quote or self.text
        return mentions("{change}", said) or any(c.found("now changes", said) for c in every())

    @property
    def adds(self) -> bool:
        return mentions("{addition}", self.text) or any(c.found("adds", self.text) for c in every())

    @property
    def stands_alone(self) -> bool:
        """Whether it is free of any "it" or "there" that points outside it."""
        text = pattern("{harmless_that}").sub("", self.text)
        return not mentions("{vague}", text) and len(text.split()) <= _LONGEST


def plain(subject: Subject, relation: str, text: str, value: str, slot: str = "") -> Statement:
    said = stems(value) or frozenset([value.casefold()])
    return Statement(subject, relations()[relation], worded(text), said, said, slot=slot)


def said_of(subject: Subject, rest: str, text: str) -> Statement | None:
    """`rest` follows the subject: "lives in York". `text` is the whole, as it is to be filed."""
    if predicate := read_predicate(rest):
        return predicated(subject, predicate, text) if _lasts(predicate, text) else None
    if subject == OWNER or mentions("{passing}|{ahead}", text):
        return None
    if pattern("{somebodys_tie}").match(plain_form(rest)):
        return plain(subject, "family", text, rest)
    general = pattern("{in_general}").match(rest.strip()) and not pattern("{runs_on}").match(rest)
    return plain(subject, "trait", text, rest) if general else None


def predicated(subject: Subject, predicate: Predicate, text: str) -> Statement:
    relation, value, rest = predicate.relation, predicate.value, predicate.rest
    if relation.name not in ("birthday", "event"):
        value, rest = (pattern(r"\b{when}\b").sub("", part) for part in (value, rest))
    instead_of = given_up(text) if relation.name in _REPLACEABLE else frozenset()
    head = stems(pattern("{qualifier}").split(value)[0]) or stems(value)
    if relation.name in ("decision", "routine", "event"):
        head = stems(value) - instead_of
    slot = relation.name if relation.single else ""
    return Statement(
        subject, relation, worded(text), head, stems(rest), predicate.stance, slot, None, instead_of
    )


def possessed(subject: Subject, rest: str, text: str) -> Statement | None:
    """`rest` follows "my" or "Priya's": "birthday is 9 May", "passport expires in June"."""
    thing = pattern("{thing_is}").fullmatch(rest)
    if thing and (said := attribute(subject, thing["thing"], thing["value"], text)):
        return said
    if off := pattern("{called_off}").match(rest):
        what = stems(off["what"])
        return Statement(subject, relations()["event"], worded(text), what, what, "ended")
    return plain(subject, "event", text, rest) if pattern("{falls_on}").match(rest) else None


def attribute(subject: Subject, thing: str, value: str, text: str) -> Statement | None:
    thing = re.sub(r"^fav\w*", "favourite", thing.lower()).replace("color", "colour")
    thing = _SAME_THING.get(thing, thing)
    if pattern("{a_remark}").match(value):
        return None
    if thing in ("birthday", "age", "car", "phone", "employer"):
        # These are relations of their own, which "I drive a Fiat" and the like state too.
        specific = mentions(r"(?-i:[A-Z])\w*|\d\w*|{month}|{car}|{phone}", value)
        as_predicate = Predicate(relations()[thing], value, value)
        return predicated(subject, as_predicate, text) if specific or thing == "employer" else None
    their_kin = (
        subject != OWNER
        and is_a("role", thing)
        and bool(pattern("(?:called )?(?-i:[A-Z])").match(value))
    )
    known = their_kin or is_a("attribute", thing)
    return plain(subject, "attribute", text, value, slot=thing) if known else None


def given_up(text: str) -> frozenset[str]:
    """What follows "instead of" or "from"."""
    return stems(" ".join(pattern("{given_up}").findall(text)))


def worded(text: str) -> str:
    text = text.strip()
    return text[:1].upper() + text[1:]


def _lasts(predicate: Predicate, text: str) -> bool:
    relation = predicate.relation
    if relation.name != "decision" and pattern("{runs_on}").match(predicate.value):
        return False
    if predicate.stance == "denied":
        return relation.name in _DENIABLE or relation.single
    if predicate.stance != "holds":
        return True
    if relation.dated and not mentions("{day}", text):
        return False
    # What was begun or bought today still lasts.
    begun = mentions(r"\w+ed|got|bought|took|went", text) and not mentions("was|were", text)
    return relation.name in _LASTING or begun or not mentions("{passing}", text)
