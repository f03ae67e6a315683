"""The unit of search and citation, and what can be told about it before any question."""

import hashlib
import re
from dataclasses import dataclass
from datetime import date
from enum import IntFlag, auto
from typing import Literal

from dormouse.dates import Period, periods_in

Kind = Literal["message", "fact", "text", "card"]
"""`text` is a note's prose. A `card` stands for a note itself: its name and frontmatter."""

THREAD_BITS = 22
"""`place` and `turn` hold a thread's number above this many bits, and a count below."""


@dataclass(frozen=True, slots=True)
class Passage:
    id: str
    source: str
    """The id of its message or fact. Only the later parts of a long one differ from it."""
    path: str
    text: str
    heading: str = ""
    speaker: str = ""
    kind: Kind = "message"
    origin: str = "owner"
    marks: tuple[str, ...] = ()
    day: date | None = None
    until: date | None = None
    """When a superseded fact stopped being true."""
    expires: date | None = None
    """When its note's `ttl_days` run out."""
    moment: int = 0
    """Seconds since 1970, for a message."""
    place: int = 0
    turn: int = 0
    """Shared by a run of messages from one speaker."""
    fresh: int = 0
    """How many of its terms had not come up before in its thread."""

    @property
    def thread(self) -> int:
        return self.place >> THREAD_BITS

    @property
    def trigger(self) -> str:
        """The situation that a lesson is for: it is worded "When <trigger>: <advice>"."""
        if "lesson" not in self.marks:
            return ""
        return re.sub(r"(?i)^when(ever)? ", "", self.text.partition(": ")[0])

    @property
    def wording(self) -> str:
        """What is embedded."""
        if self.trigger:
            return self.trigger
        subject = self.speaker if self.kind == "message" else self.heading
        return f"{subject}: {self.text}" if subject and self.kind != "card" else self.text


class Trait(IntFlag):
    NOTE = auto()
    PERSON = auto()
    ASSISTANT = auto()
    SUPERSEDED = auto()
    PENDING = auto()
    IMPORTANT = auto()
    CARD = auto()
    LESSON = auto()
    ASKS = auto()
    ENDS_ASKING = auto()
    FIRST_PERSON = auto()
    TIME_WORDS = auto()
    NUMBERS = auto()
    SUMMARY = auto()
    OPEN_TASK = auto()


_WORDED = {
    Trait.ASKS: re.compile(r"[?？]|^(what|how|where|when|who|why|do you|did you|are you)\b"),
    Trait.ENDS_ASKING: re.compile(r"[?？]\W*$"),
    Trait.FIRST_PERSON: re.compile(r"\b(i|im|my|me|we|our)\b"),
    Trait.TIME_WORDS: re.compile(
        r"\b(tomorrow|tonight|ago|last|next|recently|just|weekend|week|month|years?|since|\w+day)\b"
    ),
    Trait.NUMBERS: re.compile(r"\d|\b(two|three|four|five|six|seven|eight|nine|ten|twelve)\b"),
}


def traits(passage: Passage) -> Trait:
    text = passage.text.lower()
    held = {trait: bool(pattern.search(text)) for trait, pattern in _WORDED.items()} | {
        Trait.NOTE: passage.kind != "message",
        Trait.PERSON: bool(passage.speaker) and passage.origin in ("owner", "other", "forwarded"),
        Trait.SUMMARY: passage.origin == "summary",
        Trait.OPEN_TASK: "open" in passage.marks
        and not {"superseded", "archived"} & {*passage.marks},
        Trait.CARD: passage.kind == "card",
        Trait.ASSISTANT: passage.origin == "assistant",
        Trait.SUPERSEDED: "superseded" in passage.marks,
        Trait.PENDING: "pending" in passage.marks,
        Trait.IMPORTANT: "important" in passage.marks,
        Trait.LESSON: "lesson" in passage.marks,
    }
    return Trait(sum(trait.value for trait, holds in held.items() if holds))


def refers_to(passage: Passage) -> Period | None:
    """The shortest stretch of days that the text speaks of."""
    if passage.day is None or passage.origin == "assistant":
        return None
    periods = periods_in(passage.text, passage.day)
    return min(periods, key=lambda period: period.end - period.start, default=None)


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=12).digest()


def thread_start(*names: object) -> int:
    """The first place of the thread with these names, the same in every index."""
    return int.from_bytes(digest(repr(names))[:5]) << THREAD_BITS
