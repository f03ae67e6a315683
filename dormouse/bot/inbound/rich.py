"""A rich message (Bot API 10.1) as markdown. It has no `text`, and the library leaves it raw."""

from collections.abc import Iterable, Iterator
from textwrap import indent
from typing import Any

from dormouse.bot.outbound.client import Json

_TEXT_BLOCKS = {"paragraph", "footer", "thinking", "mathematical_expression", "anchor"}
_READABLE = {
    *_TEXT_BLOCKS,
    *("heading", "pre", "divider", "list", "blockquote", "pullquote", "table", "details"),
    *("map", "collage", "slideshow"),
}


def markdown(rich: Json) -> str:
    return _blocks(rich.get("blocks", []))


def unread_kinds(rich: Json) -> list[str]:
    """The kinds of block that `markdown` cannot render: media, and any that are new."""
    kinds = (block.get("type", "block") for block in _walk(rich))
    return list(dict.fromkeys(kind.replace("_", " ") for kind in kinds if kind not in _READABLE))


def _walk(parent: Json) -> Iterator[Json]:
    for block in parent.get("blocks", []):
        yield block
        for holder in (block, *block.get("items", [])):
            yield from _walk(holder)


def _blocks(blocks: Iterable[Json]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))


def _block(block: Json) -> str:
    text, inner = _inline(block), _blocks(block.get("blocks", []))
    match block.get("type"):
        case "heading":
            body = f"{'#' * block.get('size', 1)} {text}"
        case "pre":
            body = f"```{block.get('language', '')}\n{text}\n```"
        case "divider":
            body = "---"
        case "list":
            body = "\n".join(map(_item, block["items"]))
        case "blockquote" | "pullquote":
            body = indent(_lines(text, inner, _credit(block)), "> ", lambda _: True)
        case "table":
            body = "\n".join(f"| {' | '.join(map(_inline, row))} |" for row in block["cells"])
        case "map":
            place = block["location"]
            body = f"A map of {place['latitude']:.5f}, {place['longitude']:.5f}"
        case _:
            body = _lines(_inline(block.get("summary")), text, inner)
    caption = block.get("caption")
    return _lines(body, _inline(caption), _credit(caption) if isinstance(caption, dict) else "")


def _item(item: Json) -> str:
    label = item.get("label", "") if "value" in item else "-"
    box = ("[x] " if item.get("is_checked") else "[ ] ") if item.get("has_checkbox") else ""
    text = "\n".join(filter(None, map(_block, item["blocks"])))
    return f"{label} {box}{indent(text, '  ').lstrip()}"


def _inline(text: Any) -> str:
    """Styles are dropped, as for an ordinary message, except one that changes the meaning."""
    if isinstance(text, list):
        return "".join(map(_inline, text))
    if not isinstance(text, dict):
        return text or ""
    words = _inline(text.get("text") or text.get("alternative_text") or text.get("expression"))
    target = text.get("url") or text.get("email_address") or text.get("phone_number")
    if text.get("type") == "strikethrough":
        return f"~~{words}~~"
    return f"{words} ({target})" if target and target not in words else words


def _credit(holder: Json) -> str:
    return f"— {credit}" if (credit := _inline(holder.get("credit"))) else ""


def _lines(*lines: str) -> str:
    return "\n".join(filter(None, lines))
