"""ChatGPT's conversations.json, in which each conversation is a tree of edits and retries."""

import re
from typing import Any

from dormouse.importers.conversations import ABANDONED, conversations, live_branch
from dormouse.importers.json_stream import key_of, list_of, mapping_of, text_of
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, Records, Said, Skipped
from dormouse.importers.times import read_time

Nodes = dict[str, dict[str, Any]]

# Citations and widgets are written between private-use characters, as a kind and its arguments.
_MARK = re.compile(r"( ?)\ue200(\w*)\ue202?([^\ue200\ue201]*)\ue201")
_LEFTOVER = re.compile(
    r"[\ue200-\ue206]| ?(?:【\d+(?::\d+)?†[^】]{0,200}】|(?:file)?cite(?:turn\d+[a-z]+\d+)+"
    r"|:{1,2}contentReference\[oaicite:\d+\]\{index=\d+\})"
)


def read(reading: ReadRequest) -> Records:
    for place, chat in conversations(reading):
        if not isinstance(mapping_of(chat).get("mapping"), dict):
            yield Skipped("a conversation with no messages", place)
            continue
        nodes = {key: mapping_of(node) for key, node in chat["mapping"].items()}
        branch = _live_branch(nodes, key_of(text_of(chat.get("current_node"))))
        for key in nodes.keys() - set(branch):
            if nodes[key].get("message"):
                yield ABANDONED
        name = text_of(chat.get("conversation_id") or chat.get("id") or chat.get("create_time"))
        time = chat.get("create_time")
        for number, key in enumerate(branch, 1):
            if message := mapping_of(nodes[key].get("message")):
                time = message.get("create_time") or time
                try:
                    yield _message(message, f"chatgpt-{name}", key, time, reading)
                except BadRecord as bad:
                    yield bad.at(f"{place}, message {number}")


def _live_branch(nodes: Nodes, current: str) -> list[str]:
    parents = {key: key_of(text_of(node.get("parent"))) for key, node in nodes.items()}
    return live_branch(
        parents, current, lambda key: mapping_of(nodes[key].get("message")).get("create_time")
    )


def _message(
    message: dict[str, Any], conversation: str, key: str, time: object, reading: ReadRequest
) -> Said | Skipped:
    role = text_of(mapping_of(message.get("author")).get("role")).strip().lower()
    content = mapping_of(message.get("content"))
    if (
        role not in ("user", "assistant")
        or mapping_of(message.get("metadata")).get("is_visually_hidden_from_conversation")
        or key_of(text_of(message.get("recipient"))) not in ("", "all")
        or key_of(text_of(content.get("content_type"))) not in ("", "text", "multimodal_text")
    ):
        return Skipped("hidden, or a tool's or the model's working")
    # A part that is an object is a picture, or speech with its transcript.
    parts = (mapping_of(part).get("text", part) for part in list_of(content.get("parts")))
    text = "\n".join(filter(None, map(text_of, parts)))
    text = _LEFTOVER.sub("", _MARK.sub(_shown, text))
    if not text.strip():
        return Skipped("a picture or file with no text")
    said = read_time(time, reading.day_first)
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
