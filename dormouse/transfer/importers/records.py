"""What a reader is given and what it yields. Readers know formats; they do not touch memory."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from dormouse.transfer.importers.sources import SourceFile

Role = Literal["owner", "assistant", "other", "forwarded"]


@dataclass(frozen=True)
class Reading:
    entry: "SourceFile"
    day_first: bool | None = None
    tell: Callable[[int], None] = lambda position: None
    """Is told how many bytes have been read."""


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
    maybe_forwarded: bool = False
    """The export does not mark forwards, and this looks like one."""


@dataclass(frozen=True)
class OwnAccount:
    """The export shows that this account is the owner's."""

    account: str


@dataclass(frozen=True)
class Skipped:
    """Something left out. A `place` is given where the owner may want to look."""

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
