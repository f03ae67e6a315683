"""What is on file, read as statements, so that a new fact can be placed and compared."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from dormouse.dream import shelves
from dormouse.dream.conflicts import Bearing, bearing
from dormouse.dream.lexicon import mentions, stems
from dormouse.dream.reader import Reader
from dormouse.dream.statements import Statement
from dormouse.dream.subjects import OWNER, Cast, Subject
from dormouse.memory import Fact, Note, Place, Shelf, folded, layout

Likeness = Callable[[str, Sequence[str]], list[float]]
"""How close in meaning one text is to each of some others: about 0 unrelated, 1 the same."""

PARAPHRASE = 0.75
_FIRST_PERSON = re.compile(r"\b(?:my|our)\b|^(?:i|we)\b", re.IGNORECASE)
_NOBODY = {"owner", "user", "me", "unknown"}


@dataclass(frozen=True)
class Clash:
    """The current facts that a sentence bears on."""

    repeats: tuple[Fact, ...] = ()
    extends: tuple[Fact, ...] = ()
    replaces: tuple[Fact, ...] = ()
    doubts: tuple[Fact, ...] = ()
    outdated_by: tuple[Fact, ...] = ()


def unmeasured(_: str, others: Sequence[str]) -> list[float]:
    return [0.0] * len(others)


class Known:
    def __init__(
        self, shelf: Shelf, owner_name: str | None = None, likeness: Likeness = unmeasured
    ) -> None:
        self.cast = Cast()
        self.likeness = likeness
        self._owner_name = owner_name
        self._readings: dict[tuple[str, str], list[Statement]] = {}
        self.look(shelf)

    def look(self, shelf: Shelf) -> None:
        """Take in the notes as they are now."""
        self.shelf = shelf
        self.notes = {n.path: n for n in shelf.all() if n.origin == "owner" and not n.generated}
        self.profile = shelf.profile(self._owner_name)
        self._homes: dict[Subject, str] = {}
        for note in self.notes.values():
            self._introduce(note)
        for name in (self._owner_name, self.profile.name):
            self.call_owner(name)
        # Reading "Priya is my sister" is what teaches the cast who "my sister" is.
        for note in self.notes.values():
            if note.is_person or note.path == shelves.new_place(Subject("pet")).path:
                for fact in note.facts:
                    if fact.status == "current" and mentions("my|our|called|named", fact.text):
                        self.reading(fact)

    def refresh(self, paths: Iterable[str]) -> None:
        for note in filter(None, map(self.shelf.get, paths)):
            if not note.generated:
                self.notes[note.path] = note
                self._introduce(note)

    def call_owner(self, name: str | None) -> None:
        if name and name.casefold() not in _NOBODY and not self.cast.called(name):
            self.cast.add(OWNER, name)

    def current(self) -> list[Fact]:
        return [f for note in self.notes.values() for f in note.facts if f.status == "current"]

    def reading(self, fact: Fact) -> list[Statement]:
        if (key := (fact.path, fact.text)) not in self._readings:
            self._readings[key] = self.read(fact.text, self.notes[fact.path].place)
        return self._readings[key]

    def read(self, text: str, place: Place | None = None) -> list[Statement]:
        """The statements in a sentence, as it would be understood in that note."""
        subject = shelves.subject_of(place) if place else OWNER
        self.cast.add(subject)
        return Reader(self.cast).fact(text, subject)

    def choose(self, text: str, statements: Sequence[Statement], asked: Place | None) -> Place:
        """The note and section for a sentence, where the note may have been asked for."""
        if asked:
            return shelves.in_section(asked, statements[0]) if statements else asked
        if statements:
            return self.place(statements[0])
        named = self.cast.named_in(text, "person", "project")
        return self.place_of(named[0]) if len(named) == 1 else shelves.MISCELLANY

    def place(self, statement: Statement) -> Place:
        subject = statement.filed_under
        if subject.kind == "owner":
            return shelves.owners_place(statement, self.profile)
        return shelves.in_section(self.place_of(subject), statement)

    def place_of(self, subject: Subject) -> Place:
        path = self._homes.get(subject)
        return self.notes[path].place if path else shelves.new_place(subject)

    def clash(
        self,
        text: str,
        statements: Sequence[Statement],
        place: Place,
        is_newer: Callable[[Fact], bool] = lambda _: False,
    ) -> Clash:
        """Compare a sentence with what is current. `is_newer` picks the facts said after it."""
        found: dict[Bearing, dict[Fact, None]] = {kind: {} for kind in Bearing}
        outdated_by, repeated = [], set()
        for new in statements:
            for fact in self._about(new, place):
                olds = self.reading(fact)
                for old in olds:
                    forward = bearing(new, old)
                    if forward is Bearing.REPEATS:
                        repeated.add(new)
                    elif Bearing.REPLACES in (forward, bearing(old, new)) and is_newer(fact):
                        outdated_by += [fact] if bearing(old, new) is Bearing.REPLACES else []
                        continue
                    found[_tempered(forward, new, fact, len(olds))][fact] = None
        everything_repeats = bool(statements) and repeated >= set(statements)
        repeats = tuple(found[Bearing.REPEATS]) if everything_repeats else ()
        return Clash(
            repeats or self._worded_alike(text, statements, place),
            tuple(found[Bearing.EXTENDS]),
            tuple(found[Bearing.REPLACES]),
            tuple(found[Bearing.DOUBTS]),
            tuple(outdated_by),
        )

    def _about(self, statement: Statement, place: Place) -> Iterable[Fact]:
        """The current facts that could bear on a statement."""
        own = {place.path, self._homes.get(statement.subject), layout.RULES.path}
        ties = "role" in (statement.relation.name, *statement.relation.also_ends)
        for note in self.notes.values():
            whole = note.path in own or note.type in ("profile", "user")
            if not whole and (note.is_project or (note.is_person and not ties)):
                continue
            for fact in note.facts:
                # In other notes a bare "Lives in York" could be about anybody.
                is_current = fact.status == "current" and fact.done is None
                if is_current and (whole or _FIRST_PERSON.search(fact.text)):
                    yield fact

    def _worded_alike(
        self, text: str, statements: Sequence[Statement], place: Place
    ) -> tuple[Fact, ...]:
        """Repeats that the patterns cannot see, since they cannot read one of the two."""
        note = self.notes.get(place.path)
        facts = [fact for fact in note.facts if fact.status == "current"] if note else []
        if same := [
            fact for fact in facts if folded(fact.text).rstrip(".") == folded(text).rstrip(".")
        ]:
            return tuple(same)
        said = frozenset[str]().union(*(one.detail for one in statements)) or stems(text)
        facts = [
            fact
            for fact in facts
            if said and said <= stems(fact.text) and not (statements and self.reading(fact))
            if is_denial(fact.text) == is_denial(text)
        ]
        scores = self.likeness(text, [fact.text for fact in facts]) if facts else []
        return tuple(fact for fact, score in zip(facts, scores, strict=True) if score >= PARAPHRASE)

    def _introduce(self, note: Note) -> None:
        if (subject := shelves.subject_of(note.place)) != OWNER:
            self._homes.setdefault(subject, note.path)
            self.cast.add(subject, *note.names)


def is_denial(text: str) -> bool:
    return mentions(
        r"not|no|never|\w+n['’]t|dont|cannot|stopped|quit|nicht|kein\w*|pas|не|不", text
    )


def _tempered(found: Bearing, new: Statement, fact: Fact, statements: int) -> Bearing:
    """Be slower to retire a bullet that says more besides, or that has no date to compare."""
    if found is Bearing.EXTENDS and (statements > 1 or not fact.sources or fact.has("important")):
        return Bearing.NONE
    undated = fact.said is None and new.stance == "holds" and not new.announces_change
    return Bearing.DOUBTS if found is Bearing.REPLACES and (statements > 1 or undated) else found
