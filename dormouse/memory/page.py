"""A note open for editing. Lines that an edit does not touch stay byte for byte."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from dormouse.memory import layout
from dormouse.memory.fact import Fact
from dormouse.memory.header import field_span
from dormouse.memory.note import Heading, Note, read_note
from dormouse.memory.text import digest, split_lines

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

    def without(self, fact: Fact) -> "Page":
        return self._spliced(fact.line - 1, fact.end, "")

    def replacing(self, fact: Fact, bullet: str) -> "Page":
        return self._spliced(fact.line - 1, fact.end, bullet)

    def appending(self, section: str, bullet: str) -> "Page":
        """With `bullet` at the end of a section that exists."""
        end = self._last_written(*self._span(section))
        return self._spliced(end, end, bullet)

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
        if self._last_written(start, end) > start or start < 2 or self._lines[start - 2].strip():
            return self
        return self._spliced(start - 2, start, "")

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
        at = keys.index(fact.id) if fact.id in keys else 0
        return tuple(keys[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS])

    def reinserting(self, fact: Fact, orders: Iterable[Sequence[str]]) -> "Page":
        """With a bullet back after the last of the lines that are known to have stood above it."""
        keys = self._keys(fact.section)
        present = [key for key, _ in keys]
        best = -1
        for order in (order for order in orders if fact.id in order):
            above = order[: order.index(fact.id)]
            anchors = [n for n, key in enumerate(above) if key and key in present]
            if anchors:
                at = present.index(above[anchors[-1]])
                blanks = above[anchors[-1] :].count("")
                while blanks and present[at + 1 : at + 2] == [""]:
                    at, blanks = at + 1, blanks - 1
                best = max(best, at)
        if best < 0:
            return self.appending(fact.section, fact.written)
        return self._spliced(keys[best][1], keys[best][1], fact.written)

    def _keys(self, section: str) -> list[tuple[str, int]]:
        """A key for the section's start and for each fact or line in it, with where that ends."""
        at, end = self._span(section)
        facts = {fact.line - 1: fact for fact in self.note.facts}
        keys = [("start", at)]
        while at < end:
            fact, line = facts.get(at), self._lines[at].strip()
            at = fact.end if fact else at + 1
            keys.append((fact.id if fact else line and digest(line, length=6), at))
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
        if written and not written.endswith(("\n", "\r")):
            written += self._ending
        text = "".join([*self._lines[:start], written, *self._lines[end:]])
        return Page(self.path, text.removesuffix(self._ending) if self._open_end else text)
