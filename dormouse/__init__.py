"""Dormouse: a Telegram assistant whose memory is a folder of markdown.

`Memory` and `DormouseError` are the Python API, which docs/python.md describes. Every module is
internal.
"""

from typing import TYPE_CHECKING

from dormouse.errors import DormouseError

if TYPE_CHECKING:
    from dormouse.api import Memory

__all__ = ["DormouseError", "Memory"]


def __getattr__(name: str) -> object:
    """`Memory` is imported on first use, so that `dormouse --help` does not wait for it."""
    if name == "Memory":
        from dormouse.api import Memory

        return Memory
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
