"""Claude's conversations.json."""

from typing import Any

from dormouse.importers.conversations import conversations
from dormouse.importers.json_stream import key_of, list_of, mapping_of, text_of
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, Records, Said, Skipped
from dormouse.importers.times import read_time


def read(reading: ReadRequest) -> Records:
    for place, chat in conversations(reading):
        if not isinstance(mapping_of(chat).get("chat_messages"), list):
            yield Skipped("a conversation with no messages", place)
            continue
        name = f"claude-{text_of(chat.get('uuid') or chat.get('created_at'))}"
        time = chat.get("created_at")
        for number, message in enumerate(chat["chat_messages"], 1):
            time = mapping_of(message).get("created_at") or time
            try:
                yield from _message(message, name, time, reading)
            except BadRecord as bad:
                yield bad.at(f"{place}, message {number}")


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
