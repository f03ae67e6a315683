"""ChatGPT's and Claude's exports: lists of conversations, each a tree of edits and retries."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from dormouse.lang.translation import N_, _
from dormouse.transfer.importers.json_stream import key_of, list_of, mapping_of, text_of, walk
from dormouse.transfer.importers.records import BadRecord, Reading, Records, Said, Skipped
from dormouse.transfer.importers.times import read_time

_ABANDONED = Skipped(N_("an earlier version of an edited or retried message"))
_CLAUDE_ROOT = "00000000-0000-4000-8000-000000000000"
# ChatGPT puts citations and widgets between private-use characters, as a kind and its arguments.
_MARK = re.compile(r"( ?)\ue200(\w*)\ue202?([^\ue200\ue201]*)\ue201")
_LEFTOVER = re.compile(
    r"[\ue200-\ue206]| ?(?:【\d+(?::\d+)?†[^】]{0,200}】|(?:file)?cite(?:turn\d+[a-z]+\d+)+"
    r"|:{1,2}contentReference\[oaicite:\d+\]\{index=\d+\})"
)


def read(reading: Reading) -> Records:
    for place, chat in _conversations(reading):
        if isinstance(chat.get("mapping"), dict):
            yield from _chatgpt(chat, place, reading.day_first)
        elif isinstance(chat.get("chat_messages"), list):
            yield from _claude(chat, place, reading.day_first)
        elif designed := list_of(chat.get("messages")):
            chat["chat_messages"] = [_from_design_chat(mapping_of(each)) for each in designed]
            yield from _claude(chat, place, reading.day_first)
        else:
            yield Skipped(N_("a conversation with no messages"), place)


def _conversations(reading: Reading) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with its place. The list may be wrapped in an object, or be a lone conversation."""
    lone = {}
    for path, value in walk(reading.entry, lambda at: at in ((), ("conversations",)), reading.tell):
        match path:
            case (*_, int(number)):
                yield _("conversation {number}").format(number=number), mapping_of(value)
            case (str(key),):
                lone[key] = value
    if lone.keys() & {"mapping", "chat_messages", "messages"}:
        yield _("conversation {number}").format(number=1), lone


def _live_branch(parents: dict[str, str], current: str, time: Callable[[str], object]) -> list[str]:
    """The messages from the root to `current`, or to the newest leaf where that is not given."""

    def written_at(key: str) -> float:
        try:
            return read_time(time(key)).timestamp()
        except BadRecord:
            return 0

    if not any(parent in parents for parent in parents.values()):
        return list(parents)
    if current not in parents:
        inner = set(parents.values())
        leaves = [key for key in parents if key not in inner] or list(parents)
        current = max(reversed(leaves), key=written_at)
    branch: dict[str, None] = {}
    while current in parents and current not in branch:
        branch[current] = None
        current = parents[current]
    return list(reversed(branch))


def _chatgpt(chat: dict[str, Any], place: str, day_first: bool | None) -> Records:
    nodes = {key: mapping_of(node) for key, node in chat["mapping"].items()}
    messages = {key: mapping_of(node.get("message")) for key, node in nodes.items()}
    parents = {key: key_of(text_of(node.get("parent"))) for key, node in nodes.items()}
    current = key_of(text_of(chat.get("current_node")))
    branch = _live_branch(parents, current, lambda key: messages[key].get("create_time"))
    yield from (_ABANDONED for key in nodes.keys() - branch if messages[key])
    name = text_of(chat.get("conversation_id") or chat.get("id") or chat.get("create_time"))
    time = chat.get("create_time")
    for number, key in enumerate(branch, 1):
        if message := messages[key]:
            time = message.get("create_time") or time
            try:
                yield _chatgpt_message(message, f"chatgpt-{name}", key, time, day_first)
            except BadRecord as bad:
                yield bad.at(f"{place}, " + _("message {number}").format(number=number))


