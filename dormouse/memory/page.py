"""A note open for editing. Lines that an edit does not touch stay byte for byte."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import takewhile

from dormouse.memory import layout
from dormouse.memory.fact import Fact
from dormouse.memory.header import field_span
from dormouse.memory.note import Heading, Note, read_note
from dormouse.text.encoding import digest, split_lines

_LAST_SECTIONS = [name.casefold() for name in (layout.EVIDENCE, layout.PENDING, layout.HISTORY)]
_NEIGHBOURS = 24


class Page:
    """Immutable: each edit gives a new page, so a change that fails halfway leaves no trace."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._lines = split_lines(text)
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
        depth = _indent(self._lines[fact.line - 1])
        return "".join(takewhile(lambda line: _indent(line) > depth, self._lines[fact.end :]))

    def without(self, fact: Fact, nested: str = "") -> "Page":
        return self._spliced(fact.line - 1, fact.end + len(split_lines(nested)), "")

    def replacing(self, fact: Fact, bullet: str) -> "Page":
        return self._spliced(fact.line - 1, fact.end, bullet)

    def appending(self, section: str, bullet: str, nested: str = "") -> "Page":
        """With `bullet` at the end of a section that exists."""
        end = self._last_written(*self._span(section))
        return self._spliced(end, end, self._ended(bullet) + nested)

    def has_section(self, section: str) -> bool:
        return not section or self._heading(section) is not None

    def with_section(self, section: str) -> "Page":
        """With a new heading, above the evidence trail, what is pending and the history."""
        key = section.casefold()
        later = _LAST_SECTIONS[_LAST_SECTIONS.index(key) + 1 :] if key in _LAST_SECTIONS else None
        below = _LAST_SECTIONS if later is None else later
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

    def _keys(self, section: str) -> list[tuple[str, int]]:
        """A key for the note's start, each line, and each fact of `section`, with where it ends.

        Facts of other sections are left out, since they may be the ones that were moved.
        """
        facts = {fact.line - 1: fact for fact in self.note.facts}
        at = self.note.header_lines
        keys, seen = [("start", at)], Counter[str]()
        while at < len(self._lines):
            fact, line = facts.get(at), self._lines[at].strip()
            at = fact.end if fact else at + 1
            seen[line] += 1
            if not fact or fact.section == section:
                keys.append((fact.id if fact else line and digest(line, seen[line], length=6), at))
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
        text = "".join([*self._lines[:start], self._ended(written), *self._lines[end:]])
        return Page(self.path, text.removesuffix(self._ending) if self._open_end else text)

    def _ended(self, written: str) -> str:
        return written if written.endswith(("\n", "\r")) or not written else written + self._ending


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0
