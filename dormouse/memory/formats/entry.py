"""The journal's format: a day's file, and a message's entry in it. See docs/memory.md."""

import re
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, unquote

from dormouse.lang.encoding import split_lines
from dormouse.memory.formats.markup import escape_all, quoted, unescape
from dormouse.memory.formats.message import MESSAGE_ID, Message, in_order
from dormouse.memory.formats.origin import ORIGINS

_HEAD = re.compile(
    r"\*\*\d\d:\d\d (?P<speaker>.+)\*\*(?: \([^()]*\))? <!-- (?P<fields>[^<>]*) -->"
    rf" \^(?P<id>{MESSAGE_ID})(?:-(?P<revision>\d{{1,9}}))?\s*"
)
_QUOTED = re.compile(r">(?!>{6})")
# The day's title, and the markers of a merge conflict, whose two sides both hold real messages.
_NO_REMARK = re.compile(r"# \d{4}-\d\d-\d\d\s*|([<|=>])\1{6}(?: .*)?")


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
