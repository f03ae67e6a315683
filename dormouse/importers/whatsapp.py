"""WhatsApp's exported chat, a text file in which dates follow the phone's locale.

Android    14/03/2026, 18:05 - Ada: see you there
iPhone     [3/14/26, 6:05:09 PM] Ada: see you there
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from dormouse.importers import whatsapp_times
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, OwnAccount, Records, Said, Skipped
from dormouse.importers.sources import SourceFile
from dormouse.text.encoding import digest

# An iPhone puts a left-to-right mark before whatever WhatsApp wrote, in any language.
_APP_TEXT = "\u200e"
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
_STAMP = (
    r"(?P<date>\d{1,4}\u200f?[./-] ?\d\d?\u200f?[./-] ?\d{1,4})"
    r"(?P<clock>[^\d\]]{1,16}\d\d?[:.]\d\d(?:[:.]\d\d)?[^\d\]:]{0,16}?)"
)
_HEADS = [
    re.compile(rf"[\u200e\u200f\ufeff]*{head}(?P<rest>.*)")
    for head in (rf"\[\u200f?{_STAMP}\]\s", rf"{_STAMP}\s[-–]\s", rf"{_STAMP}:\s")
]
# Quotation marks tell a notice such as `Ada changed the name to "Trip: Oban"` from a sender.
_SENDER = re.compile(r'(?P<name>[^:"“„«]{1,80}):(?:\s|$)')
_ANDROID_FILE = re.compile(r"\A(?:\u200e.+|.+-WA\d+\.\w+|.+(?= \(file attached\))) \(.+\)$", re.M)
_ANDROID_NOTICE = re.compile(
    r"null|This message was deleted|You deleted this message|Missed (?:voice|video) call"
)
# <Media omitted> and <This message was edited>, in any language.
_PLACEHOLDER = re.compile(r"\A<[^<>\n]+>$|[ \u200e]<(?:[^\W\d]+[ .]){2,8}[^\W\d]*>\Z", re.M)


@dataclass
class _Entry:
    line: int
    date: str
    clock: str
    sender: str
    """Empty for a notice, such as someone joining."""
    lines: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        """What the sender wrote, without what WhatsApp added."""
        written = "\n".join(map(str.rstrip, self.lines)).rstrip()
        text = _PLACEHOLDER.sub("", _ANDROID_FILE.sub("", written))
        is_place_or_poll = "://" in text or text.count(f"\n{_APP_TEXT}") > 1
        if not is_place_or_poll:
            text = re.sub(rf"(?:\A| ){_APP_TEXT}.*", "", text)
        text = _DIRECTION_MARKS.sub("", text).strip()
        return "" if _ANDROID_NOTICE.fullmatch(text) else text


def is_chat(opening: str) -> bool:
    head = _head_style(opening)
    heads = map(head.match, opening.splitlines()[:200]) if head else ()
    return any(found and _SENDER.match(found["rest"]) for found in heads)


def attachments(chat: SourceFile, files: Sequence[SourceFile]) -> list[SourceFile]:
    """Those of `files` that were sent in the chat."""
    beside = [file for file in files if file.path.parent == chat.path.parent]
    with chat.text() as stream:
        text = stream.read()
    return [file for file in beside if file.path.name in text]


def read(request: ReadRequest) -> Records:
    dates = (entry.date for entry in _entries(ReadRequest(request.entry)))
    order = whatsapp_times.date_order(dates, request.day_first, request.entry.path.name)
    title = re.sub(r" ?\(\d+\)$", "", request.entry.path.stem)
    conversation, senders = "", set()
    for entry in _entries(request):
        if not conversation:
            conversation = f"whatsapp-{digest(entry.date, entry.clock, entry.sender)}"
            if title == "_chat" and entry.lines[0].startswith(_APP_TEXT):
                title = f"WhatsApp {entry.sender}"  # The opening notice bears the chat's name.
        if not entry.sender or not (text := entry.text):
            yield Skipped("a notice from WhatsApp, or a photo or file with no text")
            continue
        try:
            time = datetime.combine(
                whatsapp_times.read_date(entry.date, order), whatsapp_times.read_clock(entry.clock)
            )
        except BadRecord as bad:
            yield bad.at(f"line {entry.line}")
            continue
        senders.add(entry.sender)
        yield Said(
            conversation, time, entry.sender, None, text, account=entry.sender, id_scope="whatsapp"
        )
    # A private chat is named after the other side, which leaves one sender for the owner.
    others = {name for name in senders if "WhatsApp" in title and title.endswith(f" {name}")}
    if len(senders) == 2 and len(others) == 1:
        yield OwnAccount((senders - others).pop())


def _entries(request: ReadRequest) -> Iterator[_Entry]:
    """Only heads in the style of the first one count, so that a pasted chat stays one message."""
    head, entry = None, None
    with request.entry.text() as text:
        for number, line in enumerate(text, 1):
            head = head or _head_style(line)
            if found := head and head.match(line):
                if entry:
                    yield entry
                request.tell(text.buffer.tell())
                sender = _SENDER.match(found["rest"])
                name = _DIRECTION_MARKS.sub("", sender["name"]).strip("~ \u202f") if sender else ""
                said = found["rest"][sender.end() if sender else 0 :]
                entry = _Entry(number, found["date"], found["clock"], name, [said])
            elif entry:
                entry.lines.append(line)
    if entry:
        yield entry


def _head_style(opening: str) -> re.Pattern[str] | None:
    return next((head for head in _HEADS if head.match(opening.lstrip())), None)
