"""What a reader yields. Readers know formats; they do not touch memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Role = Literal["owner", "assistant", "other", "forwarded"]


@dataclass(frozen=True)
class Said:
    """A message as its export gives it. `time` has no zone where the export gave none."""

    conversation: str
    time: datetime
    speaker: str
    role: Role | None
    """None for a person who may or may not be the owner."""
    text: str
    key: str = ""
    """The export's own id for it, which outlasts an edit."""
    account: str = ""
    """Tells two speakers of one name apart."""
    edited: datetime | None = None
    id_scope: str = ""
    """Stands for `conversation` in the message's id, where that may differ between exports."""


@dataclass(frozen=True)
class OwnAccount:
    """The export shows that this account is the owner's."""

    account: str


@dataclass(frozen=True)
class Skipped:
    """Something left out. With a `place` it is a fault that the owner may want to mend."""

    reason: str
    place: str = ""


Records = Iterator[Said | OwnAccount | Skipped]


class BadRecord(Exception):
    """One record cannot be used; the message is the reason. The rest of the file goes on."""

    def __init__(self, reason: str, value: object = "") -> None:
        super().__init__(reason)
        self.value = str(value)[:60]

    def at(self, place: str) -> Skipped:
        return Skipped(str(self), f"{place} ({self.value})" if self.value else place)
