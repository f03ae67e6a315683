"""Whom "he" or "she" means, where the grammar has lost track or never knew the name."""

import re
from collections import deque
from dataclasses import replace

from dormouse.facts.classifier import rarity
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.clauses import Clause
from dormouse.facts.grammar.parser import Parser
from dormouse.facts.grammar.patterns import is_a, mentions, pattern
from dormouse.facts.grammar.subjects import KnownNames, Subject
from dormouse.lang.words import stem

_REMEMBERED = 4  # clauses
_NAME_IF_INTRODUCED = 0.4
_LONGEST = 200
_HE, _SHE = "hes?|him|his", "shes?|her"
_HE_OR_SHE = r"(?:^(?:his|her|him and)|\bs?he(?:'?s)?) "
_INTRODUCES = r"\b(?:{role}|called|named|guy|bloke|lady|woman),? $"
_NO_PLACE = r"(?<!\bin )(?<!\bat )(?<!\bfrom )(?<!\bto )(?<!\bthe )(?<!\ba )\b[^\W\d]{3,}"


def with_apostrophes(text: str, names: KnownNames) -> str:
    """ "Anas dyslexic" as "Ana's dyslexic", if Ana is known. "Bills" and "roses" are words too."""

    def mended(word: re.Match[str]) -> str:
        is_known = any(one.kind in ("person", "pet") for one in names.called(word[1]))
        is_word = names.is_surely_somebody(word[0]) or rarity(stem(word[0].lower())) < 1
        return f"{word[1]}'s" if is_known and not is_word else word[0]

    return re.sub(r"(?:^|(?<=, ))([^\W\d]+)s\b(?! (?:are|were|have)\b)", mended, text)


class Listener:
    """Hears each clause of one conversation before the parser does."""

    def __init__(self, parser: Parser, known: ExistingFacts) -> None:
        self.known = known
        self._parser = parser
        self._recent: deque[tuple[str, Subject | None]] = deque(maxlen=_REMEMBERED)
        """The latest clause first, each with whom its pronoun meant."""

    def hear_question(self, question: str) -> None:
        if mentions("{role}", question) or self.known.names.named_in(question, "person", "pet"):
            self._recent.appendleft((question[:_LONGEST], None))

    def hear(self, clause: Clause) -> Clause:
        """Tell the parser whom the clause is about, and return it with its names mended."""
        if clause.cues:
            return clause
        text = with_apostrophes(clause.text, self.known.names)
        pronoun, parser = pattern(_HE_OR_SHE).search(text[:_LONGEST]), self._parser
        if pronoun and parser.antecedent is None:
            parser.antecedent = self._meant(text[: pronoun.start()], pronoun[0])
            if parser.antecedent and parser.antecedent.kind != "unnamed":
                self.known.names.add(parser.antecedent)
        self._recent.appendleft((text[:_LONGEST], parser.antecedent if pronoun else None))
        return replace(clause, text=text)

    def _meant(self, before: str, pronoun: str) -> Subject | None:
        """The last one mentioned, unless there were two, or somebody who cannot be placed."""
        other = _SHE if mentions(_HE, pronoun) else _HE
        for back, (text, meant) in enumerate([(before, None), *self._recent]):
            if mentions(other, text):
                return None
            people = {*self._people_in(text, is_near=back < 2), *filter(None, [meant])}
            if people or mentions("{role}", text):
                return people.pop() if len(people) == 1 else None
        return None

    def _people_in(self, text: str, *, is_near: bool) -> list[Subject]:
        """Those whom it names, known or new, or else gives by their role."""
        names = self.known.names
        words = pattern(_NO_PLACE).finditer(text)
        new = (names.person(word[0]) for word in words if self._is_name(word, is_near=is_near))
        named = names.named_in(text, "person", "pet")
        named = named or [one for one in new if one and one.kind == "person"]
        return named or names.mentioned_in(text)

    def _is_name(self, word: re.Match[str], *, is_near: bool) -> bool:
        name, before = word[0], word.string[: word.start()]
        if is_a("common", name) or rarity(stem(name.lower())) < 1:
            return False
        if self.known.names.is_surely_somebody(name):
            return True
        if name == word.string.rpartition(", ")[2] or pattern(_INTRODUCES).search(before):
            return self.known.judge.is_name(name, _NAME_IF_INTRODUCED)
        return (is_near or not before) and self.known.judge.is_name(name)
