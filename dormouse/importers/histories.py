"""Telling which kind of chat history a file is, by its content, and reading it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from dormouse.importers import chat_lines, chatgpt, claude, telegram_desktop
from dormouse.importers.json_stream import BrokenJson
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import Records, Skipped
from dormouse.importers.sources import SourceFile

_OPENING_CHARS = 1_000_000
_SUFFIXES = (".json", ".jsonl", ".ndjson")


@dataclass(frozen=True)
class HistoryFormat:
    name: str
    read: Callable[[ReadRequest], Records]
    has_attachments: bool = True


CHAT_LINES = HistoryFormat("chat lines", chat_lines.read, has_attachments=False)
# A quote inside a JSON string is escaped, so no message's text can pass for one of these keys.
_TELLING_KEYS = {
    r'mapping\s*"\s*:\s*\{': HistoryFormat("ChatGPT", chatgpt.read),
    r'chat_messages\s*"\s*:': HistoryFormat("Claude", claude.read),
    r'(?:messages\s*"\s*:\s*\[|(?:chats|personal_information)\s*"\s*:\s*\{)': HistoryFormat(
        "Telegram Desktop", telegram_desktop.read
    ),
}


def history_in(entry: SourceFile, *, any_name: bool) -> HistoryFormat | None:
    if not any_name and entry.suffix not in _SUFFIXES:
        return None
    with entry.text() as text:
        opening = text.read(_OPENING_CHARS).lstrip()
    is_json = opening.startswith(("{", "["))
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
