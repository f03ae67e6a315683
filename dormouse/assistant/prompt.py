"""What the model is shown. The stable part comes first, so that providers can cache it."""

import re
from collections.abc import Sequence
from datetime import datetime
from importlib.resources import files

from dormouse.assistant.home import Home
from dormouse.llm import Turn
from dormouse.memory import Message, mask

__all__ = ["system", "turns"]

_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:memory|quoted|now)\b)", re.IGNORECASE)


def system(home: Home) -> str:
    """Instructions, the owner's profile and the standing rules. It holds no clock."""
    name = "system_embedded.md" if home.model.embedded else "system.md"
    standing = home.memory.notes.standing()
    settings = home.settings
    about = [
        f"Name: {settings.owner_name}" if settings.owner_name else "",
        f"Languages: {', '.join(settings.languages)}" if settings.languages else "",
        standing.introduction,
        *(f"- {f.text} (said {f.said})" if f.said else f"- {f.text}" for f in standing.profile),
    ]
    sections = {
        "The owner, in their own words": about,
        "The owner's standing rules, which you follow": [f"- {f.text}" for f in standing.rules],
    }
    parts = [(files(__package__) / "prompts" / name).read_text("utf-8").strip()]
    for title, lines in sections.items():
        if body := "\n".join(filter(None, lines)):
            parts.append(f"# {title}\n{_defused(mask(body))}")
    return "\n\n".join(parts)


def turns(
    earlier: Sequence[Message], messages: Sequence[Message], block: str, now: datetime, quote: str
) -> list[Turn]:
    """The session so far, then the time, the block and the messages in hand as one turn."""
    history = [
        Turn("assistant" if message.origin == "assistant" else "user", _shown(message))
        for message in earlier
    ]
    parts = [
        f"<now>{now:%A %Y-%m-%d %H:%M} ({now.tzinfo})</now>",
        block,
        quote and _quoted("the earlier message that this one replies to", quote),
        *(_late(message, now) + _shown(message) for message in messages),
    ]
    return [*history, Turn("user", "\n\n".join(filter(None, parts)))]


def _shown(message: Message) -> str:
    if message.origin in ("owner", "assistant"):
        return _defused(message.text)
    return _quoted(f"{message.medium or message.origin}, from {message.speaker}", message.text)


def _late(message: Message, now: datetime) -> str:
    late = now.timestamp() - message.time.timestamp() > 3600
    return f"(sent {message.time:%A %Y-%m-%d %H:%M}) " if late else ""


def _quoted(source: str, text: str) -> str:
    source = re.sub(r'["<>]', "'", source)
    return f'<quoted source="{source}">\n{_defused(text)}\n</quoted>'


def _defused(text: str) -> str:
    """No message can open or close one of our tags."""
    return _OUR_TAGS.sub("&lt;", text)
