"""A message, its entry in a day's file, and the sessions that it falls into. See docs/memory.md."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from urllib.parse import quote, unquote

from dormouse.lang.encoding import digest, one_line, split_lines, storable
from dormouse.memory.files.walk import JOURNAL
from dormouse.memory.formats.markup import escape_all, quoted, unescape
from dormouse.memory.formats.origin import ORIGINS, Attributed, Origin

MESSAGE_ID = r"m[0-9a-f]{12}"
SESSION_GAP = timedelta(minutes=30)

_HEAD = re.compile(
    r"\*\*\d\d:\d\d (?P<speaker>.+)\*\*(?: \([^()]*\))? <!-- (?P<fields>[^<>]*) -->"
    rf" \^(?P<id>{MESSAGE_ID})(?:-(?P<revision>\d{{1,9}}))?\s*"
)
_QUOTED = re.compile(r">(?!>{6})")
# The day's title, and the markers of a merge conflict, whose two sides both hold real messages.
_NO_REMARK = re.compile(r"# \d{4}-\d\d-\d\d\s*|([<|=>])\1{6}(?: .*)?")


def message_id(*parts: object) -> str:
    """The same parts always give the same id. With none, the id is new."""
    return f"m{digest(*parts) if parts else secrets.token_hex(6)}"


def day_path(day: date) -> str:
    return f"{JOURNAL}/{day.isoformat()}.md"


@dataclass(frozen=True, slots=True)
class Message(Attributed):
    id: str
    conversation: str
    time: datetime
    """In the zone where it was said, which decides its day."""
    speaker: str
    origin: Origin
    text: str
    medium: str = ""
    """Empty for typed text; otherwise a word such as `voice` or `photo`."""
    reply_to: str | None = None
    opens_session: bool = False
    """Starts a session however recent the last message is."""
    revision: int = 1
    edited: datetime | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(MESSAGE_ID, self.id) or self.time.tzinfo is None:
            raise ValueError("a message needs an id from message_id() and a zoned time")
        object.__setattr__(self, "text", storable(self.text))
        object.__setattr__(self, "speaker", one_line(self.speaker) or "Unknown")
        object.__setattr__(self, "conversation", one_line(self.conversation))

    @property
    def day(self) -> date:
        return self.time.date()

    @property
    def path(self) -> str:
        return day_path(self.day)

    @property
    def version(self) -> str:
        """The id of this very revision."""
        return self.id if self.revision == 1 else f"{self.id}-{self.revision}"

    def has_author_of(self, other: "Message") -> bool:
        return (self.speaker, self.origin) == (other.speaker, other.origin)

    def follows(self, earlier: "Message") -> bool:
        """Whether this continues the session whose last message is `earlier`."""
        gap = self.time.timestamp() - earlier.time.timestamp()
        return not self.opens_session and gap <= SESSION_GAP.total_seconds()


def in_order(messages: Iterable[Message]) -> list[Message]:
    # By timestamp: datetimes that share a zone compare by wall clock, which repeats each autumn.
    return sorted(messages, key=lambda message: message.time.timestamp())


def sessions(messages: Iterable[Message]) -> list[list[Message]]:
    """Each conversation's runs of messages with no 30 idle minutes in them, oldest first."""
    found: list[list[Message]] = []
    latest: dict[str, list[Message]] = {}
    for message in in_order(messages):
        session = latest.get(message.conversation)
        if not session or not message.follows(session[-1]):
            session = latest[message.conversation] = []
            found.append(session)
        session.append(message)
    return found


@dataclass(frozen=True)
class JournalEntry:
    """One revision of a message, and its first and last line in the file, counted from 1."""

    message: Message
    line: int
    end: int


@dataclass(frozen=True)
class Day:
    path: str
    entries: tuple[JournalEntry, ...] = ()
    loose: tuple[tuple[int, str], ...] = ()
    """Lines that belong to no entry, such as a remark typed by hand, each with its number."""
    length: int = 0

    @property
    def latest(self) -> dict[str, JournalEntry]:
        """Each message's latest revision, by id."""
        return {entry.message.id: entry for entry in self.entries}

    @property
    def messages(self) -> list[Message]:
        return in_order(entry.message for entry in self.latest.values())


def write_entry(message: Message) -> str:
    fields = {
        "time": message.time.isoformat(),
        "origin": message.origin,
        "conversation": message.conversation,
        "medium": message.medium,
        "reply-to": message.reply_to,
        "session": "new" if message.opens_session else None,
        "edited": message.edited and message.edited.isoformat(),
    }
    comment = " ".join(f"{key}={_encoded(value)}" for key, value in fields.items() if value)
    shown = [
        message.origin if message.origin in ("forwarded", "document", "agent") else "",
        re.sub(r"\W", "", message.medium),
        "edited" if message.edited else "",
    ]
    remark = f" ({', '.join(dict.fromkeys(filter(None, shown)))})" if any(shown) else ""
    head = f"**{message.time:%H:%M} {escape_all(message.speaker)}**{remark}"
    return f"{head} <!-- {comment} --> ^{message.version}\n{quoted(message.text)}\n"


def read_day(earlier: Day, text: str) -> Day:
    """`earlier`, continued with `text`. Start with an empty Day to read a whole file."""
    lines = [line.rstrip("\r\n") for line in split_lines(text)]
    entries, loose = list(earlier.entries), list(earlier.loose)
    at = 0
    while at < len(lines):
        number, line = earlier.length + at + 1, lines[at]
        at += 1
        if head := _HEAD.fullmatch(line):
            # A markdown formatter may have put a blank line before the quote.
            start = end = at + (lines[at : at + 1] == [""])
            while end < len(lines) and _QUOTED.match(lines[end]):
                end += 1
            body = "\n".join(line[1:].removeprefix(" ") for line in lines[start:end])
            if end > start and (message := _message(head, body)):
                entries.append(JournalEntry(message, number, earlier.length + end))
                at = end
        elif line.strip() and not _NO_REMARK.fullmatch(line):
            loose.append((number, line))
    return Day(earlier.path, tuple(entries), tuple(loose), earlier.length + len(lines))


def _encoded(value: str) -> str:
    return re.sub(r"[\s%<>]|-(?=-)", lambda m: "%2D" if m[0] == "-" else quote(m[0]), value)


def _message(head: re.Match[str], text: str) -> Message | None:
    pairs = (field.partition("=") for field in head["fields"].split())
    fields = {key: unquote(value) for key, _, value in pairs}
    origin = next((known for known in ORIGINS if known == fields.get("origin")), None)
    try:
        return Message(
            id=head["id"],
            conversation=fields.get("conversation", ""),
            time=datetime.fromisoformat(fields.get("time", "")),
            speaker=unescape(head["speaker"]),
            origin=origin or "other",
            text=text,
            medium=fields.get("medium", ""),
            reply_to=fields.get("reply-to"),
            opens_session=fields.get("session") == "new",
            revision=int(head["revision"] or 1),
            edited=datetime.fromisoformat(fields["edited"]) if "edited" in fields else None,
        )
    except ValueError:
        return None
