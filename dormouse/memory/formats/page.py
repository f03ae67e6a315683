"""A note open for editing. Lines that an edit does not touch stay byte for byte."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, takewhile
from typing import TypeVar

from dormouse.lang.encoding import digest, split_lines
from dormouse.memory.formats.fact import BULLET, Fact, read_bullet
from dormouse.memory.formats.header import field_span
from dormouse.memory.formats.note import KNOWN_SECTIONS, Heading, Note, indent, read_note

_NEIGHBOURS = 24

Located = TypeVar("Located", Fact, Heading)


class Page:
    """Immutable: each edit gives a new page, so a change that fails halfway leaves no trace."""

    def __init__(self, path: str, text: str, lines: list[str] | None = None) -> None:
        self.path = path
        self.text = text
        self._lines = split_lines(text) if lines is None else lines
        first = self._lines[0] if self._lines else ""
        self._ending = first[len(first.rstrip("\r\n")) :] or "\n"
        # A last line with no ending is given one while it is edited, and loses it again after.
        self._open_end = bool(text) and not text.endswith(("\n", "\r"))
        if self._open_end:
            self._lines[-1] += self._ending

    @cached_property
    def note(self) -> Note:
        return read_note(self.path, self.text)

    def nested(self, fact: Fact) -> str:
        """The lines indented under a bullet, which go wherever it goes."""
        depth = indent(self._lines[fact.line - 1])
        below = islice(self._lines, fact.end, None)
        return "".join(takewhile(lambda line: indent(line) > depth, below))

    def without(self, fact: Fact, nested: str = "") -> "Page":
        page = self._spliced(fact.line - 1, fact.end + len(split_lines(nested)), "")
        # With a plain bullet next to it, taking it out cannot change how other lines read.
        if not nested and self._is_plain(fact) and self.text.count(f" ^{fact.id}") == 1:
            at = self._position(fact.line)
            neighbours = self.note.facts[max(at - 1, 0) : at + 2]
            if any(abs(f.line - fact.line) == 1 and self._is_plain(f) for f in neighbours):
                page._inherit(self.note, fact.line, at, at + 1, ())
        return page

    def replacing(self, fact: Fact, bullet: str) -> "Page":
        return self._spliced(fact.line - 1, fact.end, bullet)

    def appending(self, section: str, bullet: str, nested: str = "") -> "Page":
        """With `bullet` at the end of a section that exists."""
        end = self._last_written(*self._span(section))
        written = self._ended(bullet)
        page = self._spliced(end, end, written + nested)
        at = self._position(end + 1)
        last = self.note.facts[at - 1] if at else None
        # Directly below a plain bullet, another has the same section and status.
        if last and last.line == end and self._is_plain(last) and not nested:
            new = read_bullet(BULLET.sub("", written, 1), self.path)
            new = replace(new, section=last.section, status=last.status, written=written)
            if self._is_plain(new) and new.text and not self.note.fact(new.id):
                page._inherit(self.note, end + 1, at, at, (replace(new, line=end + 1),))
        return page

    def has_section(self, section: str) -> bool:
        return not section or self._heading(section) is not None

    def with_section(self, section: str) -> "Page":
        """With a new heading, in the order of `layout.SECTIONS`, or else above the last three."""
        key = section.casefold()
        below = KNOWN_SECTIONS[KNOWN_SECTIONS.index(key) + 1 if key in KNOWN_SECTIONS else -3 :]
        starts = (h.line - 1 for h in self.note.headings if h.text.casefold() in below)
        end = self._last_written(0, next(starts, len(self._lines)))
        return self._spliced(end, end, f"{self._ending}## {section}")

    def without_section(self, section: str) -> "Page":
        """The inverse of `with_section`, if the section is still empty."""
        if self._heading(section) is None:
            return self
        start, end = self._span(section)
        if self._last_written(start, end) > start:
            return self
        if start > 1 and not self._lines[start - 2].strip():
            return self._spliced(start - 2, start, "")
        # A bullet was put back after its blank line, and the spare one is now below the heading.
        return self._spliced(start - 1, min(start + 1, end), "")

    def field(self, key: str) -> str:
        """The lines of one frontmatter key, as written."""
        return "".join(self._lines[field_span(self._lines, key)]) if self.note.header_lines else ""

    def with_field(self, key: str, written: str) -> "Page":
        if not self.note.header_lines:
            return self._spliced(0, 0, self._ending.join(["---", written, "---"]))
        span = field_span(self._lines, key)
        return self._spliced(span.start, span.stop, written)

    def without_empty_header(self) -> "Page":
        return self._spliced(0, 2, "") if self.note.header_lines == 2 else self

    def neighbours(self, fact: Fact) -> tuple[str, ...]:
        """The order of the lines around a fact, as ids and digests, for `reinserting`."""
        keys = [key for key, _ in self._keys(fact.section)]
        at = keys.index(fact.id)
        return tuple(keys[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])

    def reinserting(self, fact: Fact, nested: str, orders: Iterable[Sequence[str]]) -> "Page":
        """With a removed bullet put back after the last line known to have been above it."""
        keys = self._keys(fact.section)
        present = [key for key, _ in keys]
        places = []
        for order in (order for order in orders if fact.id in order):
            above = order[: order.index(fact.id)]
            if anchors := [n for n, key in enumerate(above) if key and key in present]:
                at = present.index(above[anchors[-1]])
                blanks = above[anchors[-1] :].count("")
                while blanks and present[at + 1 : at + 2] == [""]:
                    at, blanks = at + 1, blanks - 1
                places.append(keys[at][1])
        if not places:
            return self.appending(fact.section, fact.written, nested)
        return self._spliced(max(places), max(places), self._ended(fact.written) + nested)

    def _is_plain(self, fact: Fact) -> bool:
        """A one-line, unindented bullet as Dormouse writes them, in a note without oddities."""
        odd = self._open_end or self.note.conflicted or fact.has("current") or fact.markup
        one_line = fact.written.startswith("- ") and fact.end == fact.line
        return one_line and not odd and fact.written.rstrip().endswith(f" ^{fact.id}")

    def _position(self, line: int) -> int:
        return bisect_left(self.note.facts, line, key=lambda fact: fact.line)

    def _inherit(self, old: Note, line: int, start: int, end: int, new: tuple[Fact, ...]) -> None:
        """Set `note` without parsing: `old`, with `new` for its facts `start:end` at `line`.

        Parsing after every edit would make a dream of thousands of facts quadratic.
        """
        shift = len(new) - (end - start)
        later = tuple(_moved(fact, shift) for fact in old.facts[end:])
        self.note = replace(
            old,
            text=self.text,
            facts=old.facts[:start] + new + later,
            headings=tuple(_moved(h, shift) if h.line >= line else h for h in old.headings),
            hidden=frozenset(n + shift if n >= line else n for n in old.hidden),
        )
        by_id = vars(self.note)["facts_by_id"] = old.facts_by_id.copy()
        by_id.update((fact.id, fact) for fact in new + later)
        for fact in old.facts[start:end]:
            del by_id[fact.id]

    def _keys(self, section: str) -> list[tuple[str, int]]:
        """A key for the note's start, each line, and each fact of `section`, with where it ends.

        Facts of other sections are left out, since they may be the ones that were moved.
        """
        facts = {fact.line - 1: fact for fact in self.note.facts}
        at = self.note.header_lines
        keys, seen = [("start", at)], Counter[str]()
        while at < len(self._lines):
            if fact := facts.get(at):
                at = fact.end
                if fact.section == section:
                    keys.append((fact.id, at))
            else:
                line, at = self._lines[at].strip(), at + 1
                seen[line] += 1
                keys.append((line and digest(line, seen[line], length=6), at))
        return keys

    def _heading(self, section: str) -> Heading | None:
        sections = (heading for heading in self.note.headings if heading.level > 1)
        return next((h for h in sections if h.text.casefold() == section.casefold()), None)

    def _span(self, section: str) -> tuple[int, int]:
        """The lines under a heading, up to the next one. The empty name is the top of the note."""
        heading = self._heading(section) if section else None
        start = heading.line if heading else self.note.header_lines
        ends = (
            h.line - 1 for h in self.note.headings if h.line > start and (section or h.level > 1)
        )
        return start, next(ends, len(self._lines))

    def _last_written(self, start: int, end: int) -> int:
        while end > start and not self._lines[end - 1].strip():
            end -= 1
        return end

    def _spliced(self, start: int, end: int, written: str) -> "Page":
        lines = self._lines[:start] + split_lines(self._ended(written)) + self._lines[end:]
        text = "".join(lines)
        if self._open_end:
            return Page(self.path, text.removesuffix(self._ending))
        return Page(self.path, text, lines)

    def _ended(self, written: str) -> str:
        return written if written.endswith(("\n", "\r")) or not written else written + self._ending


def _moved(part: Located, shift: int) -> Located:
    """Like `replace(part, line=...)`, and ten times as fast."""
    moved = object.__new__(type(part))
    vars(moved).update(vars(part), line=part.line + shift)
    return moved
