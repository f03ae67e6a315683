"""Whether a new fact ends one on file, where the grammar cannot tell.

Both must be about the same thing of the same person, and the owner's words must say that it has
changed. The entailment model cannot decide this alone: it calls unrelated facts contradictory.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from dormouse import dates
from dormouse.facts.classifier import rarity
from dormouse.facts.evidence import claim_terms, is_same_claim, matched, names_in, numbers_in
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.patterns import is_a, mentions, pattern, stems
from dormouse.facts.grammar.subjects import OWNER, Subject, role_key
from dormouse.facts.placement import by_kind
from dormouse.facts.threads import OPEN
from dormouse.memory import Fact, Place
from dormouse.text.negation import is_negated

CHANGES = 0.35

_SURELY_CHANGES = 0.6
_SAME_THING = 0.45
_ONLY_THAT_THING = 0.6
_SAME_THREAD = 0.25
_CONTRADICTS = 0.5
_SURE = 0.9
_ADDS = r"also|as well|another|a second|too(?! \w)"
# The grammar's relation, the classifier's kind for it, and the word before the place.
_ONE_AT_A_TIME = {"employer": ("work", "at"), "home": ("home", "in")}
# Both must follow from the words: "moved the sofa" implies one, and "moving soon" the other.
_SIGNS = {
    "home": ("I have already moved.", "I live somewhere new."),
    "work": ("I have a new job.", "I changed jobs."),
}
_PLAINLY = {"home": ("I live in", "I moved to"), "work": ("I work at",)}
_PLACE = r"\b(?:in|to|at|for) (?=((?:the )?(?!(?:{common}|new|{dwelling})\b)[^\W\d][\w-]+))"
_IMPLIED = 0.8
_LIKELY = 0.5
_LATEST = 20


@dataclass(frozen=True)
class Update:
    """A new fact, as a possible end of others."""

    text: str
    words: str
    """What the owner said."""
    place: Place
    known: ExistingFacts

    def ended(self) -> tuple[Fact, ...]:
        """The facts that it ends, where no model has named any."""
        near = self.known.sharing_words(self.text, self._subject)
        ended = (old for old in near if self._ends(old, claimed=False))
        left = [*self._home_left(), *filter(self._is_elsewhere, self._maybe_left)]
        return tuple(dict.fromkeys([*ended, *self._earlier_homes_or_jobs(), *left]))

    def in_question(self, kind: str) -> tuple[Fact, ...]:
        """The job or home on file, if the words may tell of leaving it, and may not."""
        leaving = mentions("notice|quit|left|leaving|new job|start(?:ed|ing)? at", self.words)
        elsewhere = mentions(r"at (?!\d)\w+", self.words) and self._changes >= _SURELY_CHANGES
        if kind == "work" and ((leaving and self._changes >= CHANGES) or elsewhere):
            return self._holding("employer")
        return tuple(old for old in self._maybe_left if not mentions("{change}", old.text))

    def ends(self, old: Fact) -> bool:
        """Whether to believe a model that says so."""
        right = corrected(old.text, self.words)
        return bool(right and is_same_claim(self.text, right)) or self._ends(old, claimed=True)

    def is_about_a_namesake(self, old: Fact) -> bool:
        """Whether "my neighbour Piet" may not be the friend of that name who is on file."""
        subject = self.known.subject_of(old)
        held = self.known.names.roles_of(subject)
        ties = pattern(r"\b(?:my|our) {tie},? {name}").finditer(self.words)
        roles = {role_key(t["role"]) for t in ties if subject in self.known.names.called(t["name"])}
        return bool(held and roles) and roles.isdisjoint(held)

    @cached_property
    def _subject(self) -> Subject:
        return self.known.subject_in(self.text, self.place)

    @cached_property
    def _changes(self) -> float:
        """How likely the words are to announce a change or an end."""
        kinds = [self.known.judge.classify(text) for text in {self.words, self.text}]
        if not any(kinds):
            return _SURELY_CHANGES * mentions("{change}|{ending}", f"{self.words} {self.text}")
        outright = _SURELY_CHANGES * mentions("used to|no longer|any ?more", self.text)
        return max(outright, *(kind.changes for kind in kinds if kind))

    def _ends(self, old: Fact, *, claimed: bool) -> bool:
        if old.has(OPEN):
            return self._settles(old, claimed=claimed)
        if not self._is_same_person(old) or mentions(_ADDS, self.words):
            return False
        figures = numbers_in(self.text), numbers_in(old.text)
        new_figure = all(figures) and figures[0] != figures[1]
        reversed_ = is_negated(self.text) != is_negated(old.text)
        after = self.known.judge.classify(self.text)
        # Tastes change in many more words than the classifier knows.
        enough = CHANGES / 2 if after and after.kind == "taste" else CHANGES
        if self._changes < enough and not reversed_ and not (claimed and new_figure):
            return False
        of_new, of_old = self._overlap(old)
        before = self.known.judge.classify(old.text)
        # "The shop had mango" contradicts an allergy to mango, as the entailment model sees it.
        other_kind = before and after and before.kind == "health" != after.kind
        if other_kind and self._changes < _SURELY_CHANGES and not reversed_ and not new_figure:
            return False
        if claimed and ((new_figure and self._rewords(old)) or self._ends_a_tie(old)):
            return True
        if claimed and reversed_ and set() < self._topic(self.text) <= self._topic(old.text):
            of_new = 1.0
        if max(of_new, of_old) < (_SAME_THING if claimed else _ONLY_THAT_THING):
            alike = before and after and before.kind == after.kind in ("work", "home")
            return bool(claimed and alike and self._changes >= CHANGES and self._contradicts(old))
        contradicts = self._contradicts(old)
        if contradicts is None:
            return claimed or (of_new >= _ONLY_THAT_THING and self._changes >= _SURELY_CHANGES)
        # "Dropped pottery" contradicts nothing in so many words. Health is never ended so loosely.
        plain_end = of_new >= _ONLY_THAT_THING and self._changes >= _SURELY_CHANGES
        came_off = mentions("off|stopped|no longer", self.text) and mentions("takes?|on", old.text)
        guarded = before is not None and before.kind == "health" and not came_off
        loosely = plain_end and not guarded and not self._restates(old)
        return contradicts or loosely

    def _settles(self, thread: Fact, *, claimed: bool) -> bool:
        if max(self._overlap(thread)) >= _SAME_THREAD:
            return claimed or self._changes >= CHANGES
        # "Got the job" has only common words, but the thread has them all.
        within = frozenset() < stems(self.text) <= stems(thread.text)
        return within and self._changes >= _SURELY_CHANGES

    @cached_property
    def _maybe_left(self) -> tuple[Fact, ...]:
        """The owner's home or job on file, if the words imply a new one and do not name the old."""
        found = self.known.judge.classify(self.text)
        if not found or self._changes < CHANGES or mentions(_ADDS, self.words):
            return ()
        read = {said.relation.name for said in self.known.read(self.text, self.place)}
        for relation, (kind, preposition) in _ONE_AT_A_TIME.items():
            if found.kind == kind and self._subject == OWNER and read <= {relation}:
                held = (*self._holding(relation), *self._unparsed(kind, preposition))
                others = tuple(old for old in held if not max(self._overlap(old)))
                signs = (self._implies(self.text, sign, _IMPLIED) for sign in _SIGNS[kind])
                return others if others and all(signs) else ()
        return ()

    def _is_elsewhere(self, old: Fact) -> bool:
        """Whether it and the old fact give different places, once both are put plainly."""
        found = self.known.judge.classify(self.text)
        forms = _PLAINLY[found.kind] if found else ()
        new, before = (self._put_plainly(text, forms) for text in (self.text, old.text))
        inference = self.known.judge.infer(new, before) if new and before else None
        return inference is not None and inference.contradiction >= _SURE

    def _put_plainly(self, text: str, forms: Sequence[str]) -> str:
        """ "All moved in to the new house in hull" as "I live in hull", or else nothing."""
        for place in reversed(pattern(_PLACE).findall(text)):
            if any(self._implies(text, f"{form} {place}.", _LIKELY) for form in forms):
                return f"{forms[0]} {place}."
        return ""

    def _implies(self, text: str, hypothesis: str, least: float) -> bool:
        inference = self.known.judge.infer(f"{text}.", hypothesis)
        return inference is not None and inference.entailment >= least

    def _home_left(self) -> tuple[Fact, ...]:
        """ "We moved" ends the home on file, even if the grammar finds no new one."""
        moved = mentions(
            r"(?:i|we|weve|ive) (?:{adverb} )?moved(?: house| out| in)?(?! \w)",
            self.text.replace("'", ""),
        )
        return self._holding("home") if moved and self._changes >= _SURELY_CHANGES else ()

    def _holding(self, relation: str) -> tuple[Fact, ...]:
        """The facts in the owner's profile that state this relation."""
        profile = self.known.notes.get(self.known.profile.path) if self._subject == OWNER else None
        current = (old for old in (profile.facts if profile else ()) if old.status == "current")
        return tuple(
            old
            for old in current
            if [(s.relation.name, s.stance, s.subject) for s in self.known.reading(old)]
            == [(relation, "holds", OWNER)]
        )

    def _earlier_homes_or_jobs(self) -> Iterator[Fact]:
        """The grammar reads "I moved to York" as a move, but not "im in hull" as a home."""
        for said in self.known.read(self.text, self.place):
            kind, preposition = _ONE_AT_A_TIME.get(said.relation.name, ("", ""))
            if not kind or said.stance != "holds" or said.adds or self._changes < CHANGES:
                continue
            yield from filter(self._contradicts, self._unparsed(kind, preposition))

    def _unparsed(self, kind: str, preposition: str) -> Iterator[Fact]:
        """The same person's homes or jobs that only the classifier recognises."""
        theirs = None if self._subject == OWNER else self.place
        note = self.known.notes.get(by_kind(kind, theirs).path)
        for old in note.facts[-_LATEST:] if note else ():
            unparsed = old.status == "current" and old.sources and not self.known.reading(old)
            if unparsed and mentions(preposition, old.text) and self._is_same_person(old):
                found = self.known.judge.classify(old.text)
                if found and found.kind == kind:
                    yield old

    def _is_same_person(self, old: Fact) -> bool:
        theirs = self.known.subject_of(old)
        if self._subject.kind == "pet" and theirs == OWNER:
            return self._subject in self.known.names.named_in(old.text, "pet")
        # "My GP raised my dose" is about the owner.
        acts_for_owner = self._subject.kind == "unnamed" and mentions("my", self.text[3:])
        return theirs == self._subject or (
            theirs == OWNER and acts_for_owner and is_a("post", self._subject.name)
        )

    def _overlap(self, old: Fact) -> tuple[float, float]:
        """The shares of a clause of the new fact, and of the old fact, that the other has."""
        theirs = self._topic(old.text)
        best = (0.0, 0.0)
        names = claim_terms(" ".join(names_in(self.text)))
        parts = (part for clause in clauses.split(self.text) for part in clause.text.split(", "))
        for number, part in enumerate(parts):
            if number and mentions("his|her|their", part):
                continue  # "Her films" are those of somebody in an earlier clause.
            mine = self._topic(part)
            mine = mine & names or mine if mentions("used to", part) else mine
            if (shared := _weight(matched(mine, theirs))) >= 0.5:
                best = max(best, (shared / _weight(mine), shared / max(shared, _weight(theirs))))
        return best

    def _topic(self, text: str) -> set[str]:
        """Its words, less the name of whom it is about, figures, and those that mark a change."""
        text = pattern(r"\b(?:{ending}|{change}|{adverb}|{month}|{weekday}|asked)\b").sub(" ", text)
        own = claim_terms(self._subject.name) if self._subject.kind != "pet" else set()
        return {term for term in claim_terms(text) - own if not term[0].isdigit()}

    def _rewords(self, old: Fact) -> bool:
        """Whether the two differ in little but their figures."""
        mine, theirs = self._topic(self.text), self._topic(old.text)
        shared = matched(mine, theirs)
        return bool(shared) and min(_weight(mine - shared), _weight(theirs - shared)) < 0.5

    def _ends_a_tie(self, old: Fact) -> bool:
        """Whether "Ana moved out" ends "Ana is my flatmate", with only her name in common."""
        ties = [said for said in self.known.reading(old) if said.relation.name == "role"]
        if not ties or self._changes < _SURELY_CHANGES:
            return False
        inference = self.known.judge.infer(
            f"{self.text}.", f"It is no longer true that {old.text}."
        )
        return inference is not None and inference.entailment >= _SURE

    def _contradicts(self, old: Fact) -> bool | None:
        inference = self.known.judge.infer(f"{self.text}.", f"{old.text}.")
        return None if inference is None else inference.contradiction >= _CONTRADICTS

    def _restates(self, old: Fact) -> bool:
        """Whether the old fact told of the same change."""
        if not is_negated(old.text) and not mentions("{ending}", old.text.replace("lately", "")):
            return False
        inference = self.known.judge.infer(f"{old.text}.", f"{self.text}.")
        return inference is not None and inference.entailment >= _CONTRADICTS


def corrected(fact: str, words: str) -> str | None:
    """The fact as "I meant pears, not peas" leaves it, if those words are about it."""
    meant = pattern("{meant}").search(words[:200])
    if not meant or not claim_terms(meant["wrong"]):
        return None
    right = meant["right"].removeprefix("i meant ").removeprefix("I meant ")
    text = re.sub(rf"(?i)\b{re.escape(meant['wrong'])}\b", lambda _: right, fact)
    return text if text != fact else None


def with_new_figure(fact: str, words: str) -> str | None:
    """The fact as "moved to weds 20th" or "upped me to 75" would leave it."""
    if not (update := pattern("{new_figure}").search(words)):
        return None
    figure, undated = update["figure"].rstrip(".!"), dates.without_dates(fact)
    if not claim_terms(dates.without_dates(figure)):
        return f"{undated.removesuffix(' is')} moved to {figure}" if undated != fact else None
    old, new = (re.findall(r"\d+(?:[.,]\d+)?", text) for text in (fact, figure))
    return fact.replace(old[0], new[0]) if len(old) == len(new) == 1 and undated == fact else None


def _weight(terms: Iterable[str]) -> float:
    return sum(map(rarity, terms))
