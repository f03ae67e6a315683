"""Whether a stored sentence says what a claim says, the opposite, or neither.

It is rule-based, and gives no stance when unsure: a wrong verdict would mislead the reader.
"""

import re
from dataclasses import dataclass
from typing import Literal

from dormouse.facts.conflict import Comparison, compare, compare_words, wording
from dormouse.facts.existing import ExistingFacts
from dormouse.lang.negation import has_negation, without_negation
from dormouse.lang.sentences import sentences
from dormouse.lang.words import terms
from dormouse.memory import NoteLookup, Place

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
_OWNER = "xown"  # a word that no text has, and that stemming leaves alone
_THE_OWNER = _any_of("the (?:owner|user)")
_CLAUSE_END = re.compile(r"[;，]|, | but | because | - | and (?=I |my |s?he )", re.IGNORECASE)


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
        self._owner = wording(owner_name or "")[:1]
        self._statements = self._known.read(_THE_OWNER.sub("I", self.text))
        self._denies = has_negation(self.text)
        self._words = self._words_of(self.text, "i")
        self._terms = set(terms(_THE_OWNER.sub("", without_negation(self.text)))) - {*self._owner}

    def stance(self, text: str, perspective: Perspective) -> Stance | None:
        if len(self._words) < 2:
            return None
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
        speaker = "I" if perspective.is_owner else "somebody"
        name = perspective.place.name if perspective.place else speaker
        subject = self._words_of(name, "i")[:1] or ["somebody"]
        for sentence in sentences(text):
            doubtful = _UNASSERTED.search(sentence) and not _UNASSERTED.search(self.text)
            if doubtful or re.search("[?？]", sentence):
                continue
            for number, clause in enumerate(_CLAUSE_END.split(sentence)):
                over = bool(_USED_TO.search(clause)) and not self.is_past
                if not over and not self.is_past and _PAST.search(clause):
                    continue
                said = self._words_of(clause, "i" if perspective.is_owner else subject[0])
                elided = [[*subject, *said], [*subject, "be", *said]] if number == 0 else []
                denied = (over or has_negation(clause)) != self._denies
                for words in (said, *elided):
                    found = compare_words(self._words, words, denied=denied)
                    # What was so once, or is not so, leaves room for other values.
                    open_to_others = (self.is_past or self._denies) and not denied
                    if found is Comparison.REPEATS:
                        return "for"
                    if found is Comparison.REPLACES and not open_to_others:
                        return "against"
        return None

    def _words_of(self, text: str, speaker: str) -> list[str]:
        """Its wording, with `speaker` for "I"."""
        found = []
        for word in wording(_THE_OWNER.sub(_OWNER, _USED_TO.sub(" ", text))):
            if word in (_OWNER, *self._owner):
                found.append("i")
            elif word in ("i", "my", "our", "im"):
                found += [speaker, *{"i": [], "im": ["be"]}.get(word, ["s"])]
            else:
                found.append(word)
        return found
