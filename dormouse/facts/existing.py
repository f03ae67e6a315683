"""The facts already in the notes, parsed so that a new one can be placed and compared."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from dormouse.errors import RefusedError
from dormouse.facts import placement
from dormouse.facts.conflict import Comparison, compare
from dormouse.facts.grammar.parser import Parser
from dormouse.facts.grammar.patterns import cues, stems
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.grammar.subjects import OWNER, KnownNames, Subject, capitalised
from dormouse.facts.judge import Judge
from dormouse.facts.placement import Placement
from dormouse.lang.cues import is_understood
from dormouse.lang.format import spoken_list
from dormouse.lang.negation import is_negated
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import Change, Fact, Note, NoteLookup, Place
from dormouse.memory.secrets import Secrets

PARAPHRASE = 0.75
_MOST_COMPARED = 100
_FIRST_PERSON = re.compile(r"\b(?:my|our)\b|^(?:i|we)\b", re.IGNORECASE)
_INTRODUCES = re.compile(r"\b(?:my|our|called|named)\b", re.IGNORECASE)
_SWEEPING = ("occupation", "death")
_NOBODY = {"owner", "user", "me", "unknown"}


@dataclass(frozen=True)
class Conflicts:
    """The current facts that a new sentence repeats, extends or contradicts."""

    repeats: tuple[Fact, ...] = ()
    extends: tuple[Fact, ...] = ()
    replaces: tuple[Fact, ...] = ()
    doubts: tuple[Fact, ...] = ()
    outdated_by: tuple[Fact, ...] = ()
    unproven: tuple[Fact, ...] = ()
    """Said by a model to be replaced, though the owner's words do not show it."""


