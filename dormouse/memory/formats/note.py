"""A note: one markdown file, read into its frontmatter, headings and facts."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import PurePosixPath

from dormouse.lang.encoding import digest, split_lines, storable
from dormouse.lang.translation import _
from dormouse.lang.words import fold
from dormouse.memory import layout
from dormouse.memory.formats.fact import BULLET, Fact, Status, iso_date, read_bullet
from dormouse.memory.formats.header import header_length, read_header, words_of
from dormouse.memory.formats.markup import comment_closer, without_comments
from dormouse.memory.formats.origin import Attributed, Origin

FENCE = re.compile(r"[ \t]*(`{3,}(?!.*`)|~{3,})")
STATUSES: dict[str, Status] = {
    layout.HISTORY.casefold(): "superseded",
    layout.PENDING.casefold(): "pending",
}
KNOWN_SECTIONS = [name.casefold() for name in layout.SECTIONS]
OVERVIEW_LINE = re.compile(r"(?m)^> \*\*[\w ]+:\*\* .*\[↓\]\(#\^f[0-9a-f]{12}\)\s*$")

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t\xa0]+(.*)")
_RULE = re.compile(r"[ \t]*([-*_])(?:[ \t]*\1){2,}\s*")
_CONTINUATION = re.compile(
    rf"(?!{BULLET.pattern})(?: {{2}}|\t)[ \t]*(?![-*+]\s|>|```|~~~|<!--|%%)\S"
)
_CONFLICT = re.compile(r"([<|=>])\1{6}(?:\s|$)")
_UNTIL_MARK = re.compile(r" · until \d{4}-\d\d-\d\d$")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int
    line: int


@dataclass
class Body:
    headings: list[Heading] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    hidden: set[int] = field(default_factory=set)
    conflicted: bool = False


def read_body(
    path: str, lines: Sequence[str], at: int, section_kind: Callable[[str], str | None]
) -> Body:
    """Read from index `at`. Code fences and comments hold neither headings nor facts."""
    body = Body()
    fence, in_conflict = "", False
    above: list[Heading] = []
    parent: Fact | None = None
    last_closer = {
        closer: next((n for n in reversed(range(len(lines))) if closer in lines[n]), -1)
        for closer in ("-->", "%%", ">>>>>>>")
    }
    while at < len(lines):
        start, line = at, lines[at]
        at += 1
        if fence:
            fence = "" if line.strip().startswith(fence) and not line.strip(" \t\r\n`~") else fence
            continue
        if opening := FENCE.match(line):
            fence = opening[1]
            continue
        marker = _CONFLICT.match(line)
        if marker and (in_conflict or (marker[1] == "<" and last_closer[">>>>>>>"] > start)):
            body.conflicted, in_conflict = True, marker[1] != ">"
            body.hidden.add(at)
        elif found := _HEADING.match(line):
            heading = Heading(_title(found[2], found[1]), len(found[1]), at)
            above, parent = [*(h for h in above if h.level < heading.level), heading], None
            body.headings.append(heading)
        elif (bullet := BULLET.match(line)) and not _RULE.fullmatch(line):
            while at < len(lines) and _CONTINUATION.match(lines[at]):
                at += 1
            written = "".join(lines[start:at])
            sections = [heading.text for heading in above if heading.level > 1]
            fact = read_bullet(written[bullet.end() :], path)
            fact = replace(fact, section="".join(sections[-1:]), line=start + 1, written=written)
            parent = parent if parent and indent(line) > indent(parent.written) else None
            # Dormouse's own bullets have ids. Its `until` mark, typed by hand, counts too.
            ours = bool(fact.id or _UNTIL_MARK.search(fact.text))
            ours = ours or bool(parent and parent.status != "current")
            if placed := _with_status(fact, sections, section_kind, ours):
                parent = parent or placed
                body.facts.append(replace(placed, status="pending") if in_conflict else placed)
        elif OVERVIEW_LINE.match(line) or (
            line.lstrip().startswith(("<!--", "%%")) and not without_comments(line).strip()
        ):
            body.hidden.add(at)
        closer = comment_closer("".join(lines[start:at])) if "<" in line or "%" in line else None
        # A comment that is never closed is taken as text, or it would hide the rest of the note.
        if closer and last_closer[closer] >= at:
            first = start if line.lstrip().startswith(("<!--", "%%")) else at
            at = next(n for n in range(at, len(lines)) if closer in lines[n]) + 1
            body.hidden.update(range(first + 1, at + 1))
    body.facts = list(_identified(body.facts))
    return body


def indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _title(written: str, hashes: str) -> str:
    """A known section may be typed as `History:` or `**History**`."""
    text = storable(without_comments(written).strip()).removesuffix(f" {hashes}")
    bare = text.strip(" *_:：.\xa0")
    return bare if bare.casefold() in KNOWN_SECTIONS else text


def _with_status(
    fact: Fact, sections: list[str], section_kind: Callable[[str], str | None], ours: bool
) -> Fact | None:
    """None if the bullet is no fact. See "Status" in docs/memory.md."""
    known = [section for section in sections if section.casefold() in KNOWN_SECTIONS[-3:]]
    if not fact.text or "evidence" in map(section_kind, known):
        return None
    section = next((section for section in known if section.casefold() in STATUSES), None)
    if section is None or fact.has("current"):
        return fact
    if ours or section_kind(section):
        return replace(fact, status=STATUSES[section.casefold()])
    # If Dormouse ever rewrites this bullet it gains an id, and the mark then keeps it current.
    return fact.marked(current=True)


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


@dataclass(frozen=True)
class Note(Attributed):
    path: str
    text: str
    """The whole file. Line numbers count `split_lines(text)` from 1."""
    header: Mapping[str, object] = field(default_factory=dict)
    header_lines: int = 0
    headings: tuple[Heading, ...] = ()
    facts: tuple[Fact, ...] = ()
    hidden: frozenset[int] = frozenset()
    """The numbers of the lines that are comments or merge conflict markers."""
    conflicted: bool = False
    """It has an unresolved merge conflict, so it is not edited."""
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
        """The lines that are neither heading nor fact, down to Dormouse's own last sections."""
        return list(self.prose_by_line.values())

    @property
    def prose_by_line(self) -> dict[int, str]:
        lines = split_lines(self.visible)
        end = next((h.line - 1 for h in self.headings if self.section_kind(h.text)), len(lines))
        taken = {heading.line for heading in self.headings}
        taken.update(number for fact in self.facts for number in range(fact.line, fact.end + 1))
        numbered = enumerate(lines[self.header_lines : end], self.header_lines + 1)
        return {n: line.strip() for n, line in numbered if line.strip() and n not in taken}

    @property
    def visible(self) -> str:
        """The text with its hidden lines emptied, so that line numbers still hold."""
        if not self.hidden:
            return self.text
        numbered = enumerate(split_lines(self.text), 1)
        return "".join("\n" if number in self.hidden else line for number, line in numbered)

    def section_kind(self, heading: str) -> str | None:
        """`history`, `pending` or `evidence`, if all that is under this heading counts as such.

        In other notes these headings may be the owner's own, as History is in a health note.
        """
        if self.type in ("rule", "rules", "lessons") or self.path.startswith("procedural/"):
            kinds = {layout.HISTORY: "history", layout.PENDING: "pending"}
        elif self.is_profile:
            kinds = {layout.EVIDENCE: "evidence", layout.PENDING: "pending"}
        else:
            return None
        return next((kind for name, kind in kinds.items() if fold(name) == fold(heading)), None)

    @cached_property
    def type(self) -> str:
        stated = self.value("type").casefold()
        return layout.PERSON if stated == "person" else stated or layout.type_of(self.path)

    @cached_property
    def is_person(self) -> bool:
        return layout.PERSON in (self.type, layout.type_of(self.path))

    @cached_property
    def is_profile(self) -> bool:
        """The owner's, or another person's."""
        return self.is_person or layout.type_of(self.path) == "profile"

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

    @property
    def expires(self) -> date | None:
        """`ttl_days` after `last_verified` or, lacking that, after its newest fact."""
        since = self.last_verified or max((f.said for f in self.facts if f.said), default=None)
        if self.ttl_days is None or since is None or self.pinned or self.archived:
            return None
        return since + timedelta(self.ttl_days) if (date.max - since).days > self.ttl_days else None

    def unverified(self, today: date) -> bool:
        return self.expires is not None and today > self.expires

    @cached_property
    def place(self) -> layout.Place:
        section = layout.WHO if self.is_person else ""
        return layout.Place(self.path, self.name, self.type, section, self.aliases)

    def fact(self, id: str) -> Fact | None:
        return self.facts_by_id.get(id)

    @cached_property
    def facts_by_id(self) -> dict[str, Fact]:
        return {fact.id: fact for fact in self.facts}


def read_note(path: str, text: str) -> Note:
    lines = split_lines(text)
    length = header_length(lines)
    header, problem = read_header(lines[:length]) if length else ({}, None)
    problem = problem and _(
        "The frontmatter of {path} {problem}, so I ignore it. Simplify it."
    ).format(path=path, problem=problem)
    note = Note(path, text, header, length)
    body = read_body(path, lines, length, note.section_kind)
    if body.conflicted:
        problem = _(
            "{path} has merge conflict markers. Until you resolve them I do not edit it, and "
            "the facts between them are pending."
        ).format(path=path)
    has_facts = not (note.generated or note.is_document or note.type == "routine")
    return replace(
        note,
        headings=tuple(body.headings),
        facts=tuple(body.facts) if has_facts else (),
        hidden=frozenset(body.hidden),
        conflicted=body.conflicted,
        problem=problem,
    )
