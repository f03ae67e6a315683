"""Telegram Desktop's result.json: one chat, or a whole account."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from dormouse.importers.json_stream import BrokenJson, JsonStream, mapping_of, text_of
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, OwnAccount, Records, Role, Said, Skipped
from dormouse.importers.telegram_content import content_of
from dormouse.importers.times import read_time

Header = dict[str, str]

_HEADER = ("id", "name", "type")
_LISTS = {"chats": "chat", "left_chats": "left chat"}


def read(reading: ReadRequest) -> Records:
    @cache
    def headers() -> dict[str, Header]:
        with ReadRequest(reading.entry).json() as again:
            found: dict[str, Header] = {}
            with suppress(BrokenJson):
                _read_headers(again, "", found)
            return found

    with reading.json() as stream:
        yield from _chat(stream, reading, "", headers)


def _read_headers(stream: JsonStream, place: str, found: dict[str, Header]) -> None:
    """A pass of its own, for a file that was saved again with a chat's id after its messages."""
    found[place] = {}
    for key in stream.keys():  # noqa: SIM118
        if key in _HEADER:
            found[place][key] = text_of(stream.value()).strip()
        elif key in _LISTS and not place:
            for inner in _listed(stream, key):
                _read_headers(stream, inner, found)
        else:
            stream.skip()


def _chat(
    stream: JsonStream, reading: ReadRequest, place: str, headers: Callable[[], dict[str, Header]]
) -> Records:
    """An account's export has the same shape as a chat's, with the chats inside it."""
    header: Header = {}
    accounts: set[str] = set()
    for key in stream.keys():  # noqa: SIM118
        if key == "messages":
            if "id" not in header:
                header.update(headers().get(place, {}))
            for number in stream.items():
                try:
                    record = _message(stream.value(), header, reading)
                except BadRecord as bad:
                    record = bad.at(f"{place}message {number}")
                if isinstance(record, Said) and record.account:
                    accounts.add(record.account)
                yield record
        elif key in _LISTS and not place:
            for inner in _listed(stream, key):
                yield from _chat(stream, reading, inner, headers)
        elif key == "personal_information":
            if user := text_of(mapping_of(stream.value()).get("user_id")):
                yield OwnAccount(f"user{user}")
        elif key in _HEADER:
            header[key] = text_of(stream.value()).strip()
        else:
            stream.skip()
    # A private chat bears the other side's id, which leaves one account for the owner.
    kind, partner = header.get("type", "").lower(), f"user{header.get('id')}"
    if kind in ("personal_chat", "bot_chat") and partner in accounts and len(accounts) == 2:
        yield OwnAccount((accounts - {partner}).pop())
    elif kind == "saved_messages" and len(accounts) == 1:
        yield OwnAccount(accounts.pop())


def _listed(stream: JsonStream, name: str) -> Iterator[str]:
    """Stands on each chat in turn, and gives its place."""
    for key in stream.keys():  # noqa: SIM118
        if key == "list":
            yield from (f"{_LISTS[name]} {number}, " for number in stream.items())
        else:
            stream.skip()


def _message(message: Any, chat: Header, reading: ReadRequest) -> Said | Skipped:
    if not isinstance(message, dict):
        raise BadRecord("not a JSON object")
    if text_of(message.get("type")).strip().lower() == "service":
        return Skipped("a service message, such as a call or someone joining")
    text = content_of(message)
    if not text.strip():
        return Skipped("a photo, sticker or file with no text")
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
        time=read_time(message.get("date_unixtime") or message.get("date"), reading.day_first),
        speaker=speaker,
        role=role,
        text=text,
        key=text_of(message.get("id")) if chat.get("id") else "",
        account=account,
        edited=read_time(edited) if edited and str(edited) != "0" else None,
    )
