"""The second phase: every message that no dream has read, in batches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from dormouse.memory import MemoryStore, Message, sessions

_EARLIER = 3
_SHOWN_OF_OWNER, _SHOWN_OF_PASSED_ON = 6000, 1500  # characters of one message
SHOWN_OF_OTHERS = 400
_FRAMING = 90


@dataclass(frozen=True)
class SessionSlice:
    """Consecutive messages of one session, with the few that came just before them."""

    messages: tuple[Message, ...]
    earlier: tuple[Message, ...] = ()

    @cached_property
    def has_other_people(self) -> bool:
        """If so, "never be late" may be meant for them, and is no rule for the assistant."""
        return any(message.by_other for message in self.earlier + self.messages)


@dataclass(frozen=True)
class Batch:
    """The messages that are read in one request and filed in one transaction."""

    slices: tuple[SessionSlice, ...]

    @property
    def messages(self) -> list[Message]:
        return [message for part in self.slices for message in part.messages]

    def halves(self) -> tuple["Batch", "Batch"]:
        if len(self.slices) > 1:
            middle = len(self.slices) // 2
            return Batch(self.slices[:middle]), Batch(self.slices[middle:])
        (whole,) = self.slices
        middle = len(whole.messages) // 2
        first = SessionSlice(whole.messages[:middle], whole.earlier)
        return Batch((first,)), Batch((_following(first, whole.messages[middle:]),))


def gather(memory: MemoryStore, messages: Sequence[Message], room: int) -> list[Batch]:
    """The messages in batches of about `room` characters, oldest first."""
    batches: list[list[SessionSlice]] = []
    left = 0
    for session in sessions(messages):
        for part in _cut(SessionSlice(tuple(session), _before(memory, session[0])), room):
            if (needed := size(part.messages)) > left:
                batches.append([])
                left = room
            batches[-1].append(part)
            left -= needed
    return [Batch(tuple(slices)) for slices in batches]


def is_citable(message: Message) -> bool:
    """The words of the assistant, an agent or another person are only context."""
    return message.by_owner or message.is_passed_on


def shown(message: Message) -> int:
    """The most that a model is shown of it."""
    if not is_citable(message):
        return SHOWN_OF_OTHERS
    return _SHOWN_OF_OWNER if message.by_owner else _SHOWN_OF_PASSED_ON


def size(messages: Sequence[Message]) -> int:
    """The characters that these messages take in a prompt."""
    return sum(min(len(m.text), shown(m)) + _FRAMING for m in messages)


def _cut(session: SessionSlice, room: int) -> Iterator[SessionSlice]:
    last = SessionSlice((), session.earlier)
    taken: list[Message] = []
    left = room
    for message in session.messages:
        if taken and size([message]) > left:
            yield (last := _following(last, taken))
            taken, left = [], room
        taken.append(message)
        left -= size([message])
    yield _following(last, taken)


def _following(before: SessionSlice, messages: Sequence[Message]) -> SessionSlice:
    return SessionSlice(tuple(messages), (before.earlier + before.messages)[-_EARLIER:])


def _before(memory: MemoryStore, first: Message) -> tuple[Message, ...]:
    """The end of the same session, where an earlier dream stopped in the middle of it."""
    earlier = [
        message
        for message in memory.journal.day(first.day).messages
        if message.conversation == first.conversation and message.time < first.time
    ]
    return tuple(earlier[-_EARLIER:]) if earlier and first.follows(earlier[-1]) else ()
