"""A fact, and the bullet that holds it. See docs/memory.md."""

import posixpath
import re
import secrets
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal
from urllib.parse import quote, unquote

from dormouse.lang.encoding import digest, one_line
from dormouse.memory.formats.markup import escape, unescape, without_comments
from dormouse.memory.formats.message import MESSAGE_ID, Message, day_path

Status = Literal["current", "superseded", "pending"]
# With no space after the marker, a word must follow: -5, --flag, *emphasis* and 1.5 are prose.
_UNSPACED = (
    r"[-+](?=[^\W\d_]|\[|\d{4}-\d\d-\d\d)|\*(?=[^\W\d_])(?![^*\r\n]*\*)|\d{1,3}[.)](?=[^\W\d_]{2})"
)
BULLET = re.compile(
    rf"[ \t\xa0]*(?:(?:[-*+]|\d{{1,3}}[.)])[ \t\xa0]+|[•◦▪‣●][ \t\xa0]*|{_UNSPACED})(?=\S)"
)
FACT_ID = r"f[0-9a-f]{12}"
PINNED, KEPT_OUT = "always", "aside"
"""The marks with which the owner puts a fact in every prompt, or keeps it out."""

_ISO = r"\d{4}-\d\d-\d\d"
_OPENING = re.compile(
    rf"(?:\[(?P<box>[ xX/])\]\s+)?(?:(?P<bold>\*\*|)(?P<said>{_ISO})"
    r"(?::(?P=bold)\s+|(?P=bold)(?::|\s+[-–—])?\s+))?"
)
_ID = re.compile(rf"\s\^({FACT_ID})\b")
_SOURCE = re.compile(rf"\[source\]\(\S*?({_ISO})\.md#\^({MESSAGE_ID})\)")
_SUCCESSOR = re.compile(rf"\[successor\]\((\S*)#\^({FACT_ID})\)")
_MARK = re.compile(r"[a-z]+(?: [\w.:+-]+)?")
_DUE = re.compile(rf"\s*(?:·\s*|\()?(?:\bdue:?|📅)\s*({_ISO})\)?$")


@dataclass(frozen=True)
class Source:
    """Where in the journal a fact came from."""

    id: str
    day: date

    @classmethod
    def of(cls, message: Message) -> "Source":
        return cls(message.id, message.day)


@dataclass(frozen=True)
class Successor:
    id: str
    path: str


@dataclass(frozen=True)
class Fact:
    id: str
    text: str
    path: str
    section: str = ""
    """The heading above it; empty at the top of the note."""
    status: Status = "current"
    said: date | None = None
    sources: tuple[Source, ...] = ()
    successor: Successor | None = None
    marks: tuple[str, ...] = ()
    """Each a word, or a word and a value: `important`, `due 2026-03-04`, `until 2026-03-01`."""
    done: bool | None = None
    """None unless it is a task."""
    markup: str = ""
    """The text as it was typed, which a rewrite of the bullet keeps unless the text changes."""
    line: int = 0
    written: str = ""
    """The bullet exactly as in the file. A change is refused if the file no longer has it."""

    @property
    def end(self) -> int:
        """Its last line, counted from 1 like `line`."""
        return self.line + len(re.findall(r"\r\n|\r|\n", self.written.rstrip("\r\n")))

    @property
    def has_stored_id(self) -> bool:
        """Whether Dormouse wrote the bullet. One typed by hand has only a derived id."""
        return bool(_ID.search(self.written))

    @property
    def until(self) -> date | None:
        return iso_date(self.mark("until"))

    @property
    def due(self) -> date | None:
        return iso_date(self.mark("due"))

    def mark(self, name: str) -> str | None:
        """A mark's value: empty for a bare word, None if the fact has no such mark."""
        pairs = (mark.partition(" ") for mark in self.marks)
        return next((value for word, _, value in pairs if word == name), None)

    def has(self, name: str) -> bool:
        return self.mark(name) is not None

    def marked(self, **marks: object) -> "Fact":
        """A copy with marks set: True for a bare word, None or False to take one off."""
        kept = [mark for mark in self.marks if mark.partition(" ")[0] not in marks]
        new = [
            name if value is True else f"{name} {value}"
            for name, value in marks.items()
            if value is not None and value is not False
        ]
        return replace(self, marks=(*kept, *new))


