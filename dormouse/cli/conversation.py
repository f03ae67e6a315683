"""The turns of a terminal chat, kept or incognito."""

from collections.abc import Callable
from functools import partial

from dormouse.assistant import Home
from dormouse.assistant.agenda import listing
from dormouse.assistant.chat import incognito, turn
from dormouse.assistant.chat.browsing import Offer, WebActivity
from dormouse.cli.shell import printable, say, warn
from dormouse.errors import NotFoundError

_PROVIDER = "A hosted model's provider still sees it, and your terminal keeps its scrollback."


class TerminalConversation:
    def __init__(self, home: Home, *, live: bool) -> None:
        self.incognito: incognito.IncognitoSession | None = None
        self._home = home
        self._live = live
        self._offer: Offer | None = None
        self._last_line = home.now()

    def switch(self, argument: str) -> None:
        """/incognito, with what follows it."""
        wants_on, first_message = incognito.parse_switch(argument, self.incognito is not None)
        self._offer = None
        if wants_on:
            self.incognito = self.incognito or incognito.IncognitoSession(self._home)
            warn(f"{incognito.STARTED} {_PROVIDER}")
        else:
            warn(incognito.ENDED if self.incognito else "Incognito is off.")
            self.incognito = None
        if first_message:
            self.reply(first_message)

    def timed_out(self) -> bool:
        """Call for each line. True if it comes after an idle hour in incognito."""
        earlier, self._last_line = self._last_line, self._home.now()
        idle = self._last_line.timestamp() - earlier.timestamp()
        return self.incognito is not None and idle >= incognito.IDLE.total_seconds()

    def new_session(self) -> None:
        turn.new_session(self._home)
        self.incognito = self.incognito and incognito.IncognitoSession(self._home)
        say("A fresh session.")

    def accept(self) -> None:
        """/yes, which stands in for Telegram's button."""
        if self._offer is None:
            raise NotFoundError("Nothing is waiting for a yes.")
        self.reply(self._offer.acceptance, self._offer)

    def reply(self, line: str, accepted: Offer | None = None) -> None:
        ask: Callable[..., turn.Answer | None]
        if self.incognito:
            ask = partial(self.incognito.answer, [turn.new_message(self._home, line)])
        else:
            listing.refresh(self._home)
            ask = partial(turn.answer, self._home, [turn.hear(self._home, line)])
        ask = partial(ask, accepted=accepted, wait=True)
        mark = "[incognito] " if self.incognito else ""
        answer = _streamed(ask, f"{mark}Dormouse: ") if self._live else ask()
        assert answer
        self._offer, footer = answer.web.offer, _footer(answer.web)
        if not self._live:
            say(mark + " ".join([*answer.message.text.split(), *footer]))
        elif footer:
            say("\n".join(footer))
        for change in answer.changes:
            warn(f"{change.summary} (/undo {change.id})")
        asked = answer.follow_up
        for line in asked.receipts:
            warn(line)
        if asked.forget or asked.review:
            warn(f"To go on, send {f'/forget {asked.forget}' if asked.forget else '/pending'}")
        if asked.offer_brief:
            warn("For a short brief each morning, send /brief 7:30 to the bot on Telegram.")


def _streamed(ask: Callable[..., turn.Answer | None], lead: str) -> turn.Answer | None:
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        more = text[len(shown) :] if text.startswith(shown) else f"\n{text}"
        print(printable(more if shown else lead + more), end="", flush=True)
        shown = text

    try:
        answer = ask(on_text=show)
        show(answer.message.text if answer else shown)
        return answer
    finally:
        if shown:
            say()


def _footer(activity: WebActivity) -> list[str]:
    lines = [
        *(f"Read: {page.title}" for page in activity.pages),
        *(f"Searched the web for “{query}”" for query in activity.queries),
        *(f"{source.title} {source.url}" for source in activity.sources),
        *activity.problems,
        *([f"{activity.offer.question} Type /yes."] if activity.offer else []),
    ]
    return [f"[{line}]" for line in lines]
