"""Something said, and the sessions that messages fall into."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from dormouse.lang.encoding import digest, one_line, storable
from dormouse.memory.files.walk import JOURNAL
from dormouse.memory.formats.origin import Attributed, Origin

MESSAGE_ID = r"m[0-9a-f]{12}"
SESSION_GAP = timedelta(minutes=30)


def message_id(*parts: object) -> str:
    """The same parts always give the same id. With none, the id is new."""
    return f"m{digest(*parts) if parts else secrets.token_hex(6)}"


def day_path(day: date) -> str:
    return f"{JOURNAL}/{day.isoformat()}.md"


@dataclass(frozen=True, slots=True)
class Message(Attributed):
    id: str
    conversation: str
    time: datetime
    """In the zone where it was said, which decides its day."""
    speaker: str
    origin: Origin
    text: str
    medium: str = ""
    """Empty for typed text; otherwise a word such as `voice` or `photo`."""
    reply_to: str | None = None
    opens_session: bool = False
    """Starts a session however recent the last message is."""
    revision: int = 1
    edited: datetime | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(MESSAGE_ID, self.id) or self.time.tzinfo is None:
            raise ValueError("a message needs an id from message_id() and a zoned time")
        object.__setattr__(self, "text", storable(self.text))
        object.__setattr__(self, "speaker", one_line(self.speaker) or "Unknown")
        object.__setattr__(self, "conversation", one_line(self.conversation))

    @property
    def day(self) -> date:
        return self.time.date()

    @property
    def path(self) -> str:
        return day_path(self.day)

    @property
    def version(self) -> str:
        """The id of this very revision."""
        return self.id if self.revision == 1 else f"{self.id}-{self.revision}"

    def has_author_of(self, other: "Message") -> bool:
        return (self.speaker, self.origin) == (other.speaker, other.origin)

    def follows(self, earlier: "Message") -> bool:
        """Whether this continues the session whose last message is `earlier`."""
        gap = self.time.timestamp() - earlier.time.timestamp()
        return not self.opens_session and gap <= SESSION_GAP.total_seconds()


def in_order(messages: Iterable[Message]) -> list[Message]:
    # By timestamp: datetimes that share a zone compare by wall clock, which repeats each autumn.
    return sorted(messages, key=lambda message: message.time.timestamp())


def sessions(messages: Iterable[Message]) -> list[list[Message]]:
    """Each conversation's runs of messages with no 30 idle minutes in them, oldest first."""
    found: list[list[Message]] = []
    latest: dict[str, list[Message]] = {}
    for message in in_order(messages):
        session = latest.get(message.conversation)
        if not session or not message.follows(session[-1]):
            session = latest[message.conversation] = []
            found.append(session)
        session.append(message)
    return found
