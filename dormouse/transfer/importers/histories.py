"""Telling which kind of chat history a file is, by its content, and reading it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dormouse.lang.format import spoken_number
from dormouse.lang.translation import N_, _
from dormouse.transfer.importers import assistants, chat_lines, telegram_desktop, whatsapp
from dormouse.transfer.importers.json_stream import BrokenJson
from dormouse.transfer.importers.records import Reading, Records, Skipped
from dormouse.transfer.importers.sources import SourceFile

_OPENING_CHARS = 1_000_000


@dataclass(frozen=True)
class HistoryFormat:
    name: str
    read: Callable[[Reading], Records]
    sent: str = "(?!)"
    """Matches the paths, from the history's folder, at which the export keeps attached files."""

    def attachments(self, history: SourceFile, files: Sequence[SourceFile]) -> list[SourceFile]:
        """Those of `files` that were sent in the chat, and so are not the owner's notes."""
        folder = history.path.parent
        if self is _WHATSAPP:
            text = history.opening(history.size)
            return [f for f in files if f.path.parent == folder and f.path.name in text]
        inside = (file for file in files if file.path.is_relative_to(folder))
        return [f for f in inside if re.match(self.sent, str(f.path.relative_to(folder)))]


_CHAT_LINES = HistoryFormat("chat lines", chat_lines.read)
_WHATSAPP = HistoryFormat("WhatsApp", whatsapp.read)
_CHATGPT = HistoryFormat("ChatGPT", assistants.read, r"(?:.*/)?file[-_]|user-|[0-9a-f-]{36}/")
_CLAUDE = HistoryFormat("Claude", assistants.read, r"(?:artifacts|frames|projects)/[0-9a-f-]{36}")
_TELEGRAM = HistoryFormat("Telegram Desktop", telegram_desktop.read, r"(?:chats/.*/)?files/")
# The first whose keys are all there. Many a program's file has `messages`, so that is not enough.
_TELLING_KEYS = (
    (_CHATGPT, "mapping"),
    (_CLAUDE, "chat_messages"),
    (_CLAUDE, "messages uuid project"),
    (_TELEGRAM, "messages date_unixtime"),
    (_TELEGRAM, "messages date from_id"),
    (_TELEGRAM, "personal_information"),
    (_CHAT_LINES, "time text"),
)


def history_in(entry: SourceFile, *, alone: bool) -> HistoryFormat | None:
    """A file that was given `alone` is meant as a history, so less is asked of it."""
    is_lines = entry.suffix in (".jsonl", ".ndjson")
    named_json = is_lines or entry.suffix == ".json"
    if alone and is_lines:
        return _CHAT_LINES
    if not (alone or named_json or entry.suffix == ".txt"):
        return None
    opening = entry.opening(_OPENING_CHARS)
    if entry.suffix == ".txt" and whatsapp.is_chat(opening):
        return _WHATSAPP
    if not (named_json or (alone and opening.startswith(("{", "[")))):
        return None
    # A quote inside a JSON string is escaped, so no message's text can pass for a key.
    keys = set(re.findall(r'(?<!\\)"\s*(\w+)\s*"\s*:', opening.lower()))
    for history, telling in _TELLING_KEYS:
        if keys >= {*telling.split()} and (history is _CHAT_LINES or not is_lines):
            return history
    return _TELEGRAM if alone and keys & {"messages", "chats"} else None


def is_claude_manifest(entry: SourceFile) -> bool:
    """Claude's download may be only a list of links to the zips that hold the export."""
    opening = entry.opening(_OPENING_CHARS) if entry.suffix == ".json" else ""
    is_named_so = entry.path.name.startswith("manifest-")
    return "://" in opening and (is_named_so or bool(re.search(r"conversations\S*\.zip", opening)))


def read_history(history: HistoryFormat, reading: Reading, *, named: bool) -> Records:
    """With `named`, each place says which file it is in."""
    name, count = str(reading.entry.path), 0
    try:
        for record in history.read(reading):
            count += 1
            if named and isinstance(record, Skipped) and record.place:
                record = replace(record, place=f"{name}, {record.place}")
            yield record
    except BrokenJson:
        reason = N_("the rest of a file that is cut short or damaged; export it again")
        yield Skipped(
            reason, _("{name}, after {count} records").format(name=name, count=spoken_number(count))
        )
