"""The conversation with the owner, and how much of it the model sees."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import accumulate

from dormouse.assistant.home import Home
from dormouse.memory import Message

CONVERSATION = "chat"
"""Telegram and the terminal are one conversation: it is the same owner in both."""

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
        later = kept[-1] if kept else first
        if not (later.origin == "assistant" or later.follows(message)):
            break
        kept.append(message)
    return kept[::-1]


def last_fitting(messages: Sequence[Message], room: int) -> list[Message]:
    latest = messages[-_MOST_MESSAGES:]
    sizes = accumulate(len(message.text) for message in reversed(latest))
    fitting = sum(size <= min(room, _MOST_CHARS) for size in sizes)
    return list(latest[len(latest) - fitting :])


def _threaded(messages: Sequence[Message]) -> list[Message]:
    """In time order, but with each reply after its question, even if the reply came late."""
    positions = {message.id: (message.time.timestamp(), n) for n, message in enumerate(messages)}

    def position(message: Message) -> tuple[tuple[float, int], bool]:
        question = positions.get(message.reply_to or "") if message.origin == "assistant" else None
        return question or positions[message.id], question is not None

    return sorted(messages, key=position)
