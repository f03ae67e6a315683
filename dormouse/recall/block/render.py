"""Renders passages as the `<memory>` block, never over its budget."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby

from dormouse.lang.dates import occasion
from dormouse.lang.translation import N_, _, spoken
from dormouse.lang.words import terms
from dormouse.memory.formats.origin import Attributed
from dormouse.recall.index.passages import Passage
from dormouse.recall.index.splitting import excerpt
from dormouse.recall.query.watchlist import with_subject

_OPEN, _CLOSE = "<memory>\n", "</memory>"
_SAVED, _SAID = "Saved notes:\n", "Past conversation:\n"
LASTING, OTHER_FACTS = "Tastes, constraints and goals:\n", "May also matter:\n"
_WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_INVISIBLE = r"[\u00ad\u200b-\u200f\u2060\ufeff]*"
_TOTAL = "## Counted exactly from the owner's records\n"
_TAG = re.compile(rf"[<＜](?=[\s/\\\u200b-\u200f]*{_INVISIBLE.join('memory')})", re.IGNORECASE)
_BREAKS = re.compile(r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_MARKS = {
    "decision": N_("decision"),
    "lesson": N_("lesson"),
    "pending": N_("unconfirmed"),
    "quarantined": N_("quarantined"),
    "open": N_("open task"),
    "done": N_("done"),
    "archived": N_("archived"),
    "outdated": N_("no longer true"),
    "partly-outdated": N_("partly no longer true"),
}


@dataclass(frozen=True)
class Hit(Attributed):
    id: str
    """A message's or a fact's own id. The later parts of a long one add .2, .3 and so on."""
    path: str
    text: str
    score: float
    day: date | None
    kind: str = "message"
    """`message`, `fact`, `text` (a note's prose) or `card` (its name and frontmatter)."""
    origin: str = "owner"
    """Whose words: a message's or a note's origin, or `summary` for generated text."""
    label: str = ""
    """Who said it, or which note it is in, and how far it can be trusted."""
    reasons: dict[str, float] = field(default_factory=dict, compare=False)
    """What each signal added to the score."""
    spoken_label: str = ""
    """The label in the bot's language. Code reads only the English one."""

    @classmethod
    def of(
        cls,
        passage: Passage,
        today: date | None,
        score: float = 0.0,
        reasons: dict[str, float] | None = None,
    ) -> "Hit":
        label = _label(passage, today, str)
        shown = label if spoken() == "en" else _label(passage, today, _)
        p, why = passage, reasons or {}
        return cls(p.id, p.path, p.text, score, p.day, p.kind, p.origin, label, why, shown)

    def preview(self, about: str = "", length: int = 160) -> str:
        """One line: the part of the text that has most of the words of `about`."""
        return excerpt(" ".join(self.text.split()), set(terms(about)), length)


def total_lines(lines: Sequence[str], budget: int) -> str:
    """As many of a total's lines as fit, for `with_total`."""
    text = ""
    for line in (f"{_escaped(line)}\n" for line in lines):
        if len(_OPEN + _TOTAL + text + line + _CLOSE) > budget:
            break
        text += line
    return text and _TOTAL + text


def with_total(block: str, total: str) -> str:
    return _OPEN + total + (block.removeprefix(_OPEN) or _CLOSE) if total else block


class Block:
    """Accepts passages best first, and renders them grouped by note and by day."""

    def __init__(self, budget: int, today: date) -> None:
        self._today = today
        self._parts: set[object] = set()
        self._passages: list[Passage] = []
        self._listed: dict[str, dict[str, str]] = {}
        """By title, each passage's one line."""
        self.room = budget - len(_OPEN + _CLOSE)

    def framing(self, passage: Passage) -> int:
        """The characters that its headings and labels would add."""
        return sum(size for part, size in self._frames(passage) if part not in self._parts)

    def add(self, passage: Passage) -> bool:
        if len(passage.text) > 2 * self.room:
            return False
        frames = {part: size for part, size in self._frames(passage) if part not in self._parts}
        cost = sum(frames.values()) + len(_escaped(passage.text))
        if cost > self.room:
            return False
        self.room -= cost
        self._parts.update(frames)
        self._passages.append(passage)
        return True

    def add_line(self, passage: Passage, title: str) -> bool:
        """Add it as one line of the list with that title."""
        text = passage.text
        if "person" in passage.marks:
            text = with_subject(text, passage.heading.partition(" › ")[0])
        line = f"{self._bullet(passage)}{_escaped(text)}\n"
        cost = len(line) + (0 if title in self._listed else len(title))
        if cost > self.room:
            return False
        self.room -= cost
        self._listed.setdefault(title, {})[passage.id] = line
        return True

    def remove(self, passage: Passage) -> None:
        """Its headings stay paid for."""
        if lines := next((lines for lines in self._listed.values() if passage.id in lines), None):
            self.room += len(lines.pop(passage.id))
        else:
            self._passages.remove(passage)
            self.room += len(_escaped(passage.text))

    def __str__(self) -> str:
        saved = [passage for passage in self._passages if not _is_message(passage)]
        said = [passage for passage in self._passages if _is_message(passage)]
        lists = (title + "".join(lines.values()) for title, lines in self._listed.items() if lines)
        body = self._notes(saved) + "".join(lists) + self._conversation(said)
        return body and _OPEN + body + _CLOSE

    def _frames(self, passage: Passage) -> list[tuple[object, int]]:
        if not _is_message(passage):
            heading = (passage.path, passage.heading)
            bullet = (passage.id, len(self._bullet(passage)) + 1)
            return [(_SAVED, len(_SAVED)), (heading, len(_heading(passage))), bullet]
        # Count a blank line before a turn, unless the turn before it is in the block.
        follows = passage.turn - 1 in self._parts
        opening = len(_escaped(_speaker(passage))) + (0 if follows else 1)
        day = (passage.day, len(_day(passage.day)))
        return [
            (_SAID, len(_SAID)),
            day,
            (passage.turn, opening),
            (passage.id, len(" / " + _message_status(passage))),
        ]

    def _bullet(self, passage: Passage) -> str:
        told = f"{passage.day or ''} {_status(passage, self._today)}".strip()
        return f"- {_escaped(told)}: " if told else "- "

    def _notes(self, passages: list[Passage]) -> str:
        by_heading: dict[tuple[str, str], list[Passage]] = {}
        for passage in passages:
            by_heading.setdefault((passage.path, passage.heading), []).append(passage)
        lines = []
        for group in by_heading.values():
            lines.append(_heading(group[0]))
            group.sort(key=lambda p: (p.kind != "card", p.day or date.min, p.place))
            lines += [f"{self._bullet(p)}{_escaped(p.text)}\n" for p in group]
        return "".join([_SAVED, *lines]) if lines else ""

    def _conversation(self, passages: list[Passage]) -> str:
        began: dict[int, int] = {}
        for passage in sorted(passages, key=lambda p: p.place):
            began.setdefault(passage.thread, passage.moment)
        passages.sort(key=lambda p: (p.day, began[p.thread], p.place))
        lines = []
        for day, of_day in groupby(passages, lambda p: p.day):
            lines.append(_day(day))
            last = None
            for turn, of_turn in groupby(of_day, lambda p: p.turn):
                run = list(of_turn)
                # A blank line marks omitted turns, so the next line is not read as a reply.
                gap = "" if last in (None, turn - 1) else "\n"
                text = " / ".join(
                    _message_status(passage) + _escaped(passage.text) for passage in run
                )
                lines.append(f"{gap}{_escaped(_speaker(run[0]))}: {text}\n")
                last = turn
        return "".join([_SAID, *lines]) if lines else ""


def _is_message(passage: Passage) -> bool:
    return passage.kind == "message"


def _escaped(text: str) -> str:
    """Escape `<memory>` tags and indent later lines, so that text cannot forge an entry."""
    if text.isprintable() and "<" not in text and "＜" not in text:
        return text
    return _BREAKS.sub("\n ", _TAG.sub("‹", text))


def _message_status(message: Passage) -> str:
    status = _status(message, None) if message.marks else ""
    return status and f"{status} "


def _day(day: date | None) -> str:
    return f"[{day} {_WEEKDAYS[day.weekday()]}]\n" if day else ""


def _heading(passage: Passage) -> str:
    return f"# {_escaped(passage.heading or passage.path)}\n"


def _label(passage: Passage, today: date | None, _: Callable[[str], str]) -> str:
    source = _speaker(passage, _) if _is_message(passage) else passage.heading
    return f"{source} {_status(passage, today, _)}".strip()


def _speaker(passage: Passage, _: Callable[[str], str] = str) -> str:
    """`_` translates, for the owner. The block, which is for a model, stays English."""
    name = passage.speaker[:40].replace(":", "")
    if passage.by_assistant:
        return _("Assistant")
    if passage.is_document:
        is_photo = "photo" in passage.marks
        label = _("Description of a photo ({name})") if is_photo else _("Document ({name})")
        return label.format(name=name)
    if passage.is_passed_on:
        return _("Forwarded from {name}").format(name=name)
    if passage.by_agent:
        return _("Agent {name}").format(name=name)
    return _("Owner") if name == "Owner" else name


def _is_past(passage: Passage, today: date) -> bool:
    event = occasion(passage.text, passage.day)
    return bool(event and not event.yearly and event.last < today)


def _status(passage: Passage, today: date | None, _: Callable[[str], str] = str) -> str:
    found = [_(_MARKS[mark]) for mark in passage.marks if mark in _MARKS]
    found += [_("due {day}").format(day=m[4:]) for m in passage.marks if m.startswith("due:")]
    if "superseded" in passage.marks:
        until = passage.until
        found.append(_("superseded on {day}").format(day=until) if until else _("superseded"))
    elif today and passage.expires and passage.expires < today:
        found.append(_("unverified"))
    if today and passage.kind == "fact" and _is_past(passage, today):
        found.append(_("date now past"))
    if passage.is_summary:
        found.append(_("generated summary"))
    elif passage.is_outside and not _is_message(passage):
        agent = _("from agent {name}").format(name=passage.speaker).strip()
        found.append(agent if passage.by_agent else _("from a document"))
    return f"({', '.join(found)})" if found else ""
