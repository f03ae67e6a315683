"""WhatsApp's exported chat, a text file in which dates follow the phone's locale.

Android    14/03/2026, 18:05 - Ada: see you there
iPhone     [3/14/26, 6:05:09 PM] Ada: see you there
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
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
_PREFIXES = [
    re.compile(rf"[\u200e\u200f\ufeff]*{prefix}(?P<rest>.*)")
    for prefix in (rf"\[\u200f?{_STAMP}\]\s", rf"{_STAMP}\s[-–]\s", rf"{_STAMP}:\s")
]
# Quotation marks tell a notice such as `Ada changed the name to "Trip: Oban"` from a sender.
_SENDER = re.compile(r'(?P<name>[^:"“„«]{1,80}):(?:\s|$)')
_ANDROID_FILE = re.compile(r"\A(?:\u200e.+|.+-WA\d+\.\w+|.+(?= \(file attached\))) \(.+\)$", re.M)
# Android does not mark these, so only the commonest languages are known.
_ANDROID_NOTICE = re.compile(
    r"(?:null|This message was deleted|You deleted this message|Missed (?:voice|video) call"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht"
    r"|(?:Se eliminó|Eliminaste) este mensaje|Ce message a été supprimé|Mensagem apagada"
    r"|Vous avez supprimé ce message|Questo messaggio è stato eliminato"
    r"|Данное сообщение удалено)\.?"
)
# <Media omitted> and <This message was edited>, in any language; not a typed <sigh> or <3 u>.
_PLACEHOLDER = re.compile(
    r"\A<(?!\d|[a-z]+>)[^<>\n]+>$|[ \u200e]<(?:[^\W\d]+[ .]){2,8}[^\W\d]*>\Z", re.MULTILINE
)
# Copying several messages out of a chat gives each a prefix like "[12/03, 18:00] Sam: ".
_PASTED = re.compile(r"^\[[^\]\n]{0,20}\d[:.]\d\d[^\]\n]{0,20}\] ([^:\n]{1,80}): ", re.MULTILINE)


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
            text = re.sub(rf"(?:\A|(?: •)? ){_APP_TEXT}.*", "", text)
        text = _DIRECTION_MARKS.sub("", text).strip()
        return "" if _ANDROID_NOTICE.fullmatch(text) else text


def is_chat(opening: str) -> bool:
    prefix = _prefix_style(opening)
    prefixed = map(prefix.match, opening.splitlines()[:200]) if prefix else ()
    return any(found and _SENDER.match(found["rest"]) for found in prefixed)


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
    conversation, senders, is_group = "", set(), False
    for entry in _entries(request):
        if not conversation:
            conversation = f"whatsapp-{digest(entry.date, entry.clock, entry.sender)}"
            if title == "_chat" and entry.lines[0].startswith(_APP_TEXT):
                title = f"WhatsApp {entry.sender}"  # The opening notice bears the chat's name.
        # Only a group's notices quote a name, as when it is created or renamed.
        is_group |= not entry.sender and bool(re.search('["“„«]', entry.lines[0]))
        if not entry.sender or not (text := entry.text):
            yield Skipped("a notice, a deleted message, or a photo or file with no text")
            continue
        try:
            time = datetime.combine(
                whatsapp_times.read_date(entry.date, order), whatsapp_times.read_clock(entry.clock)
            )
        except BadRecord as bad:
            yield bad.at(f"line {entry.line}")
            continue
        senders.add(entry.sender)
        said = Said(
            conversation, time, entry.sender, None, "", account=entry.sender, id_scope="whatsapp"
        )
        own, *pasted = _PASTED.split(text)
        if own.strip():
            yield replace(said, text=own.strip())
        for name, words in zip(pasted[::2], pasted[1::2], strict=True):
            yield replace(said, speaker=name, role="forwarded", account="", text=words.strip())
    # A private chat is named after the other side, which leaves one sender for the owner.
    others = {
        name for name in senders if re.search(rf"(?<![a-zA-Z]){re.escape(name)}(?![a-z])", title)
    }
    if "WhatsApp" in title and not is_group and len(senders) == 2 and len(others) == 1:
        yield OwnAccount((senders - others).pop())


def _entries(request: ReadRequest) -> Iterator[_Entry]:
    """Only timestamps in the style of the first one start an entry. Others were pasted."""
    prefix, entry = None, None
    with request.entry.text() as text:
        for number, line in enumerate(text, 1):
            prefix = prefix or _prefix_style(line)
            if found := prefix and prefix.match(line):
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


def _prefix_style(opening: str) -> re.Pattern[str] | None:
    return next((prefix for prefix in _PREFIXES if prefix.match(opening.lstrip())), None)
