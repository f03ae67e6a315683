"""How a new statement bears on one that is already on file."""

from enum import Enum, auto

from dormouse.facts.grammar.patterns import mentions, pattern, stems
from dormouse.facts.grammar.statements import Statement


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
