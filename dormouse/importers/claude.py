"""Claude's conversations.json, in which an edited prompt starts a new branch."""

from typing import Any

from dormouse.importers.conversations import ABANDONED, conversations, live_branch
from dormouse.importers.json_stream import key_of, list_of, mapping_of, text_of
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, Records, Said, Skipped
from dormouse.importers.times import read_time

_ROOT = "00000000-0000-4000-8000-000000000000"


def read(reading: ReadRequest) -> Records:
    for place, chat in conversations(reading):
        if not isinstance(mapping_of(chat).get("chat_messages"), list):
            yield Skipped("a conversation with no messages", place)
            continue
        name = f"claude-{text_of(chat.get('uuid') or chat.get('created_at'))}"
        time = chat.get("created_at")
        live = _live_numbers(chat)
        for number, message in enumerate(chat["chat_messages"], 1):
            if number not in live:
                yield ABANDONED
                continue
            time = mapping_of(message).get("created_at") or time
            try:
                yield from _message(message, name, time, reading)
            except BadRecord as bad:
                yield bad.at(f"{place}, message {number}")


def _live_numbers(chat: dict[str, Any]) -> set[int]:
    """A message whose parent is not given, or not in the export, follows the one before it."""
    messages = {str(n): mapping_of(m) for n, m in enumerate(chat["chat_messages"], 1)}
    numbers = {text_of(message.get("uuid")): n for n, message in messages.items()}
    numbers.pop("", None)
    numbers[_ROOT] = "0"
    parents = {
        n: numbers.get(text_of(message.get("parent_message_uuid")), str(int(n) - 1))
        for n, message in messages.items()
    }
    current = numbers.get(text_of(chat.get("current_leaf_message_uuid")), "")
    return set(map(int, live_branch(parents, current, lambda n: messages[n].get("created_at"))))


def _message(message: Any, conversation: str, time: object, reading: ReadRequest) -> Records:
    sender = key_of(text_of(mapping_of(message).get("sender")))
    if sender not in ("human", "user", "assistant"):
        raise BadRecord("a sender that is neither human nor assistant", sender)
    said, key = read_time(time, reading.day_first), text_of(message.get("uuid"))
    # `text` repeats the blocks with the model's thinking mixed in, so the blocks come first.
    blocks = [mapping_of(block) for block in list_of(message.get("content"))]
    spoken = (text_of(b.get("text")) for b in blocks if key_of(text_of(b.get("type"))) == "text")
    text = "\n\n".join(filter(None, spoken)) if blocks else text_of(message.get("text"))
    if not text.strip():
        yield Skipped("a picture, a file or the model's working, with no text")
    elif sender == "assistant":
        yield Said(conversation, said, "Claude", "assistant", text, key)
    else:
        yield Said(conversation, said, "", "owner", text, key)
    for number, attachment in enumerate(map(mapping_of, list_of(message.get("attachments")))):
        if (pasted := text_of(attachment.get("extracted_content"))).strip():
            name = text_of(attachment.get("file_name")) or "Attachment"
            yield Said(conversation, said, name, "forwarded", pasted, key and f"{key}/{number}")