def _chatgpt_message(
    message: dict[str, Any], conversation: str, key: str, time: object, day_first: bool | None
) -> Said | Skipped:
    role = text_of(mapping_of(message.get("author")).get("role")).strip().lower()
    content = mapping_of(message.get("content"))
    if (
        role not in ("user", "assistant")
        or mapping_of(message.get("metadata")).get("is_visually_hidden_from_conversation")
        or key_of(text_of(message.get("recipient"))) not in ("", "all")
        or key_of(text_of(content.get("content_type"))) not in ("", "text", "multimodal_text")
    ):
        return Skipped(N_("hidden, or a tool's or the model's working"))
    # A part that is an object is a picture, or speech with its transcript.
    parts = (mapping_of(part).get("text", part) for part in list_of(content.get("parts")))
    text = "\n".join(filter(None, map(text_of, parts)))
    text = _LEFTOVER.sub("", _MARK.sub(_shown, text))
    if not text.strip():
        return Skipped(N_("a picture or file with no text"))
    said = read_time(time, day_first)
    if role == "user":
        return Said(conversation, said, "", "owner", text, key)
    return Said(conversation, said, "ChatGPT", "assistant", text, key)


def _shown(mark: re.Match[str]) -> str:
    """The words that a mark puts in its sentence: a name or a link. A citation has none."""
    space, kind, arguments = mark.groups()
    if kind == "url":
        label, _, address = arguments.partition("\ue202")
        return f"{space}{label} ({address})" if "://" in address else space + label
    name = re.match(r'\[\s*"[^"]*"\s*,\s*"((?:[^"\\]|\\.)*)"', arguments)
    return space + name[1].replace('\\"', '"') if name and kind.endswith("entity") else ""


def _claude(chat: dict[str, Any], place: str, day_first: bool | None) -> Records:
    name = f"claude-{text_of(chat.get('uuid') or chat.get('created_at'))}"
    time, live = chat.get("created_at"), _live_numbers(chat)
    for number, message in enumerate(chat["chat_messages"], 1):
        if number not in live:
            yield _ABANDONED
            continue
        time = mapping_of(message).get("created_at") or time
        try:
            yield from _claude_message(message, name, time, day_first)
        except BadRecord as bad:
            yield bad.at(f"{place}, " + _("message {number}").format(number=number))


def _from_design_chat(message: dict[str, Any]) -> dict[str, Any]:
    """A file in design_chats/ keeps a message's words one level down, under other names."""
    body = mapping_of(message.get("content")) or message
    text = text_of(body.get("content"))
    blocks = [] if text else body.get("contentblocks", body.get("content"))
    return {**body, **message, "sender": message.get("role"), "text": text, "content": blocks}


def _live_numbers(chat: dict[str, Any]) -> set[int]:
    """A message whose parent is not given, or not in the export, follows the one before it."""
    messages = {str(n): mapping_of(m) for n, m in enumerate(chat["chat_messages"], 1)}
    numbers = {text_of(message.get("uuid")): n for n, message in messages.items()}
    numbers.pop("", None)
    numbers[_CLAUDE_ROOT] = "0"
    parents = {
        n: numbers.get(text_of(message.get("parent_message_uuid")), str(int(n) - 1))
        for n, message in messages.items()
    }
    current = numbers.get(text_of(chat.get("current_leaf_message_uuid")), "")
    return set(map(int, _live_branch(parents, current, lambda n: messages[n].get("created_at"))))


def _claude_message(
    message: Any, conversation: str, time: object, day_first: bool | None
) -> Records:
    sender = key_of(text_of(mapping_of(message).get("sender")))
    if sender not in ("human", "user", "assistant"):
        raise BadRecord(N_("a sender that is neither human nor assistant"), sender)
    said, key = read_time(time, day_first), text_of(message.get("uuid"))
    # `text` repeats the blocks with the model's thinking mixed in, so the blocks come first.
    blocks = [mapping_of(block) for block in list_of(message.get("content"))]
    spoken = (text_of(b.get("text")) for b in blocks if key_of(text_of(b.get("type"))) == "text")
    text = "\n\n".join(filter(None, spoken)) if blocks else text_of(message.get("text"))
    if not text.strip():
        yield Skipped(N_("a picture, a file or the model's working, with no text"))
    elif sender == "assistant":
        yield Said(conversation, said, "Claude", "assistant", text, key)
    else:
        yield Said(conversation, said, "", "owner", text, key)
    for number, attachment in enumerate(map(mapping_of, list_of(message.get("attachments")))):
        if (pasted := text_of(attachment.get("extracted_content"))).strip():
            name = text_of(attachment.get("file_name")) or "Attachment"
            yield Said(conversation, said, name, "forwarded", pasted, key and f"{key}/{number}")
