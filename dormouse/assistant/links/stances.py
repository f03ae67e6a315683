"""Whether a stored sentence says what a claim says, the opposite, or neither.

It is rule-based, and gives no stance when unsure: a wrong verdict would mislead the reader.
"""

import re
from dataclasses import dataclass
from typing import Literal

from dormouse.facts.compare import Comparison, compare
from dormouse.facts.existing import ExistingFacts
from dormouse.memory import NoteLookup, Place
from dormouse.text.negation import has_negation, without_negation
from dormouse.text.sentences import sentences
from dormouse.text.words import fold, terms

Stance = Literal["for", "against"]


def _any_of(phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{phrases})\b", re.IGNORECASE)


_USED_TO = _any_of(r"(?<!am )(?<!is )(?<!'m )used to|formerly")
_PAST = _any_of("used to|formerly|once|was|were|had|did|lived|worked|liked|loved|played|owned")
_UNASSERTED = _any_of(
    "if|unless|whether|when|maybe|perhaps|might|could|would|should|wish|hopes?|thinks?|thought"
    "|imagine|suppose|pretend|doubt|sure|rumou?r|false|untrue|true|kidding|joke|claims|dreamt?"
    "|translate|write"
)
_FIRST_PERSON = _any_of("i|im|ive|my|me|we|our")
_THE_OWNER = _any_of("the (?:owner|user)")
_CLAUSE_END = re.compile(r"[;，]|, | but | because | - | and (?=I |my |s?he )", re.IGNORECASE)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
_IGNORED_WORDS = _any_of(r"an?|the|do|does|did|still|now|also|always|very|any ?more|any|\w{4,}ly")
_SAME_WORD = {
    **dict.fromkeys(["am", "m", "is", "are", "re", "was", "were"], "be"),
    **dict.fromkeys(["has", "ve", "had", "own", "owns", "owned"], "have"),
    **dict.fromkeys(["we", "me"], "i"),
}
# After one of these a name is not the subject: "a friend of Ana rows" is not about Ana.
_PREPOSITIONS = {"of", "with", "for", "to", "from", "about", "s"}


@dataclass(frozen=True)
class Perspective:
    """Whom "I" means in a text, and whom a sentence with no subject is about."""

    place: Place | None = None
    """The person or project. None stands for the owner."""
    is_owner: bool = True


class Claim:
    def __init__(self, text: str, notes: NoteLookup, owner_name: str | None) -> None:
        self.text = re.sub(r"(?i)^(?:is it true |check )?that ", "", text).rstrip("?？ ")
        self.is_past = bool(_PAST.search(self.text))
        self._known = ExistingFacts(notes, owner_name)
        self._owner = fold(owner_name or "").split()[:1]
        self._statements = self._known.read(_THE_OWNER.sub("I", self.text))
        self._denies = has_negation(self.text)
        self._words = self._words_of(self.text, "i")
        self._terms = set(terms(_THE_OWNER.sub("", without_negation(self.text)))) - {*self._owner}

    def stance(self, text: str, perspective: Perspective) -> Stance | None:
        return self._by_words(text, perspective) or self._by_meaning(text, perspective)

    def share(self, text: str) -> float:
        """How much of what the claim speaks of is in `text`, from 0 to 1."""
        return len(self._terms.intersection(terms(text))) / (len(self._terms) or 1)

    def _by_meaning(self, text: str, perspective: Perspective) -> Stance | None:
        """One lives in one place and has one employer, so another value counts against."""
        somebody_else = not perspective.is_owner and _FIRST_PERSON.search(text)
        if not self._statements or self.is_past or somebody_else:
            return None
        told = self._known.read(text, perspective.place)
        found = [{compare(claimed, said) for said in told} for claimed in self._statements]
        if any(Comparison.REPLACES in each for each in found):
            return "against"
        whole = self.share(" ".join(claimed.text for claimed in self._statements)) == 1
        return "for" if whole and all(Comparison.REPEATS in each for each in found) else None

    def _by_words(self, text: str, perspective: Perspective) -> Stance | None:
        """The claim's own words, in one clause that is plainly asserted."""
        name = (
            perspective.place.name
            if perspective.place
            else "I"
            if perspective.is_owner
            else "somebody"
        )
        subject = self._words_of(name, "i")[:1] or ["somebody"]
        for sentence in sentences(text):
            doubtful = _UNASSERTED.search(sentence) and not _UNASSERTED.search(self.text)
            if doubtful or re.search("[?？]", sentence):
                continue
            for number, clause in enumerate(_CLAUSE_END.split(sentence)):
                said = self._words_of(clause, "i" if perspective.is_owner else subject[0])
                elided = [[*subject, *said], [*subject, "be", *said]] if number == 0 else []
                if self._has_other_figure(said) and not (
                    has_negation(clause) or _PAST.search(clause)
                ):
                    return "against"
                if not any(map(self._is_in, [said, *elided])):
                    continue
                over = bool(_USED_TO.search(clause)) and not self.is_past
                if over or self.is_past or not _PAST.search(clause):
                    denies = over or has_negation(clause)
                    return "for" if denies == self._denies else "against"
        return None

    def _is_in(self, said: list[str]) -> bool:
        """Word for word, except that the last may be a later item of a list."""
        if len(self._words) < 2:
            return False
        *head, last = self._words
        for start in range(len(said)):
            rest = said[start + len(head) :]
            if said[start : start + len(head)] == head and not _PREPOSITIONS & {*said[:start][-1:]}:
                listed = len(head) > 1 and rest[1:] == ["and", last]
                if listed or (rest[:1] == [last] and rest[1:2] != ["s"]):
                    return True
        return False

    def _has_other_figure(self, said: list[str]) -> bool:
        """The rent is 900 or it is 950, whereas rooms 3 and 4 can both be free."""
        if self._denies or self.is_past or "be" not in self._words or len(said) != len(self._words):
            return False
        pairs = enumerate(zip(self._words, said, strict=True))
        differing = [(at, mine + theirs) for at, (mine, theirs) in pairs if mine != theirs]
        verb = self._words.index("be")
        return bool(differing) and all(at > verb and both.isdigit() for at, both in differing)

    def _words_of(self, text: str, speaker: str) -> list[str]:
        """Stems and small words, without negations, and with `speaker` for "I"."""
        text = _IGNORED_WORDS.sub(" ", _USED_TO.sub(" ", without_negation(text)))
        found = []
        for word in _WORD.findall(fold(_THE_OWNER.sub("xowner", text))):
            word = _SAME_WORD.get(word, word)
            if word in ("xowner", *self._owner):
                found.append("i")
            elif word in ("i", "my", "our", "im"):
                found += [speaker, *{"i": [], "im": ["be"]}.get(word, ["s"])]
            else:
                found += terms(word)[:1] or [word]
        return found
