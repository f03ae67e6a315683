"""Whether a new fact ends one on file, where the grammar cannot tell.

A judge fitted on labelled pairs weighs whether both are about the same thing and whether the words
tell of a change. The entailment model cannot decide alone: it calls unrelated facts contradictory.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from dormouse.facts.classifier import rarity
from dormouse.facts.conflict import Comparison, compare
from dormouse.facts.evidence import claim_terms, is_same_claim, matched, names_in, numbers_in
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar import clauses
from dormouse.facts.grammar.patterns import is_a, mentions, pattern, stems
from dormouse.facts.grammar.subjects import OWNER, Subject, role_key
from dormouse.facts.judge import chance, log_odds
from dormouse.facts.placement import by_kind
from dormouse.facts.threads import OPEN
from dormouse.lang import dates
from dormouse.lang.negation import is_negated
from dormouse.memory import Fact, Place

CHANGES = 0.35

_ENDS = 0.75
_CLAIMED, _CLAIMED_IN_OTHER_WORDS = 0.35, 0.6  # enough to believe a model that says so
_WORTH_INFERRING = 0.15
# Of these a person has one at a time. "Moved the sofa" implies neither sentence.
_ONE_AT_A_TIME = {"home": "I live somewhere new.", "work": "I have a new job."}
_OF_ANOTHER = ("lives somewhere new.", "has a new job.")
_IMPLIED = 0.8
_MOVE = "{change}|starting"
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
        return tuple(old for old, ends in self._chances.items() if ends >= _ENDS)

    def in_question(self) -> tuple[Fact, ...]:
        """The job or home on file, if the words may tell of leaving it, and may not."""
        held = [old for old in self._homes_or_jobs() if self.could_end(old)]
        unsure = held and (mentions("notice|{ending}|moved", self.words) or self._implies_a_move)
        return tuple(old for old in held if old not in self.ended()) if unsure else ()

    def ends(self, old: Fact) -> bool:
        """Whether to believe a model that says so."""
        revised = revision(old.text, self.words)
        if revised and is_same_claim(self.text, revised):
            return True
        if Comparison.REPLACES in self._parsed(old):
            return True
        signals = self.signals(old) | self.inferred(old)
        least = _CLAIMED if signals["shared words"] else _CLAIMED_IN_OTHER_WORDS
        return self.could_end(old) and chance("ending", signals) >= least

    def signals(self, old: Fact) -> dict[str, float]:
        """What the fitted judge weighs. Those that need the embedder are left out without it."""
        judge, both = self.known.judge, f"{self.words} {self.text}"
        of_new, of_old = self._overlap(old)
        overlap, mine = max(of_new, of_old), stems(self.text)
        figures = numbers_in(self.text), numbers_in(old.text)
        happened = any(day <= (old.said or day) for day in dates.days_in(old.text, None))
        says_ended, had_ended = (mentions("(?!lately){ending}", text) for text in (both, old.text))
        signals: dict[str, float] = {
            "shared words": of_new,
            "other polarity": overlap if is_negated(self.text) != is_negated(old.text) else 0,
            "other figure": overlap if all(figures) and figures[0] != figures[1] else 0,
            "says ended": says_ended,
            "says that this ended": overlap if says_ended else 0,
            "had ended": had_ended,
            "used to": overlap if mentions("used to", self.text) else 0,
            "says added": mentions("also|as well|another|second|too|either|added", both),
            "names the thread": len(mine & stems(old.text)) / len(mine)
            if mine and old.has(OPEN)
            else 0,
            "another occasion": happened and bool(dates.days_in(self.text, None)),
            "only names the thread": old.has(OPEN) and frozenset() < mine <= stems(old.text),
            "grammar replaces": Comparison.REPLACES in self._parsed(old),
        }
        before, after = judge.classify(old.text), judge.classify(self.text)
        if before and after:
            changes = max(after.changes, (judge.classify(self.words) or after).changes)
            alike = judge.similarities([self.text, old.text])[0][1]
            one_at_a_time = before.kind == after.kind in _ONE_AT_A_TIME
            signals |= {
                "changes": changes,
                "changes what it names": changes * self._rarest_shared(old),
                "alike": alike,
                "same kind": before.kind == after.kind,
                "changes home or job": changes if one_at_a_time else 0,
                "health": before.kind == "health",
            }
        return signals

    def inferred(self, old: Fact) -> dict[str, float]:
        """The signals that come from the entailment model."""
        new, before = f"{self.text}.", f"{old.text}."
        said = new if self.words == self.text else f"{self.words}. {new}"
        over = f"It is no longer true that {before}"
        found = self.known.judge.infer((before, new), (said, over), (f"{before} {said}", over))
        if found is None:
            return {}
        return {
            "contradicted": log_odds(found[0].contradiction),
            "entails its end": log_odds(found[1].entailment),
            "denies its end": log_odds(found[2].contradiction),
        }

    def is_in_doubt(self, old: Fact) -> bool:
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
    def _chances(self) -> dict[Fact, float]:
        """For each fact that it could end. The slow model is asked only about the likely ones."""
        near = self.known.sharing_words(self.text, self._subject)
        if (held := list(self._homes_or_jobs())) and self._implies_a_move:
            near += held
        signals = {old: self.signals(old) for old in near if self.could_end(old)}
        return {
            old: chance("ending", found | self.inferred(old))
            for old, found in signals.items()
            if chance("ending", found) >= _WORTH_INFERRING
        }

    @cached_property
    def _implies_a_move(self) -> bool:
        if any(said.slot for said in self.known.read(self.text, self.place)):
            return True
        signs = [(f"{self.text}.", sign) for sign in _ONE_AT_A_TIME.values()]
        if self._subject != OWNER:
            signs = [(f"{self.text}.", f"{self._subject.spoken} {sign}") for sign in _OF_ANOTHER]
        return any(one.entailment >= _IMPLIED for one in self.known.judge.infer(*signs) or ())

    def _homes_or_jobs(self) -> Iterator[Fact]:
        """A new home ends the last one, with which it may share no word."""
        new = self.known.judge.classify(self.text)
        if not new or new.kind not in _ONE_AT_A_TIME or new.changes < CHANGES:
            return
        own = (self.known.profile, by_kind(new.kind, None))
        for place in own if self._subject == OWNER else (self.place,):
            note = self.known.notes.get(place.path)
            for old in note.facts[-_LATEST:] if note else ():
                before = old.status == "current" and self.known.judge.classify(old.text)
                # One that told of a move itself may have told of this one.
                if before and before.kind == new.kind and not mentions(_MOVE, old.text):
                    yield old

    def _parsed(self, old: Fact) -> set[Comparison]:
        read = self.known.read(self.text, self.place)
        return {compare(new, said) for new in read for said in self.known.reading(old)}

    def could_end(self, old: Fact) -> bool:
        """Whether both are about one person. Anybody's news may close a thread."""
        if old.has(OPEN):
            return True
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

    def _rarest_shared(self, old: Fact) -> float:
        """One telling word, such as a make of car, can be all that two long clauses share."""
        people = " ".join(one.name for one in self.known.names.named_in(self.text, "person"))
        shared = self._topic(self.text) & self._topic(old.text) - claim_terms(people)
        return max(map(rarity, shared), default=0)

    def _topic(self, text: str) -> set[str]:
        """Its words, less the name of whom it is about, figures, and those that mark a change."""
        text = pattern(r"\b(?:{ending}|{change}|{adverb}|{month}|{weekday}|asked)\b").sub(" ", text)
        own = claim_terms(self._subject.name) if self._subject.kind != "pet" else set()
        return {term for term in claim_terms(text) - own if not term[0].isdigit()}


def revision(fact: str, words: str) -> str | None:
    return corrected(fact, words) or with_new_figure(fact, words)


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
