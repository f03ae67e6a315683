"""The notes as the page shows them: each fact with its source, and every secret masked."""

import re
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from dormouse.home import Home
from dormouse.memory import Fact, Message, Note, read_note, sessions
from dormouse.memory.formats.note import indent
from dormouse.memory.secrets import Secrets

_SHORTEST_KEY = 12  # a server that wants no key is often given a word such as "none" for one
# Bold, code, [[note|label]] and [label](address). A single * or _ is too often meant as it is.
_MARKDOWN = re.compile(
    r"(?<![\w*])\*\*(?P<bold>[^*\s][^*\n]{0,300})\*\*(?![\w*])|(?<!`)`(?P<code>[^`\n]+)`(?!`)"
    r"|!?\[\[(?P<note>[^\[\]|\n]+)(?:\|(?P<label>[^\[\]\n]+))?\]\]"
    r"|!?\[(?!secret)(?P<words>[^\[\]\n]+)\](?=\(\S)"
)


@dataclass(frozen=True, eq=False)
class ShownFact:
    fact: Fact
    text: str
    source: Message | None
    source_text: str
    depth: int
    replaced: list["ShownFact"] = field(default_factory=list)


@dataclass(frozen=True)
class Paragraph:
    """Lines of a note with no fact or heading between them."""

    section: str
    text: str
    start: int
    """How many characters of the note's prose come before it."""


@dataclass(frozen=True, eq=False)
class ShownNote:
    note: Note
    parts: list[Paragraph | ShownFact]
    """In the order of the file."""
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
            for part in each.parts:
                for named in watched.named_in(part.text):
                    if (other := shown.get(named.path)) and other is not each:
                        each.related[named.path] = other.note
                        other.related[each.note.path] = each.note
        return {path: each for path, each in shown.items() if each.note.type != "routine"}

    def _read_note(self, note: Note) -> ShownNote:
        """It is masked whole, since a heading may be all that says what a line holds."""
        own = Secrets()
        text = own.mask_note(note)
        masked = note if text == note.text else read_note(note.path, text)
        texts = [fact.text for fact in masked.facts]
        if len(texts) != len(note.facts):  # a secret spans several lines
            texts = [own.mask(fact.text) for fact in note.facts]
        runs = _prose(masked)
        parts = ["\n".join(lines) for lines in runs.values()]
        self.secrets.values |= own.values
        sources = [self._source(fact) for fact in note.facts]
        for text, (_, said, session) in zip(texts, sources, strict=True):
            parts += [session.mask_known(text), said]
        # A plain word is masked only nearby: a password "pineapple" must not hide an allergy.
        # As one text, since each call takes longer the more secrets there are.
        joined = "\0".join(part.replace("\0", "") for part in parts)
        done = iter(self._distinctive.mask_known(own.mask_known(joined)).split("\0"))
        placed: list[tuple[int, Paragraph | ShownFact]] = []
        start, facts, indents = 0, [], list[int]()
        for line, section in runs:
            placed.append((line, Paragraph(section, text := _plain(next(done)), start)))
            start += len(text)
        for fact, (message, *_) in zip(note.facts, sources, strict=True):
            indents = [*(n for n in indents if n < indent(fact.written)), indent(fact.written)]
            text = next(done) if fact.has_stored_id else _plain(next(done))
            facts.append(ShownFact(fact, text, message, next(done), len(indents) - 1))
            placed.append((fact.line, facts[-1]))
        return ShownNote(note, [part for _, part in sorted(placed, key=lambda p: p[0])], facts)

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


def _prose(note: Note) -> dict[tuple[int, str], list[str]]:
    """Each run of lines, by the line and the section of the heading or fact above it."""
    runs = {(0, ""): [note.description]} if note.description else {}
    starts = {fact.line: fact.section for fact in note.facts}
    starts |= {heading.line: heading.text if heading.level > 1 else "" for heading in note.headings}
    above, lines = (0, ""), note.prose_by_line
    for number in sorted({*starts, *lines}):
        if number in starts:
            above = (number + 1, starts[number])
        else:
            runs.setdefault(above, []).append(lines[number])
    return runs


def _plain(markdown: str) -> str:
    def words(found: re.Match[str]) -> str:
        if found["label"]:
            return f"{found['label']} ({found['note']})"
        if found["words"]:
            return f"{found['words']} "
        return found["code"] or found["note"] or _plain(found["bold"])

    return _MARKDOWN.sub(words, markdown)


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
