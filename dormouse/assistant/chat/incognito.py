"""A conversation of which nothing is kept but its cost.

Its messages live in this object only. It calls `turn.compose`, which writes nothing, and never
`turn.hear` or `turn.answer`, which do. Tools and commands are allowed by name, so a new one is
unavailable here until it is listed.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from dormouse.assistant.chat import session, turn
from dormouse.assistant.chat.browsing import Offer
from dormouse.assistant.home import Home
from dormouse.errors import RefusedError
from dormouse.memory import Message

IDLE = timedelta(hours=1)
STARTED = (
    "Incognito is on. I recall as usual, and keep nothing of what we say, only its cost. "
    "It ends with /incognito off, or after an idle hour."
)
ENDED = "Incognito is off. I kept nothing of it, and I keep what you say from here on."

_PAGE_CHARS = 6000  # of a linked page, for the turns that follow
_TOOLS = frozenset(
    {
        "search_memory",
        "read_memory",
        "read_journal",
        "whats_open",
        "read_agenda",
        "list_reminders",
        "search_web",
        "open_result",
    }
)
_COMMANDS = frozenset({"help", "search", "stats", "status", "today", "usage", "week", "who"})
_INSTRUCTIONS = (
    "# Incognito\nThis conversation is off the record. Nothing of it is kept, and you cannot "
    "save, change or schedule anything. For that the owner first sends /incognito off."
)


def parse_switch(argument: str, is_on: bool) -> tuple[bool, str]:
    """What `/incognito ARGUMENT` asks for: whether to be on, and any first message."""
    word = argument.casefold().strip(" .!")
    if word in ("off", "end", "stop", "exit", "quit"):
        return False, ""
    if word in ("on", "start"):
        return True, ""
    return (True, argument) if word else (not is_on, "")


def check_command(name: str) -> None:
    if name not in _COMMANDS:
        raise RefusedError(f"/{name} is not available in incognito. Send /incognito off first.")


class IncognitoSession:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._messages: list[Message] = []

    def answer(
        self,
        messages: Sequence[Message],
        *,
        quote: str = "",
        accepted: Offer | None = None,
        on_text: Callable[[str], None] | None = None,
        stop: threading.Event | None = None,
        wait: bool = False,
    ) -> turn.Answer:
        first = (self._messages or messages)[0]

        def history(room: int) -> list[Message]:
            kept = session.before(self._home, first, room)
            return session.last_fitting([*kept, *self._messages], room)

        composed = turn.compose(
            self._home,
            messages,
            history,
            quote=quote,
            accepted=accepted,
            on_text=on_text,
            stop=stop,
            wait=wait,
            instructions=_INSTRUCTIONS,
            only_tools=_TOOLS,
        )
        reply = composed.reply
        said = turn.new_message(
            self._home, reply.text or "…", origin="assistant", medium=composed.medium
        )
        pages = (replace(page, text=page.text[:_PAGE_CHARS]) for page in composed.pages)
        self._messages += [*pages, *messages, said]
        return turn.Answer(said, stopped=reply.stopped, cut_off=reply.cut_off, web=composed.web)
