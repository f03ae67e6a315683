"""Every change to the notes, with who made it and why, and undo."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from dormouse.assistant.home import Home
from dormouse.memory import Change


@dataclass(frozen=True)
class ChangeSummary:
    id: str
    time: datetime
    author: str
    kind: str
    path: str
    summary: str
    reason: str
    undone: bool


def history(home: Home, limit: int | None = 20, offset: int = 0) -> list[ChangeSummary]:
    """Newest first."""
    return [
        ChangeSummary(c.id, r.time, r.author, c.kind, c.path, c.summary, c.reason, r.undone)
        for r in home.memory.history.latest(limit, offset)
        for c in [r.change]
    ]


def undo(home: Home, ids: Sequence[str]) -> list[Change]:
    """Undo all of the changes or none. Returns those that were not already undone."""
    return home.memory.undo(ids)
