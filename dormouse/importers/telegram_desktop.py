"""Telegram Desktop's result.json: one chat, or a whole account."""

from collections.abc import Iterator
from typing import Any

from dormouse.importers.json_stream import JsonStream, list_of, mapping_of, text_of
from dormouse.importers.reading import Reading
from dormouse.importers.records import BadRecord, OwnAccount, Records, Role, Said, Skipped
from dormouse.importers.times import read_time


def read(reading: Reading) -> Records:
    with reading.json() as stream:
        yield from _chat(stream, reading, "", nested=False)


def _chat(stream: JsonStream, reading: Reading, place: str, *, nested: bool) -> Records:
    """An account's export has the same shape as a chat's, with the chats inside it."""
    header: dict[str, str] = {}
    accounts: set[str] = set()
    for key in stream.keys():  # noqa: SIM118
        if key == "messages":
            for number in stream.items():
                try:
                    record = _message(stream.value(), header, reading)
                except BadRecord as bad:
                    record = bad.at(f"{place}message {number}")
                if isinstance(record, Said) and record.account:
                    accounts.add(record.account)
                yield record
        elif key in ("chats", "left_chats") and not nested:
            for number in _listed(stream):
                yield from _chat(stream, reading, f"chat {number}, ", nested=True)
        elif key == "personal_information":
            if user := text_of(mapping_of(stream.value()).get("user_id")):
                yield OwnAccount(f"user{user}")
        elif key in ("id", "name", "type"):
            header[key] = text_of(stream.value()).strip()
        else:
            stream.skip()
    # A private chat bears the other side's id, which leaves one account for the owner.
    kind, partner = header.get("type", "").lower(), f"user{header.get('id')}"
    if kind in ("personal_chat", "bot_chat") and partner in accounts and len(accounts) == 2:
        yield OwnAccount((accounts - {partner}).pop())
    elif kind == "saved_messages" and len(accounts) == 1:
        yield OwnAccount(accounts.pop())


def _listed(stream: JsonStream) -> Iterator[int]:
    for key in stream.keys():  # noqa: SIM118
        if key == "list":
            yield from stream.items()
        else:
            stream.skip()


def _message(message: Any, chat: dict[str, str], reading: Reading) -> Said | Skipped:
    if not isinstance(message, dict):
        raise BadRecord("not a JSON object")
    if text_of(message.get("type")).strip().lower() == "service":
        return Skipped("a service message, such as a call or someone joining")
    text = _text(message.get("text"))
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


def _text(text: object) -> str:
    pieces = []
    for piece in list_of(text) or [text]:
        span = mapping_of(piece)
        words = text_of(span.get("text") if span else piece)
        if href := text_of(span.get("href")):
            words = f"{words} ({href})"
        elif span.get("type") == "pre":
            words = f"```\n{words}\n```"
        elif span.get("type") == "blockquote":
            words = "\n".join(f"> {line}" for line in words.split("\n"))
        pieces.append(words)
    return "".join(pieces)
