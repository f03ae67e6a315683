"""A conversation of which nothing is kept but its cost.

Its messages and its card live in this object only. It calls `compose` with only the tools that
write nothing. Commands are allowed by name, so a new one is unavailable until it is listed.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta

from dormouse.chat import session
from dormouse.chat.actions import Sending
from dormouse.chat.approvals import Approval
from dormouse.chat.compose import Answer, Listener, chosen, compose
from dormouse.chat.steps import Deeds
from dormouse.chat.trust import Effect
from dormouse.errors import RefusedError
from dormouse.home import Home
from dormouse.lang import folders, wishes
from dormouse.lang.language import is_surely_english
from dormouse.lang.translation import N_, _
from dormouse.lang.words import fold
from dormouse.memory import Message
from dormouse.models.classifier import Instruction

IDLE = timedelta(hours=1)
STARTED = N_(
    "Incognito is on. I recall as usual, and keep nothing of what we say, only its cost. "
    "It ends with /incognito off, or after an idle hour."
)
ENDED = N_("Incognito is off. I kept nothing of it, and I keep what you say from here on.")

_PAGE_CHARS = 6000  # of a linked page, for the turns that follow
_COMMANDS = frozenset(
    {"help", "search", "stats", "status", "tally", "today", "usage", "week", "who"}
)
_INSTRUCTIONS = (
    "# Incognito\nThis conversation is off the record. Nothing of it is kept, and you cannot "
    "save, change or schedule anything. For that the owner first sends /incognito off."
)
_COMMAND = re.compile(r"\s*/incognito(?:@\w+)?\b[\s,.:;!–—-]*(.*)", re.IGNORECASE | re.DOTALL)
_OFF = re.compile(r"(?:off|end|stop|exit|quit)(?:\s*$|\s*[,.:;!]+\s*)", re.IGNORECASE)
_CLAUSE = re.compile(r"[^,.:;!?\n、。，！？،]*\w[^,.:;!?\n、。，！？،]*")
_LIKELY = 0.4  # under a half, since a miss is a leak and a false alarm is announced
_EMBEDDER_WAIT = 15.0  # seconds: enough to load it, though not to download it


def switch_in(text: str, is_on: bool) -> tuple[bool, str] | None:
    """If the owner's text asks for it: whether to be on, and what is left to answer."""
    if command := _COMMAND.fullmatch(text):
        rest = command[1]
        if off := _OFF.match(rest):
            return False, rest[off.end() :]
        if rest.casefold().strip(" .!") in ("on", "start"):
            return True, ""
        return (True, rest) if rest else (not is_on, "")
    if is_on:
        return (False, "") if wishes.back_on_the_record(text) else None
    return (True, text) if wishes.off_the_record(text) else None


def is_asked_by_meaning(home: Home, text: str) -> bool:
    """In a language with no folder, only the embedder can tell a wish to go off the record."""
    if home.languages <= {*folders.codes()}:
        return False
    if len(text.split()) <= 2 and re.search("in[ck]ognito", fold(text)):
        return True  # Most languages have the word, and the embedder makes little of it alone.
    if is_surely_english(text):
        return False
    embedder = home.recall.embedder_within(_EMBEDDER_WAIT)
    if not (embedder and embedder.is_multilingual):
        return False
    clauses = _CLAUSE.findall(text)
    outer = map(embedder.vector, {*clauses[:3], *clauses[-2:]})  # such a wish opens or closes
    return any(embedder.instructions(v)[Instruction.OFF_THE_RECORD] > _LIKELY for v in outer)


def check_command(name: str) -> None:
    if name not in _COMMANDS:
        refusal = _("/{name} is not available in incognito. Send /incognito off first.")
        raise RefusedError(refusal.format(name=name))


class IncognitoSession:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._messages: list[Message] = []
        self._card: Approval | None = None

    def answer(
        self,
        messages: Sequence[Message],
        *,
        quote: str = "",
        listener: Listener | None = None,
        wait: bool = False,
    ) -> Answer:
        first = (self._messages or messages)[0]

        def history(room: int) -> list[Message]:
            kept = session.before(self._home, first, room)
            return session.last_fitting([*kept, *self._messages], room)

        approved = (self._card and chosen(self._card, messages)) or ()
        if approved:  # now, so that a failure below cannot leave it to be run again
            self._card = None
        composed = compose(
            self._home,
            messages,
            history,
            deeds=Deeds(),
            quote=quote,
            approved=[step.action for step in approved if isinstance(step.action, Sending)],
            listener=listener,
            wait=wait,
            instructions=_INSTRUCTIONS,
            effects=(Effect.READS, Effect.SENDS),
        )
        pages = (replace(page, text=page.text[:_PAGE_CHARS]) for page in composed.pages)
        self._messages += [*pages, *messages, *composed.turn.results, composed.answer.message]
        self._card = composed.answer.card
        return composed.answer
