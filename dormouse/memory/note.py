"""A note: one markdown file, read into its frontmatter, headings and facts."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import PurePosixPath

from dormouse.memory import layout
from dormouse.memory.fact import BULLET, Fact, Status, iso_date, read_bullet
from dormouse.memory.header import header_length, read_header, words_of
from dormouse.memory.message import Origin
from dormouse.text.encoding import digest, split_lines, storable
from dormouse.text.words import fold

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(.*)")
_FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"[ \t]*([-*_])(?:[ \t]*\1){2,}\s*")
_CONTINUATION = re.compile(r"(?: {2}|\t)[ \t]*(?!\d+[.)]\s|[-*+]\s|>|```|~~~)\S")
_STATUSES: dict[str, Status] = {
    layout.HISTORY.casefold(): "superseded",
    layout.PENDING.casefold(): "pending",
}


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    line: int


@dataclass(frozen=True)
class Note:
    path: str
    text: str
    """The whole file. Line numbers count `split_lines(text)` from 1."""
    header: Mapping[str, object] = field(default_factory=dict)
    header_lines: int = 0
    headings: tuple[Heading, ...] = ()
    facts: tuple[Fact, ...] = ()
    problem: str | None = None

    def value(self, key: str) -> str:
        """A frontmatter value as text. Some tools nest theirs under `metadata`."""
        nested = self.header.get("metadata")
        value = self.header.get(key) or (nested.get(key) if isinstance(nested, dict) else None)
        return ", ".join(words_of(value))

    def flag(self, key: str) -> bool:
        return self.value(key).casefold() in ("true", "yes", "on", "1")

    @cached_property
    def stem(self) -> str:
        """The file's name as words."""
        stem = unicodedata.normalize("NFC", PurePosixPath(self.path).stem)
        return re.sub(r"[-_\s]+", " ", stem).strip()

    @cached_property
    def name(self) -> str:
        titles = (heading.text for heading in self.headings[:1] if heading.level == 1)
        stem = self.stem.title() if self.is_person and self.stem.islower() else self.stem
        return self.value("name") or self.value("title") or next(titles, "") or stem

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        given = self.header.get("aliases") or self.header.get("alias")
        listed = words_of(given.split(",") if isinstance(given, str) else given)
        return tuple(name for alias in listed if (name := alias.strip(" []\"'")))

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Its name, file name and aliases."""
        names = (self.name, self.stem, *self.aliases)
        return tuple({fold(name): name for name in reversed(names)}.values())[::-1]

    @property
    def description(self) -> str:
        return self.value("description")

    @property
    def keywords(self) -> str:
        """The file name and frontmatter values, which are searchable with the note."""
        return " ".join([self.stem, *words_of(dict(self.header))])

    @property
    def prose(self) -> list[str]:
        """The lines that are neither heading nor fact, down to History or Pending review."""
        lines = split_lines(self.text)
        end = next(
            (h.line - 1 for h in self.headings if h.text.casefold() in _STATUSES), len(lines)
        )
        taken = {heading.line for heading in self.headings}
        taken.update(number for fact in self.facts for number in range(fact.line, fact.end + 1))
        numbered = enumerate(lines[self.header_lines : end], self.header_lines + 1)
        return [line.strip() for number, line in numbered if line.strip() and number not in taken]

    @cached_property
    def type(self) -> str:
        stated = self.value("type").casefold()
        return layout.PERSON if stated == "person" else stated or layout.type_of(self.path)

    @cached_property
    def is_person(self) -> bool:
        return layout.PERSON in (self.type, layout.type_of(self.path))

    @cached_property
    def is_project(self) -> bool:
        return "project" in (self.type, layout.type_of(self.path))

    @cached_property
    def origin(self) -> Origin:
        """Whose words it holds."""
        if self.path.startswith(f"{layout.AGENTS}/"):
            return "agent"
        return "document" if self.value("origin").casefold() == "document" else "owner"

    @cached_property
    def generated(self) -> bool:
        """Written by Dormouse from other notes, so it holds no facts and is no evidence."""
        return self.path == layout.INDEX or self.flag("generated")

    @cached_property
    def pinned(self) -> bool:
        return self.flag("pinned")

    @cached_property
    def archived(self) -> bool:
        return self.flag("archived")

    @cached_property
    def last_verified(self) -> date | None:
        return iso_date(self.value("last_verified")[:10].replace("/", "-"))

    @property
    def ttl_days(self) -> int | None:
        days = self.value("ttl_days")
        return int(days) if re.fullmatch(r"[0-9]{1,5}", days) else None

    def unverified(self, today: date) -> bool:
        """Past `ttl_days`, counted from `last_verified` or, lacking that, from its newest fact."""
        since = self.last_verified or max((f.said for f in self.facts if f.said), default=None)
        if self.ttl_days is None or since is None or self.pinned or self.archived:
            return False
        return today - since > timedelta(self.ttl_days)

    @cached_property
    def place(self) -> layout.Place:
        section = layout.WHO if self.is_person else ""
        return layout.Place(self.path, self.name, self.type, section, self.aliases)

    def fact(self, id: str) -> Fact | None:
        return next((fact for fact in self.facts if fact.id == id), None)


def read_note(path: str, text: str) -> Note:
    lines = split_lines(text)
    length = header_length(lines)
    header, problem = read_header(lines[1 : length - 1]) if length else ({}, None)
    found = list(_outline(path, lines, length))
    note = Note(
        path,
        text,
        header,
        length,
        tuple(part for part in found if isinstance(part, Heading)),
        problem=problem and f"The frontmatter of {path} {problem}, so I ignore it. Simplify it.",
    )
    if note.generated or note.origin == "document":
        return note
    return replace(note, facts=tuple(_identified([f for f in found if isinstance(f, Fact)])))


def _outline(path: str, lines: list[str], at: int) -> Iterator[Heading | Fact]:
    """The headings and bullets that stand outside code fences."""
    fence = ""
    above: list[Heading] = []
    while at < len(lines):
        start, line = at, lines[at]
        at += 1
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip(" \t\r\n`~") else fence
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif found := _HEADING.match(line):
            heading = Heading(
                storable(found[2].strip()).removesuffix(f" {found[1]}"), len(found[1]), at
            )
            above = [*(h for h in above if h.level < heading.level), heading]
            yield heading
        elif (bullet := BULLET.match(line)) and not _RULE.fullmatch(line):
            while at < len(lines) and _CONTINUATION.match(lines[at]):
                at += 1
            written = "".join(lines[start:at])
            sections = [heading.text for heading in above if heading.level > 1]
            keys = [section.casefold() for section in sections]
            fact = read_bullet(written[bullet.end() :], path)
            if fact.text and layout.EVIDENCE.casefold() not in keys:
                yield replace(
                    fact,
                    section=sections[-1] if sections else "",
                    status=next((_STATUSES[key] for key in keys if key in _STATUSES), "current"),
                    line=start + 1,
                    written=written,
                )


def _identified(facts: list[Fact]) -> Iterator[Fact]:
    """Give a bullet with no id, or a duplicate one, an id derived from its path and text."""
    written = {fact.id for fact in facts}
    taken: set[str] = set()
    repeats: dict[str, int] = {}
    for fact in facts:
        id = fact.id
        while not id or id in taken or (id != fact.id and id in written):
            repeats[fact.text] = repeats.get(fact.text, 0) + 1
            id = f"f{digest(fact.path, fact.text, repeats[fact.text])}"
        taken.add(id)
        yield fact if id == fact.id else replace(fact, id=id)
