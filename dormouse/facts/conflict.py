"""Whether two statements agree or conflict, for saves, dreams, claims and lessons alike.

`compare` is for what the grammar has parsed and `compare_words` for any other clause. Neither loads
a model. In a dream, updates.py weighs their answer with what the models can tell.
"""

import re
from collections.abc import Sequence
from enum import Enum, auto

from dormouse.facts.grammar.patterns import mentions, pattern, stems
from dormouse.facts.grammar.statements import Statement
from dormouse.lang.negation import without_negation
from dormouse.lang.words import fold, terms

WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_IGNORED = r"\b(?:an?|the|do|does|did|still|now|also|always|please|very|any(?: ?more)?|\w{4,}ly)\b"
_SAME_WORD = {
    **dict.fromkeys(["am", "m", "is", "are", "re", "was", "were"], "be"),
    **dict.fromkeys(["has", "ve", "had", "own", "owns", "owned"], "have"),
    **dict.fromkeys(["we", "me"], "i"),
}
# After one of these a name is not the subject: "a friend of Ana rows" is not about Ana.
_PREPOSITIONS = {"of", "with", "for", "to", "from", "about", "s"}
# An order that picks one option, so that a different option conflicts with it.
_CHOOSES = "use prefer choose pick book wait set answer reply write"
_OPPOSITES = """before/after, first/last, short brief/long detailed, formal/informal casual,
    morning/evening afternoon, enable/disable, include/exclude omit, more/less fewer"""


class Comparison(Enum):
    NONE = auto()
    REPEATS = auto()  # says nothing that the old one does not
    EXTENDS = auto()  # says all that the old one does, and more
    REPLACES = auto()
    DOUBTS = auto()  # may contradict it: the owner is asked


def compare(new: Statement, old: Statement) -> Comparison:
    if new.relation.name == "death" and old.stance == "holds":
        return Comparison.REPLACES if _ends_by_death(new, old) else Comparison.NONE
    if new.subject != old.subject:
        return Comparison.NONE
    if new.stance == "holds" and old.stance == "holds":
        return _between_claims(new, old)
    if new.stance != "holds" and old.stance != "holds":
        same = new.relation == old.relation and new.value and new.detail <= old.detail
        return Comparison.REPEATS if same else Comparison.NONE
    ending, claim = (old, new) if new.stance == "holds" else (new, old)
    if not _ends(ending, claim):
        return Comparison.NONE
    # Half of "I like jazz and techno" is still true.
    listed = mentions("and|or", claim.text) and claim.value - ending.value and not claim.slot
    return Comparison.DOUBTS if listed and ending is new else Comparison.REPLACES


def wording(text: str) -> list[str]:
    """Stems and small words in their order, without negations or words that only add stress."""
    found = WORD.findall(fold(pattern(_IGNORED).sub(" ", without_negation(text))))
    return [_SAME_WORD.get(word) or next(iter(terms(word)), word) for word in found]


def compare_words(claim: Sequence[str], said: Sequence[str], *, denied: bool) -> Comparison:
    """Whether one `wording` stands in another, as it is or with one word that excludes it.

    `denied` is whether one of the two clauses is negated and the other is not.
    """
    for start in range(len(said) - len(claim) + 1):
        end = start + len(claim)
        if _PREPOSITIONS.intersection(said[:start][-1:]) or "s" in said[end : end + 1]:
            continue
        run = list(said[start:end])
        if len(claim) > 2 and list(said[end:]) == ["and", claim[-1]]:
            run[-1] = claim[-1]  # a later item of a list
        differing = [at for at, word in enumerate(claim) if word != run[at]]
        if claim and not differing:
            return Comparison.REPLACES if denied else Comparison.REPEATS
        if len(differing) == 1 and not denied and _excludes(claim, run, differing[0], said):
            return Comparison.REPLACES
    return Comparison.NONE


