"""Plain-text formatting that reads the same in a terminal, on Telegram and to a model."""

from collections.abc import Sequence

from dormouse.lang.encoding import one_line


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    """On one line, and ending in an ellipsis if it was cut."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def titled(title: str, items: Sequence[str]) -> list[str]:
    """A bulleted list under a title, or no lines if there are no items."""
    return ["", f"{title}:", *(f"- {item}" for item in items)] if items else []