def fact_id(text: str, sources: Sequence[Source]) -> str:
    """The same words from the same message have one id, so they cannot be filed twice."""
    # Homes store these ids, so this normal form is frozen and cannot follow `words.fold`.
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return f"f{digest(' '.join(bare.split()), sources[0].id) if sources else secrets.token_hex(6)}"


def iso_date(text: str | None) -> date | None:
    try:
        return date.fromisoformat(text) if text else None
    except ValueError:
        return None


def write_bullet(fact: Fact) -> str:
    """What follows the dash."""

    def link(path: str) -> str:
        folder = posixpath.dirname(f"/{fact.path}")
        return "" if path == fact.path else quote(posixpath.relpath(f"/{path}", folder))

    if wrong := [mark for mark in fact.marks if not _MARK.fullmatch(mark)]:
        raise ValueError(f"not a mark: {wrong[0]!r}")
    text = escape(one_line(fact.text))
    if fact.markup and _plain(fact.markup) == fact.text:
        text = fact.markup.replace("·", "&#183;")
    elif fact.said is None:
        # With no date before it, the text could pass for a date, a box or a block of its own.
        text = re.sub(r"^(\d*)([-\[#>*+`~.)])", r"\1\\\2", text)
    box = "" if fact.done is None else "[x] " if fact.done else "[ ] "
    parts = [
        f"{box}{fact.said}: {text}" if fact.said else box + text,
        *fact.marks,
        *(f"[source]({link(day_path(source.day))}#^{source.id})" for source in fact.sources),
    ]
    if fact.successor:
        parts.append(f"[successor]({link(fact.successor.path)}#^{fact.successor.id})")
    return f"{' · '.join(parts)} ^{fact.id}"


def rewritten(found: Fact, after: Fact) -> str:
    """The bullet of `found`, dash and indent included, changed to hold `after`."""
    dash: str = BULLET.findall(found.written)[0]
    if (
        None not in (found.done, after.done)
        and replace(after, done=found.done, line=found.line) == found
    ):
        # Only the box changes, so a task typed by hand stays as it was typed.
        return f"{dash}[{'x' if after.done else ' '}]{found.written[len(dash) + 3 :]}"
    return dash + ("" if dash[-1].isspace() else " ") + write_bullet(after)


def read_bullet(content: str, path: str) -> Fact:
    """The inverse of `write_bullet`. A bullet typed by hand has an empty id."""
    content = one_line(content)
    sources: list[Source] = []
    marks: list[str] = []
    successor, trailing = None, ""
    if stored_id := _ID.search(content):
        parts, trailing = content[: stored_id.start()].split(" · "), content[stored_id.end() :]
        words = parts[:1]
        for part in parts[1:]:
            if (found := _SOURCE.fullmatch(part)) and (day := iso_date(found[1])):
                sources.append(Source(found[2], day))
            elif found := _SUCCESSOR.fullmatch(part):
                target = posixpath.join(posixpath.dirname(path), unquote(found[1]))
                successor = Successor(found[2], posixpath.normpath(target) if found[1] else path)
            elif _MARK.fullmatch(part):
                marks.append(part)
            else:
                words.append(part)
        content = " · ".join(words)
    opening = _OPENING.match(content)
    assert opening  # every part of it is optional
    said, box = iso_date(opening["said"]), opening["box"]
    text = content[opening.end() if said else 4 if box else 0 :] + trailing
    if box and not stored_id and (due := _DUE.search(text)):
        text, marks = text[: due.start()], [f"due {due[1]}"]
    return Fact(
        id=stored_id[1] if stored_id else "",
        text=_plain(text),
        markup="" if text == escape(_plain(text)) else text.strip(),
        path=path,
        said=said,
        sources=tuple(sources),
        successor=successor,
        marks=tuple(marks),
        done=box.lower() == "x" if box else None,
    )


def _plain(markup: str) -> str:
    return unescape(without_comments(markup)).strip()
