"""Plain lists under titles, which read the same in a terminal, on Telegram and to a model."""

from collections.abc import Sequence

__all__ = ["titled"]


def titled(title: str, items: Sequence[str]) -> list[str]:
    """Nothing at all if there are no items."""
    return ["", f"{title}:", *(f"- {item}" for item in items)] if items else []