class ExistingFacts:
    def __init__(
        self, lookup: NoteLookup, owner_name: str | None = None, judge: Judge | None = None
    ) -> None:
        self.secrets = Secrets()
        """Those known from anywhere in memory, which no new fact may repeat."""
        self.judge = judge or Judge()
        self.names = KnownNames(looks_like_a_name=self.judge.is_name)
        self._by_stem: dict[str, dict[tuple[str, str], None]] = {}
        self._owner_name = owner_name
        self._readings: dict[tuple[str, str], list[Statement]] = {}
        self._stems = cache(stems)
        self._homes: dict[Subject, str] = {}
        self._kinds: dict[str, str] = {}
        self.notes: dict[str, Note] = {}
        self.look(lookup)

    def look(self, lookup: NoteLookup) -> None:
        """Load the notes, parsing only those that changed."""
        self.lookup, before = lookup, self.notes
        self.everything = lookup.all()
        self.notes = {n.path: n for n in self.everything if n.by_owner and not n.generated}
        self._homes = {who: path for who, path in self._homes.items() if path in self.notes}
        changed = [note for path, note in self.notes.items() if before.get(path) is not note]
        for note in changed:
            self._introduce(note)
            self._index(note.facts)
        if self.notes.keys() != before.keys() or not before:
            self.profile = lookup.profile(self._owner_name)
        for name in (self._owner_name, self.profile.name):
            self.add_owner_name(name)
        # Parsing "Priya is my sister" records who "my sister" is.
        for note in changed:
            if note.is_person or note.path in (placement.PETS.path, self.profile.path):
                for fact in note.facts:
                    if fact.status == "current" and _INTRODUCES.search(fact.text):
                        self.reading(fact)

    def refresh(self, change: Change) -> None:
        """Take in a change that has just been applied to the draft."""
        for note in filter(None, map(self.lookup.get, change.paths)):
            if not note.generated:
                self.notes[note.path] = note
                self._introduce(note)
        self._index(change.facts)
        for fact in change.new_facts:
            if (
                fact.path in self.notes
                and fact.status == "current"
                and _INTRODUCES.search(fact.text)
            ):
                self.reading(fact)

    def placement(self, text: str, about: str | None = None) -> Placement:
        """Where a sentence belongs. `about` names a note, or else a new person."""
        named = self._place_named(about.strip()) if about and about.strip() else None
        statements = self.read(text, named)
        place = self.choose(text, statements, named)
        return Placement(place, self.conflicts(text, statements, place).repeats)

    def subject_of(self, fact: Fact) -> Subject:
        return self.subject_in(fact.text, self.notes[fact.path].place)

    def subject_in(self, text: str, place: Place) -> Subject:
        """Whom a sentence is about: the note's person or project, or else its own subject."""
        subject = placement.subject_of(place)
        return (self.names.subject_of(text) or OWNER) if subject == OWNER else subject

    def sharing_words(self, text: str, subject: Subject = OWNER) -> list[Fact]:
        """The current facts that have a word of the text, other than its subject's name."""
        own = stems(subject.name) if subject.kind != "pet" else frozenset()
        return [f for f in self._with_any(stems(text) - own) if self._may_be_replaced(f)]

    def add_owner_name(self, name: str | None) -> None:
        if name and name.casefold() not in _NOBODY and not self.names.called(name):
            self.names.add(OWNER, name)

    def current(self) -> list[Fact]:
        return [f for note in self.notes.values() for f in note.facts if f.status == "current"]

    def reading(self, fact: Fact) -> list[Statement]:
        if (key := (fact.path, fact.text)) not in self._readings:
            self._readings[key] = self.read(fact.text, self.notes[fact.path].place)
        return self._readings[key]

    def read(self, text: str, place: Place | None = None) -> list[Statement]:
        """The statements in a sentence, as it would be understood in that note."""
        subject = placement.subject_of(place) if place else OWNER
        self.names.add(subject)
        return Parser(self.names).fact(text, subject)

    def choose(self, text: str, statements: Sequence[Statement], asked: Place | None) -> Place:
        """The note and section for a sentence, where the note may have been asked for."""
        if asked:
            return placement.in_section(asked, statements[0]) if statements else asked
        if statements:
            return self.place(statements[0])
        named = self.names.named_in(text, "person", "project")
        return self.place_of(named[0]) if len(named) == 1 else placement.MISCELLANY

    def place(self, statement: Statement) -> Place:
        subject = statement.filed_under
        if subject.kind == "owner":
            return placement.owners_place(statement, self.profile)
        return placement.in_section(self.place_of(subject), statement)

    def place_of(self, subject: Subject) -> Place:
        path = self._homes.get(subject)
        return self.notes[path].place if path else placement.new_place(subject)

    def conflicts(
        self,
        text: str,
        statements: Sequence[Statement],
        place: Place,
        is_newer: Callable[[Fact], bool] = lambda fact: False,
    ) -> Conflicts:
        """Compare a sentence with what is current. `is_newer` picks the facts said after it."""
        found: dict[Comparison, dict[Fact, None]] = {kind: {} for kind in Comparison}
        outdated_by, repeated = [], set()
        for new in statements:
            for fact in {fact.id: fact for fact in self._about(new, place)}.values():
                olds = self.reading(fact)
                for old in olds:
                    forward = compare(new, old)
                    if forward is Comparison.REPEATS:
                        repeated.add(new)
                    elif Comparison.REPLACES in (forward, compare(old, new)) and is_newer(fact):
                        outdated_by += [fact] if compare(old, new) is Comparison.REPLACES else []
                        continue
                    found[_with_caution(forward, new, fact, len(olds))][fact] = None
        everything_repeats = bool(statements) and repeated >= set(statements)
        repeats = tuple(found[Comparison.REPEATS]) if everything_repeats else ()
        return Conflicts(
            repeats or self._worded_alike(text, statements, place),
            tuple(found[Comparison.EXTENDS]),
            tuple(found[Comparison.REPLACES]),
            tuple(found[Comparison.DOUBTS]),
            tuple(outdated_by),
        )

    def _about(self, statement: Statement, place: Place) -> Iterable[Fact]:
        """The current facts that could bear on a statement. The rest need not be read at all."""
        relation = statement.relation
        own = {place.path, self._homes.get(statement.subject), self.profile.path}
        ties = "role" in (relation.name, *relation.also_ends) or relation.name == "death"
        # "I moved to York" can replace a fact with which it has no word in common.
        sweeping = bool(statement.slot) or not statement.value or relation.name in _SWEEPING
        telling = statement.value | statement.detail
        if sweeping:
            telling |= stems(statement.text) | cues(relation)
        elif statement.stance == "holds":
            # Years of facts share their days and counts, and repeat each other only in words.
            telling = frozenset(stem for stem in telling if not stem.isdigit()) or telling
        telling |= statement.instead_of
        for fact in self._with_any(telling):
            kind = self._kinds[fact.path]
            elsewhere = fact.path not in own and (
                kind == "project" or (kind == "person" and not ties)
            )
            if not elsewhere and (fact.path in own or self._may_be_replaced(fact)):
                yield fact
        if sweeping:
            people = (path for path, kind in self._kinds.items() if ties and kind == "person")
            for note in (self.notes[p] for p in (*own, *people) if p and p in self.notes):
                latest = note.facts[-_MOST_COMPARED:]
                yield from (f for f in latest if f.status == "current" and f.done is None)

    def _may_be_replaced(self, fact: Fact) -> bool:
        """In a note on anything else, a bare "Lives in York" could be about anybody."""
        ours = self._kinds[fact.path] in ("profile", "user", "rules", "person", "project")
        return ours or bool(_FIRST_PERSON.search(fact.text))

    def _with_any(self, wanted: Iterable[str]) -> list[Fact]:
        """The current facts with any of these stems. Of too many, the rarest and newest."""
        postings = sorted((self._by_stem.get(stem, {}) for stem in sorted(wanted)), key=len)
        keys = islice((key for keys in postings for key in reversed(keys)), _MOST_COMPARED)
        found = (
            self.notes[path].fact(id) for path, id in dict.fromkeys(keys) if path in self.notes
        )
        return [fact for fact in found if fact and fact.status == "current" and fact.done is None]

    def _index(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            if fact.status == "current":
                for stem in self._stems(fact.text) or [""]:
                    self._by_stem.setdefault(stem, {})[fact.path, fact.id] = None

    def _place_named(self, name: str) -> Place:
        owners = [one for one in self.names.called(name) if one.kind == "owner"]
        if owners or name.casefold() in ("me", "myself", "owner"):
            return self.profile
        notes = self.lookup.named(name)
        if len(notes) > 1:
            choices = spoken_list([note.stem for note in notes], "or")
            reason = _("More than one note goes by {name}. Say which: {choices}.")
            raise RefusedError(reason.format(name=name, choices=choices))
        return (
            notes[0].place if notes else placement.new_place(Subject("person", capitalised(name)))
        )

    def _worded_alike(
        self, text: str, statements: Sequence[Statement], place: Place
    ) -> tuple[Fact, ...]:
        """Repeats that the patterns cannot see, since they cannot read one of the two."""
        own = self.subject_in(text, place) == OWNER
        facts = [
            fact
            for fact in self._with_any(stems(text) or [""])
            if fact.path == place.path or (own and self._kinds[fact.path] in ("profile", "user"))
        ]
        if same := [
            fact for fact in facts if fold(fact.text).rstrip(".") == fold(text).rstrip(".")
        ]:
            return tuple(same)
        said = frozenset[str]().union(*(one.detail for one in statements)) or stems(text)
        facts = [
            fact
            for fact in facts
            if said and said <= self._stems(fact.text) and not (statements and self.reading(fact))
            if is_negated(fact.text) == is_negated(text) and is_understood(fact.text)
        ]
        scores = self.judge.similarities([text, *(f.text for f in facts)])[0][1:] if facts else []
        return tuple(fact for fact, score in zip(facts, scores, strict=True) if score >= PARAPHRASE)

    def _introduce(self, note: Note) -> None:
        subject = placement.subject_of(note.place)
        self._kinds[note.path] = note.type if subject == OWNER else subject.kind
        if subject != OWNER:
            self._homes.setdefault(subject, note.path)
            self.names.add(subject, *note.names)


def _with_caution(found: Comparison, new: Statement, fact: Fact, statements: int) -> Comparison:
    """Ask before retiring a bullet that has other statements too, or has no date."""
    if found is Comparison.EXTENDS and (
        statements > 1 or not fact.sources or fact.has("important")
    ):
        return Comparison.NONE
    undated = fact.said is None and new.stance == "holds" and not new.announces_change
    return (
        Comparison.DOUBTS if found is Comparison.REPLACES and (statements > 1 or undated) else found
    )
