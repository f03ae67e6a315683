"""Telling which kind of chat history a file is, by its content, and reading it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from dormouse.importers import chat_lines, chatgpt, claude, telegram_desktop, whatsapp
from dormouse.importers.json_stream import BrokenJson
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import Records, Skipped
from dormouse.importers.sources import SourceFile

_OPENING_CHARS = 1_000_000
_SUFFIXES = (".json", ".jsonl", ".ndjson")


def _all_beside(history: SourceFile, files: Sequence[SourceFile]) -> list[SourceFile]:
    return [file for file in files if history.path.parent in file.path.parents]


@dataclass(frozen=True)
class HistoryFormat:
    name: str
    read: Callable[[ReadRequest], Records]
    attachments: Callable[[SourceFile, Sequence[SourceFile]], list[SourceFile]] = _all_beside
    """Picks the files that were sent in the chat, and so are not the owner's notes."""


CHAT_LINES = HistoryFormat("chat lines", chat_lines.read, lambda history, files: [])
_WHATSAPP = HistoryFormat("WhatsApp", whatsapp.read, whatsapp.attachments)
# A quote inside a JSON string is escaped, so no message's text can pass for one of these keys.
_TELLING_KEYS = {
    r'mapping\s*"\s*:\s*\{': HistoryFormat("ChatGPT", chatgpt.read),
    r'chat_messages\s*"\s*:': HistoryFormat("Claude", claude.read),
    r'(?:messages\s*"\s*:\s*\[|(?:chats|personal_information)\s*"\s*:\s*\{)': HistoryFormat(
        "Telegram Desktop", telegram_desktop.read
    ),
}


def history_in(entry: SourceFile, *, any_name: bool) -> HistoryFormat | None:
    if not any_name and entry.suffix not in (*_SUFFIXES, ".txt"):
        return None
    with entry.text() as text:
        opening = text.read(_OPENING_CHARS).lstrip()
    if entry.suffix == ".txt" and whatsapp.is_chat(opening):
        return _WHATSAPP
    is_json = opening.startswith(("{", "[")) and (any_name or entry.suffix in _SUFFIXES)
    if not is_json and entry.suffix not in _SUFFIXES:
        return None

    def has(key: str) -> bool:
        return bool(re.search(rf'(?<!\\)"\s*{key}', opening, re.IGNORECASE))

    if entry.suffix not in _SUFFIXES[1:]:
        for key, history in _TELLING_KEYS.items():
            if is_json and has(key):
                return history
    elif any_name:
        return CHAT_LINES
    return CHAT_LINES if has(r'time\s*"\s*:') and has(r'text\s*"\s*:') else None


def is_claude_manifest(entry: SourceFile) -> bool:
    """Claude's download may be only a list of links to the zips that hold the export."""
    if entry.suffix != ".json":
        return False
    with entry.text() as text:
        opening = text.read(_OPENING_CHARS)
    is_named_so = entry.path.name.startswith("manifest-")
    return "://" in opening and (is_named_so or bool(re.search(r"conversations\S*\.zip", opening)))


def read_history(history: HistoryFormat, reading: ReadRequest, *, named: bool) -> Records:
    """With `named`, each place says which file it is in."""
    name, count = str(reading.entry.path), 0
    try:
        for record in history.read(reading):
            count += 1
            if named and isinstance(record, Skipped) and record.place:
                record = replace(record, place=f"{name}, {record.place}")
            yield record
    except BrokenJson:
        reason = "the rest of a file that is cut short or damaged; export it again"
        yield Skipped(reason, f"{name}, after {count:,} records")
