"""Adding what is said in the owner's conversation to the journal."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from dormouse.home import Home
from dormouse.memory import Message, Origin, message_id

CONVERSATION = "chat"
"""Telegram and the terminal are one conversation: it is the same owner in both."""

NAME = "Dormouse"
REPORTER = "Dormouse (routine)"
"""The speaker of a routine's report, which answers no message."""
_NEW_SESSION = "new session"


def new_message(
    home: Home,
    text: str,
    *,
    id: str | None = None,
    time: datetime | None = None,
    origin: Origin = "owner",
    speaker: str | None = None,
    medium: str = "",
    reply_to: str | None = None,
) -> Message:
    now = home.now()
    message = Message(
        id=id or message_id(),
        conversation=CONVERSATION,
        time=(time or now).astimezone(now.tzinfo).replace(microsecond=0),
        speaker=speaker or {"owner": home.owner, "assistant": NAME}.get(origin, "Unknown"),
        origin=origin,
        text=text,
        medium=medium,
        reply_to=reply_to,
    )
    opens = not message.by_assistant and home.state.value(_NEW_SESSION) is not None
    return replace(message, opens_session=opens)


def hear(home: Home, text: str, **details: Any) -> Message:
    """Journal a `new_message`. A second call with the same id adds nothing."""
    message = new_message(home, text, **details)
    if not home.memory.journal.add([message]):
        return home.memory.journal.get(message.id, message.day) or message
    if message.by_owner:
        home.notice_languages(text)
    if message.opens_session:
        home.state.set_value(_NEW_SESSION, None)
    return message


def new_session(home: Home) -> None:
    """The next message starts afresh, without the recent turns."""
    home.state.set_value(_NEW_SESSION, "1")
