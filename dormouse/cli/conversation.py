"""The turns of a terminal chat, kept or incognito."""

from collections.abc import Callable
from functools import partial

from dormouse.agenda import listing
from dormouse.chat import approvals, incognito, turn
from dormouse.chat.compose import Answer, Listener
from dormouse.cli.shell import printable, say, warn
from dormouse.errors import NotFoundError, StorageError
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.notes.messages import hear, new_message, new_session

_PROVIDER = N_("A hosted model's provider still sees it, and your terminal keeps its scrollback.")


class TerminalConversation:
    def __init__(self, home: Home, *, live: bool) -> None:
        self.incognito: incognito.IncognitoSession | None = None
        self.last_shown: str | None = None
        """Emptied when anything is shown after a reply, so that a yes no longer means its card."""
        self._home = home
        self._live = live
        self._undo = ""
        self._last_line = home.now()

    def switch(self, wants_on: bool, first_message: str = "") -> None:
        self.last_shown = ""
        if wants_on:
            self.incognito = self.incognito or incognito.IncognitoSession(self._home)
            warn(f"{_(incognito.STARTED)} {_(_PROVIDER)}")
        else:
            warn(_(incognito.ENDED) if self.incognito else _("Incognito is off."))
            self.incognito = None
        if first_message:
            self.reply(first_message)

    def timed_out(self) -> bool:
        """Call for each line. True if it comes after an idle hour in incognito."""
        earlier, self._last_line = self._last_line, self._home.now()
        idle = self._last_line.timestamp() - earlier.timestamp()
        return self.incognito is not None and idle >= incognito.IDLE.total_seconds()

    def new_session(self) -> None:
        new_session(self._home)
        self.incognito = self.incognito and incognito.IncognitoSession(self._home)
        say(_("Fresh session."))

    def undo_last(self) -> None:
        if not self._undo:
            raise NotFoundError(
                _("Nothing was changed in this chat. /history lists earlier changes.")
            )
        say("\n".join(approvals.undo(self._home, [self._undo]).lines))

    def reply(self, line: str) -> None:
        ask = self._asking(line)
        mark = "[incognito] " if self.incognito else ""
        answer = _streamed(ask, f"{mark}Dormouse: ") if self._live else ask()
        assert answer
        self.last_shown, self._undo = answer.message.id, answer.undo or self._undo
        footer = self._footer(answer)
        if not self._live:
            whole = " ".join([answer.text, *(f"[{part}]" for part in footer)])
            say(mark + " ".join(whole.split()))
        elif footer:
            say("\n".join(f"  {part}" for part in footer))
        if answer.offer_brief:
            warn(_("For a short brief each morning, send /brief 7:30 to the bot on Telegram."))

    def _asking(self, line: str) -> Callable[..., Answer | None]:
        home, unkept = self._home, self.incognito
        if not unkept:
            listing.refresh(home, wait_for_phone=self.last_shown is None)
            try:
                heard = [hear(home, line)]
                return partial(turn.answer, home, heard, last_shown=self.last_shown, wait=True)
            except StorageError as error:
                warn(turn.not_kept(error))
                unkept = incognito.IncognitoSession(home)
        return partial(unkept.answer, [new_message(home, line)], wait=True)

    def _footer(self, answer: Answer) -> list[str]:
        web, card, read = answer.web, answer.card, _("Read:")
        lines = [
            *(f"{read} {page.title}" for page in web.pages),
            *(_("Searched the web for “{query}”").format(query=query) for query in web.queries),
            *(f"{source.title} {source.url}" for source in web.sources),
            *web.problems,
            *answer.receipt,
        ]
        if answer.chart:
            command = f"dormouse tally {answer.chart.words} --chart chart.png"
            lines.append(_("For the chart: {command}").format(command=command))
        if answer.undo:
            lines.append(f"/undo {answer.undo}")
        if card:
            lines += card.text(self._home.now().date(), answer.secrets).splitlines()
            # Translators: “except 2” must use the word that glossary.txt has for “except”.
            several = _("Type yes or no, or “except 2”.")
            lines.append(several if card.steps[1:] else _("Type yes or no."))
        return lines


def _streamed(ask: Callable[..., Answer | None], lead: str) -> Answer | None:
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        more = text[len(shown) :] if text.startswith(shown) else f"\n{text}"
        print(printable(more if shown else lead + more), end="", flush=True)
        shown = text

    try:
        answer = ask(listener=Listener(show))
        show(answer.text if answer else shown)
        return answer
    finally:
        if shown:
            say()
