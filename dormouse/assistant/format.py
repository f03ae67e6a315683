"""Small turns of phrase that the operations share."""

from dormouse.memory import one_line

__all__ = ["counted", "shortened"]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    """On one line, and ending in an ellipsis if it was cut."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"