def _excludes(claim: Sequence[str], run: Sequence[str], at: int, said: Sequence[str]) -> bool:
    words = claim[at], run[at]
    for pair in _OPPOSITES.split(","):
        this, that = map(wording, pair.split("/"))
        if any(one in this and other in that for one, other in (words, words[::-1])):
            return True
    # The rent is 900 or it is 950, whereas rooms 3 and 4 can both be free.
    figures = "be" in claim[:at] and "".join(words).isdigit()
    return len(claim) == len(said) and (figures or (at > 0 and claim[0] in wording(_CHOOSES)))


def _between_claims(new: Statement, old: Statement) -> Comparison:
    if (
        new.instead_of
        and new.instead_of <= old.detail - old.instead_of
        and not new.value <= old.detail
    ):
        return Comparison.REPLACES
    if new.relation.opposite == old.relation.name and new.value == old.value:
        return Comparison.REPLACES
    if new.relation != old.relation or new.slot != old.slot:
        return Comparison.NONE
    if new.relation.name == "event" and _reschedules(new, old):
        return Comparison.REPLACES
    if new.detail and new.detail <= old.detail:
        return Comparison.REPEATS
    if old.detail and old.detail <= new.detail and _covers(new, old):
        return Comparison.EXTENDS
    if new.value == old.value and new.relation.name == "allergy":
        return Comparison.REPEATS
    if new.relation.name in ("occupation", "decision") and _changes_course(new, old):
        return (
            Comparison.REPLACES
            if new.relation.name == "occupation" or new.subject.kind == "project"
            else Comparison.DOUBTS
        )
    if not new.slot or new.adds or (new.value and new.value == old.value):
        return Comparison.NONE
    if new.relation.name == "diet" and mentions(
        r"\w+[- ]free|sober|teetotal|kosher|halal|low", new.text + " " + old.text
    ):
        return Comparison.NONE
    if (
        new.relation.name == "partner"
        and mentions("(?:married|engaged|dating)", new.text)
        and mentions("married", old.text)
    ):
        return Comparison.NONE
    return (
        Comparison.DOUBTS
        if new.relation.fixed and not new.announces_change
        else Comparison.REPLACES
    )


def _covers(new: Statement, old: Statement) -> bool:
    """Whether nothing is lost by keeping only the new: the old one's date would be."""
    same_thing = new.value == old.value or mentions("and", new.text)
    return same_thing and not mentions("{day}", old.text)


def _ends(ending: Statement, claim: Statement) -> bool:
    if claim.relation.name not in (ending.relation.name, *ending.relation.also_ends):
        return False
    if not ending.value:
        return claim.relation == ending.relation and ending.stance == "ended"
    if ending.stance == "denied":
        return ending.value == claim.value
    return ending.value <= claim.detail | stems(claim.text) or bool(
        claim.value and claim.value <= ending.value
    )


def _ends_by_death(death: Statement, old: Statement) -> bool:
    """A pet that has died is no longer kept. A person's note stays as it is."""
    gone = death.subject
    if old.relation.name not in ("pet", "role"):
        return False
    return (
        old.about == gone
        if gone.kind == "pet"
        else (
            old.relation.name == "pet" and gone.kind == "unnamed" and stems(gone.name) <= old.value
        )
    )


def _reschedules(new: Statement, old: Statement) -> bool:
    def occasion(statement: Statement) -> frozenset[str]:
        return stems(
            pattern(r"\b(?:{when}|moved|rescheduled|pushed|got|at \d\S*)").sub("", statement.text)
        )

    moved = mentions("moved|rescheduled|pushed|now|actually|instead", new.quote or new.text)
    return (
        moved
        and new.detail != old.detail
        and bool(occasion(new))
        and occasion(new) <= occasion(old)
    )


def _changes_course(new: Statement, old: Statement) -> bool:
    if new.relation.name == "occupation":
        return mentions("now|promoted|became|retrained", new.text) and not new.adds
    return mentions("instead|after all|actually", new.quote or new.text) and bool(
        new.value & old.value
    )
