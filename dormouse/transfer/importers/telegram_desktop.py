"""Telegram Desktop's result.json: one chat, or a whole account."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Any

from dormouse.lang.translation import N_, _
from dormouse.transfer.importers.json_stream import (
    BrokenJson,
    JsonPath,
    list_of,
    mapping_of,
    text_of,
    walk,
)
from dormouse.transfer.importers.records import (
    BadRecord,
    OwnAccount,
    Reading,
    Records,
    Role,
    Said,
    Skipped,
)
from dormouse.transfer.importers.times import read_time

Header = dict[str | int, str]

_HEADER = ("id", "name", "type")
_LISTS: dict[object, str] = {"chats": "chat", "left_chats": "left chat"}
# Where a block of a rich message keeps its own words, and the blocks inside it.
_WORDS = ("title", "text", "formula", "url", "caption")
_INNER = ("block", "blocks", "items", "rows", "articles")


def read(reading: Reading) -> Records:
    @cache
    def headers() -> dict[str, Header]:
        """A pass of its own, for a file saved again with a chat's id after its messages."""
        found: dict[str, Header] = {}
        with suppress(BrokenJson):
            for path, value in walk(reading.entry, _holds_messages):
                if path and path[-1] in _HEADER:
                    found.setdefault(_chat_at(path), {})[path[-1]] = text_of(value).strip()
        return found

    values = walk(reading.entry, _holds_messages, reading.tell)
    for place, chat in groupby(values, lambda found: _chat_at(found[0])):
        yield from _chat(chat, place, headers, reading.day_first)


def _holds_messages(path: JsonPath) -> bool:
    """An account's export has the same shape as a chat's, with the chats listed inside it."""
    return not path or path[-1] == "messages" or (path[0] in _LISTS and len(path) <= 3)


def _chat_at(path: JsonPath) -> str:
    return f"{_LISTS[path[0]]} {path[2]}, " if len(path) > 2 and path[0] in _LISTS else ""


def _chat(
    values: Iterable[tuple[JsonPath, Any]],
    place: str,
    headers: Callable[[], dict[str, Header]],
    day_first: bool | None,
) -> Records:
    header: Header = {}
    accounts: set[str] = set()
    for path, value in values:
        match path:
            case (*_, "messages", int(number)):
                if "id" not in header:
                    header.update(headers().get(place, {}))
                try:
                    record = _message(value, header, day_first)
                except BadRecord as bad:
                    record = bad.at(place + _("message {number}").format(number=number))
                if isinstance(record, Said) and record.account:
                    accounts.add(record.account)
                yield record
            case ("personal_information",) if user := text_of(mapping_of(value).get("user_id")):
                yield OwnAccount(f"user{user}")
            case (*_, key) if key in _HEADER:
                header[key] = text_of(value).strip()
    # A private chat bears the other side's id, which leaves one account for the owner.
    kind, partner = header.get("type", "").lower(), f"user{header.get('id')}"
    if kind in ("personal_chat", "bot_chat") and partner in accounts and len(accounts) == 2:
        yield OwnAccount((accounts - {partner}).pop())
    elif kind == "saved_messages" and len(accounts) == 1:
        yield OwnAccount(accounts.pop())


def _message(message: Any, chat: Header, day_first: bool | None) -> Said | Skipped:
    if not isinstance(message, dict):
        raise BadRecord(N_("not a JSON object"))
    if text_of(message.get("type")).strip().lower() == "service":
        return Skipped(N_("a service message, such as a call or someone joining"))
    text = _content(message)
    if not text.strip():
        return Skipped(N_("a photo, sticker or file with no text"))
    speaker = text_of(message.get("from")).strip() or "Deleted account"
    account = text_of(message.get("from_id")).strip()
    account = f"user{account}" if account.isdigit() else account
    role: Role | None = None
    if "forwarded_from" in message:
        role, account = "forwarded", ""
        speaker = text_of(message["forwarded_from"]).strip() or "Unknown sender"
    elif message.get("via_bot"):
        role = "forwarded"
    edited = message.get("edited_unixtime")
    return Said(
        conversation=f"telegram-{chat.get('id') or chat.get('name') or 'chat'}",
        time=read_time(message.get("date_unixtime") or message.get("date"), day_first),
        speaker=speaker,
        role=role,
        text=text,
        key=text_of(message.get("id")) if chat.get("id") else "",
        account=account,
        edited=read_time(edited) if edited and str(edited) != "0" else None,
    )


def _content(message: dict[str, Any]) -> str:
    """Words, polls, places and rich messages, all as text."""
    parts = (
        _choices("Poll", mapping_of(message.get("poll")), "question"),
        _choices("Checklist", mapping_of(message.get("todo_list")), "title"),
        _place(message),
        _contact(mapping_of(message.get("contact_information"))),
        _block(message.get("rich_message")),
        _inline(message.get("text")),
    )
    return "\n".join(filter(None, parts))


def _inline(text: object) -> str:
    """A string, a formatted span, or a list of either."""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if not isinstance(text, dict):
        return text_of(text)
    words = _inline(text.get("text", text.get("source")))
    if href := text_of(text.get("href")):
        return f"{words} ({href})"
    if text.get("type") in ("strikethrough", "strike"):
        return f"~~{words}~~"
    return _set_apart(words, text.get("type"), code="pre", quote="blockquote")


def _block(block: object) -> str:
    if isinstance(block, list):
        return "\n".join(filter(None, map(_block, block)))
    if not isinstance(block, dict) or block.get("type") == "thinking":
        return ""
    if "cells" in block:
        return " | ".join(map(_inline, list_of(block["cells"])))
    parts = [*(_inline(block.get(k)) for k in _WORDS), *(_block(block.get(k)) for k in _INNER)]
    words = "\n".join(filter(None, parts))
    if state := text_of(block.get("task_state")):
        return {"checked": "- [x] ", "unchecked": "- [ ] "}.get(state, "- ") + words
    return _set_apart(words, block.get("type"), code="code", quote="quote")


def _set_apart(words: str, kind: object, *, code: str, quote: str) -> str:
    """Code and quotations keep their markdown, so that they are not read as the sender's claims."""
    if kind == code:
        return f"```\n{words}\n```"
    return "\n".join(f"> {line}" for line in words.split("\n")) if kind == quote else words


def _choices(label: str, found: dict[str, Any], heading: str) -> str:
    """The options are quoted, since the sender does not assert them."""
    options = ", ".join(
        f"“{_inline(option)}”" + (" (my vote)" if mapping_of(option).get("chosen") is True else "")
        for option in list_of(found.get("answers"))
    )
    return f"{label}: “{_inline(found.get(heading))}” with {options}" if found else ""


def _place(message: dict[str, Any]) -> str:
    point = mapping_of(message.get("location_information"))
    parts = (
        *map(message.get, ("place_name", "address")),
        *map(point.get, ("latitude", "longitude")),
    )
    place = ", ".join(filter(None, map(text_of, parts)))
    return place and f"Location: {place}"


def _contact(card: dict[str, Any]) -> str:
    parts = (text_of(card.get(key)) for key in ("first_name", "last_name", "phone_number"))
    return f"Contact: {' '.join(filter(None, parts))}" if card else ""
