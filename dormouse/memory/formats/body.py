"""Reading what follows a note's frontmatter: its headings, and its bullets with their status."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from dormouse.lang.encoding import digest, storable
from dormouse.memory import layout
from dormouse.memory.formats.fact import BULLET, Fact, Status, read_bullet
from dormouse.memory.formats.markup import comment_closer, without_comments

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
