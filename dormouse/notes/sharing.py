"""The home as another agent sees it: without what the owner keeps out.

Every read made for an agent runs on a `SharedHome`, so no operation has to filter its own results.
"""

import re
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from datetime import date
from itertools import dropwhile, takewhile

from dormouse.home import Home
from dormouse.lang.encoding import split_lines
from dormouse.lang.words import terms, words
from dormouse.memory import Day, Fact, Message, Note, read_note
from dormouse.memory.formats.fact import KEPT_OUT
from dormouse.memory.history import History, Record
from dormouse.memory.journal import Journal
from dormouse.memory.notes import Notes
from dormouse.notes import why
from dormouse.recall import Passage, Scope

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_CITED = re.compile(r"#\^([mf][0-9a-f]{12})")


class SharedHome(Home):
    """For one request, and for reading only. With `for_work`, recall sees work notes alone."""

    def __init__(self, home: Home, *, for_work: bool = False) -> None:
        vars(self).update(vars(home))
        self._kept_out = KeptOut(home)
        if self._kept_out.ids:
            self.memory = copy(home.memory)
            self.memory.notes = _SharedNotes(home.memory.notes, self._kept_out)
            self.memory.journal = _SharedJournal(home.memory.journal, self._kept_out)
            self.memory.history = _SharedHistory(home.memory.history, self._kept_out)
        self._notes = home.memory.notes
        self._recall = home.recall.within(Scope(self._allows, for_work))

    def _allows(self, passage: Passage) -> bool:
        kept_out = self._kept_out
        if not kept_out.ids:
            return True
        if passage.kind == "message":
            return self.memory.journal.get(passage.source, passage.day) is not None
        note = self.memory.notes.get(passage.path)
        if note is None:  # a remark typed into a day of the journal has no note either
            return False
        if passage.kind == "fact":
            return not kept_out.has_fact(passage.source, passage.text)
        # The index has no line numbers, so prose that may hold a removed line is left out whole.
        is_whole = note is self._notes.get(note.path)
        return is_whole or not (note.generated or kept_out.is_touched_by(passage.text))


class KeptOut:
    """The facts that the owner keeps out, and whatever would give one away.

    Text is matched by its words, and a doubt counts against showing it.
    """

    def __init__(self, home: Home) -> None:
        notes = home.memory.notes.all()
        facts = _with_versions([fact for note in notes for fact in note.facts])
        self.ids = {fact.id for fact in facts}
        self._claims: list[set[str]] = []
        self._proper: set[str] = set()
        for fact in facts:
            # Whom it is about is no secret: the owner, a person, or the project that it is under.
            subjects = (n for n in notes if n.is_profile or (n.is_project and n.path == fact.path))
            names = set(terms(" ".join([home.owner, *(a for n in subjects for a in n.names)])))
            text = _ISO_DATE.sub("", fact.text)
            self._claims.append(set(terms(text)) - names or set(terms(text)))
            self._proper |= set(_proper_terms(text)) - names
        self.ids |= why.replies_using(home, self.ids) if facts else set()
        self.ids |= {id for fact in facts for id in _sources_and_replies(home, fact)}

    def has_fact(self, id: str, text: str) -> bool:
        return id in self.ids or self.is_repeated_by(text)

    def has_message(self, message: Message) -> bool:
        """A model rewords what it repeats, so one shared word is enough in a reply."""
        gives_away = self.is_touched_by if message.by_assistant else self.is_repeated_by
        return message.id in self.ids or gives_away(message.text)

    def has_line(self, line: str) -> bool:
        return not self.ids.isdisjoint(_CITED.findall(line)) or self.is_repeated_by(line)

    def is_repeated_by(self, text: str) -> bool:
        """Whether it has most of one fact's words, or a name that is in one, such as a drug's."""
        said = set(terms(text))
        most = (2 * len(claim & said) > len(claim) for claim in self._claims)
        return any(most) or not said.isdisjoint(self._proper)

    def is_touched_by(self, text: str) -> bool:
        said = set(terms(text))
        return any(claim & said for claim in self._claims)


def _with_versions(facts: list[Fact]) -> list[Fact]:
    """Those that are marked, those that they replaced, and those proposed in their place."""
    found = {fact.id: fact for fact in facts if fact.has(KEPT_OUT)}
    while found and (
        more := {
            fact.id: fact
            for fact in facts
            if fact.id not in found
            if (fact.successor.id if fact.successor else fact.mark("replaces")) in found
        }
    ):
        found |= more
    return list(found.values())


def _proper_terms(text: str) -> Iterator[str]:
    for word in words(text):
        written = text[word.start : word.end]
        if word.exact or written.isupper() or (word.start and written.istitle()):
            yield word.term


def _sources_and_replies(home: Home, fact: Fact) -> Iterator[str]:
    for source in fact.sources:
        yield source.id
        if said := home.memory.journal.get(source.id, source.day):
            day = home.memory.journal.day(said.day).messages
            later = (m for m in day[day.index(said) :] if m.conversation == said.conversation)
            replies = dropwhile(lambda message: not message.by_assistant, later)
            yield from (reply.id for reply in takewhile(lambda m: m.by_assistant, replies))


class _SharedNotes(Notes):
    def __init__(self, notes: Notes, kept_out: KeptOut) -> None:
        vars(self).update(vars(notes))
        self._whole, self._kept_out = notes, kept_out
        self._shown: dict[str, Note | None] = {}

    def all(self) -> list[Note]:
        return [shown for note in self._whole.all() if (shown := self.get(note.path))]

    def get(self, path: str) -> Note | None:
        if path not in self._shown:
            note = self._whole.get(path)
            self._shown[path] = note and self._redacted(note)
        return self._shown[path]

    def _redacted(self, note: Note) -> Note | None:
        """None if its name gives a fact away, or nothing else is left in it."""
        kept_out = self._kept_out
        if any(map(kept_out.is_repeated_by, (note.name, note.stem))):
            return None
        lines = split_lines(note.text)
        hidden = {number for number, line in enumerate(lines, 1) if kept_out.has_line(line)}
        for fact in note.facts:  # another fact from the same message stays
            span = set(range(fact.line, fact.end + 1))
            hidden = hidden | span if kept_out.has_fact(fact.id, fact.text) else hidden - span
        if not hidden:
            return note
        text = "".join(line for number, line in enumerate(lines, 1) if number not in hidden)
        rest = read_note(note.path, text)
        return rest if rest.facts or rest.prose else None


class _SharedJournal(Journal):
    def __init__(self, journal: Journal, kept_out: KeptOut) -> None:
        vars(self).update(vars(journal))
        self._whole, self._kept_out = journal, kept_out

    def get(self, id: str, near: date | None = None) -> Message | None:
        message = self._whole.get(id, near)
        return None if message is None or self._kept_out.has_message(message) else message

    def day(self, day: date | str) -> Day:
        whole = self._whole.day(day)
        entries = (e for e in whole.entries if not self._kept_out.has_message(e.message))
        return replace(whole, entries=tuple(entries), loose=())


class _SharedHistory(History):
    def __init__(self, history: History, kept_out: KeptOut) -> None:
        vars(self).update(vars(history))
        self._kept_out = kept_out

    def latest(self, limit: int | None = None) -> list[Record]:
        return [record for record in super().latest() if self._is_shown(record)][:limit]

    def _is_shown(self, record: Record) -> bool:
        change, kept_out = record.change, self._kept_out
        if any(kept_out.has_fact(f.id, f.text) for f in (*change.facts, *change.old_facts)):
            return False
        return not kept_out.is_repeated_by(f"{change.summary} {change.reason}")
