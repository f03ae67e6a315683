"""The notes as the page shows them: each fact with its source, and every secret masked."""

from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from dormouse.home import Home
from dormouse.memory import Fact, Message, Note, read_note, sessions
from dormouse.memory.secrets import Secrets

_SHORTEST_KEY = 12  # a server that wants no key is often given a word such as "none" for one


@dataclass(frozen=True, eq=False)
class ShownFact:
    fact: Fact
    text: str
    source: Message | None
    source_text: str
    replaced: list["ShownFact"] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class ShownNote:
    note: Note
    prose: str
    facts: list[ShownFact]
    related: dict[str, Note] = field(default_factory=dict)
    """By path, the people and projects that it names, and the notes that name it."""


class NoteReader:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._notes = [n for n in home.memory.notes.all() if not n.generated]
        self._cited = {s.id for note in self._notes for fact in note.facts for s in fact.sources}
        self._day = cache(self._read_day)
        self._distinctive = home.recall.secrets()
        keys = enumerate(key for key in home.settings.secrets if len(key) >= _SHORTEST_KEY)
        self._distinctive.values |= {f"[secret:settings:{number}]": key for number, key in keys}
        self.secrets = deepcopy(self._distinctive)
        """It gains every value that is read, for text whose note is not known."""

    def notes(self) -> dict[str, ShownNote]:
        """By path."""
        shown = {note.path: self._read_note(note) for note in self._notes}
        by_id = {each.fact.id: each for note in shown.values() for each in note.facts}
        for old in by_id.values():
            if old.fact.successor and (new := by_id.get(old.fact.successor.id)):
                new.replaced.append(old)
        watched = self._home.recall.names().watched
        for each in shown.values():
            for text in (each.prose, *(fact.text for fact in each.facts)):
                for named in watched.named_in(text):
                    if (other := shown.get(named.path)) and other is not each:
                        each.related[named.path] = other.note
                        other.related[each.note.path] = each.note
        return {path: each for path, each in shown.items() if each.note.type != "routine"}

    def _read_note(self, note: Note) -> ShownNote:
        """It is masked whole, since a heading may be all that says what a line holds."""
        own = Secrets()
        text = own.mask_note(note)
        self.secrets.values |= own.values
        masked = note if text == note.text else read_note(note.path, text)
        texts = [fact.text for fact in masked.facts]
        if len(texts) != len(note.facts):  # a secret spans several lines
            texts = [own.mask(fact.text) for fact in note.facts]
        sources = [self._source(fact) for fact in note.facts]
        parts = ["\n".join([masked.description, *masked.prose]).strip()]
        for text, (_, said, session) in zip(texts, sources, strict=True):
            parts += [session.mask_known(text), said]
        # A plain word is masked only nearby: a password "pineapple" must not hide an allergy.
        # As one text, since each call takes longer the more secrets there are.
        joined = "\0".join(part.replace("\0", "") for part in parts)
        prose, *parts = self._distinctive.mask_known(own.mask_known(joined)).split("\0")
        rows = zip(note.facts, parts[::2], sources, parts[1::2], strict=True)
        facts = [ShownFact(fact, text, source[0], said) for fact, text, source, said in rows]
        return ShownNote(note, prose, facts)

    def _source(self, fact: Fact) -> tuple[Message | None, str, Secrets]:
        """The message, its masked text, and the secrets of its session."""
        for source in fact.sources:
            if found := self._day(source.day).get(source.id):
                return found
        moved = self._home.memory.source(fact)  # by a change of time zone
        return self._day(moved.day)[moved.id] if moved else (None, "", Secrets())

    def _read_day(self, day: date) -> dict[str, tuple[Message, str, Secrets]]:
        found: dict[str, tuple[Message, str, Secrets]] = {}
        for session in sessions(self._home.memory.journal.day(day).messages):
            if any(message.id in self._cited for message in session):
                texts = (secrets := Secrets()).mask_messages(session)
                self.secrets.values |= secrets.values
                found |= {m.id: (m, text, secrets) for m, text in zip(session, texts, strict=True)}
        return found


def timeline(facts: list[ShownFact]) -> list[tuple[date, str, ShownFact]]:
    """When each was learned, changed another or was retired with no successor. Newest first."""
    events = []
    for each in sorted(facts, key=lambda each: each.source.time.timestamp() if each.source else 0):
        fact = each.fact
        if fact.said and fact.status != "pending":
            events.append((fact.said, "changed" if each.replaced else "learned", each))
        if fact.status == "superseded" and fact.until and not fact.successor:
            events.append((fact.until, "retired", each))
    return sorted(events, key=lambda event: (event[0], event[1] != "learned"))[::-1]
