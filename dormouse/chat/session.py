"""The conversation with the owner, and how much of it the model sees."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate

from dormouse.home import Home
from dormouse.memory import Message
from dormouse.notes.messages import CONVERSATION, REPORTER

_MOST_MESSAGES = 40
_MOST_CHARS = 24_000


def before(home: Home, first: Message, room: int) -> list[Message]:
    """The end of the session that leads up to `first`, in at most `room` characters.

    What does not fit is still found by recall.
    """
    days = sorted({first.day - timedelta(1), first.day, home.now().date()})
    latest = (
        entry.message for day in days for entry in home.memory.journal.day(day).latest.values()
    )
    said = _threaded([message for message in latest if message.conversation == CONVERSATION])
    end = next((n for n, message in enumerate(said) if message.id == first.id), len(said))
    kept: list[Message] = []
    for message in reversed(last_fitting(said[:end], room)):
        if not _continues(kept[-1] if kept else first, message):
            break
        kept.append(message)
    return kept[::-1]


def last_reply(home: Home, first: Message) -> str:
    """The id of the reply just before `first`, if that is in the same session."""
    return "".join(m.id for m in before(home, first, _MOST_CHARS)[-1:] if m.by_assistant)


def last_fitting(messages: Sequence[Message], room: int) -> list[Message]:
    latest = messages[-_MOST_MESSAGES:]
    sizes = accumulate(len(message.text) for message in reversed(latest))
    fitting = sum(size <= min(room, _MOST_CHARS) for size in sizes)
    return list(latest[len(latest) - fitting :])


def _continues(later: Message, earlier: Message) -> bool:
    """A reply belongs with its question, and a report with what is said next, however late."""
    if later.speaker == REPORTER:
        return later.follows(earlier)
    answers_report = earlier.speaker == REPORTER and not later.opens_session
    return later.by_assistant or answers_report or later.follows(earlier)


def _threaded(messages: Sequence[Message]) -> list[Message]:
    """In time order, but with each reply after its question, even if the reply came late."""
    positions = {message.id: (message.time.timestamp(), n) for n, message in enumerate(messages)}

    def position(message: Message) -> tuple[tuple[float, int], bool]:
        question = positions.get(message.reply_to or "") if message.by_assistant else None
        return question or positions[message.id], question is not None

    return sorted(messages, key=position)
