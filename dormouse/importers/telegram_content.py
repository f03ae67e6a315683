"""A message of Telegram Desktop's export as text: words, polls, places and rich messages."""

from typing import Any

from dormouse.importers.json_stream import list_of, mapping_of, text_of

# Where a block of a rich message keeps its own words, and the blocks inside it.
_WORDS = ("title", "text", "formula", "url", "caption")
_INNER = ("block", "blocks", "items", "rows", "articles")


def content_of(message: dict[str, Any]) -> str:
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
        f"“{_inline(option)}”" + " (my vote)" * (mapping_of(option).get("chosen") is True)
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
