"""Answers what arrives while incognito is on, without the journal and without buttons."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from dormouse.bot import handlers
from dormouse.bot.handlers.answers import answer_card
from dormouse.bot.handlers.registry import Delivery, Request, ScheduledJob
from dormouse.bot.inbound.inbox import QueuedUpdate
from dormouse.bot.inbound.incognito_gate import Switch
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.inbound.receive import fetch, unreadable
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.streaming import STOP, StreamedReply, typing
from dormouse.bot.outbound.styled import Styled, lines, paragraphs
from dormouse.bot.parts import BotContext, in_daemon_thread
from dormouse.chat import incognito, media
from dormouse.chat.compose import Listener
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.memory import Message, Origin
from dormouse.notes.messages import new_message, new_session

MARK = N_("🕶 Incognito")

_OTHERS = N_(
    "Telegram still holds this chat until you delete it there. A hosted model's provider "
    "still sees what is said and recalled, and a site or search engine sees what I ask of "
    "it."
)
_ANNOUNCEMENTS = {
    Switch.ON: [incognito.STARTED, _OTHERS],
    Switch.OFF: [incognito.ENDED, N_("Telegram still has those messages until you delete them.")],
    Switch.ALREADY_OFF: [N_("Incognito was not on, so I keep what you say. /incognito starts it.")],
}
_TIMED_OUT = [N_("An hour has passed without a message."), *_ANNOUNCEMENTS[Switch.OFF]]
_RESTARTED = N_("I was restarted. Incognito is still on, but what we said in it is gone.")
_LOST = N_("I was restarted before I could answer, and had not kept your message. Send it again.")


class IncognitoChat:
    def __init__(self, context: BotContext) -> None:
        self.job = ScheduledJob(N_("incognito check"), self._check, slow=False)
        self._context = context
        self._gate = context.inbox.incognito
        self._restarted = self._gate.is_on()
        self._draft: StreamedReply | None = None
        self._reset()

    def stop(self) -> None:
        if self._draft:
            self._draft.stop.set()

    async def handle(self, entries: Sequence[QueuedUpdate]) -> None:
        sender, switch, item = self._context.sender, entries[0].switch, entries[0].item
        if switch:
            await sender.send(Card(paragraphs(*map(_, _ANNOUNCEMENTS[switch]))))
        if switch == Switch.OFF:
            self._reset()
        if (switch and item.kind == "incognito") or item.command[0] == STOP:
            return
        try:
            text = await self._reply([entry.item for entry in entries])
        except DormouseError as error:
            text = str(error)
        # Only the text of a card is sent, since its buttons would be stored.
        await sender.send(Card(paragraphs(_(MARK), text)))

    async def _reply(self, items: Sequence[Incoming]) -> Styled | str:
        home, (name, argument) = self._context.home, items[0].command
        if items[0].kind == "incognito":
            return _(_LOST)
        if items[0].kind == "edit":
            return _("I do not take edits here. Send it as a new message.")
        if name == "new":
            await asyncio.to_thread(new_session, home)
            self._reset()
            return _("Fresh session.")
        if name == "yes":
            return await self._answer([replace(items[0], text=name)])
        if name:
            incognito.check_command(name)
            card = await in_daemon_thread(
                lambda: handlers.run_command(home, name, Request(argument))
            )
            return card.text
        return await self._answer(items)

    async def _answer(self, items: Sequence[Incoming]) -> Styled | str:
        draft = self._draft = StreamedReply(self._context)
        quote, mark = next((item.quote for item in items if item.quote), ""), _(MARK)
        listener = Listener(lambda text: draft.write(f"{mark}\n\n{text}"), draft.stop)
        try:
            async with typing(self._context), draft.streaming():
                messages = [message for item in items for message in await self._messages(item)]
                answer = await in_daemon_thread(
                    lambda: self._session.answer(messages, quote=quote, listener=listener)
                )
        finally:
            self._draft = None
        text = answer_card(answer).text
        return lines(text, _("Say yes to go ahead.")) if answer.card else text

    async def _messages(self, item: Incoming) -> list[Message]:
        if item.kind == "unreadable":
            raise unreadable(item)
        data = await fetch(self._context, item) if item.file_id else b""
        return await asyncio.to_thread(_read, self._context.home, item, data)

    def _check(self, home: Home) -> list[Delivery]:
        def time_out() -> None:
            self._gate.time_out(home.now())
            self._reset()

        def told() -> None:
            self._restarted = False

        if self._gate.is_idle(home.now()):
            return [Delivery(Card(" ".join(map(_, _TIMED_OUT))), time_out)]
        self._restarted = self._restarted and self._gate.is_on()
        return [Delivery(Card(_(_RESTARTED)), told)] if self._restarted else []

    def _reset(self) -> None:
        self._session = incognito.IncognitoSession(self._context.home)


def _read(home: Home, item: Incoming, data: bytes) -> list[Message]:
    def message(text: str, speaker: str, medium: str = "") -> Message:
        origin: Origin = "forwarded" if speaker else "owner"
        return new_message(home, text, origin=origin, speaker=speaker or None, medium=medium)

    found = [message(item.text, item.speaker)] if item.text.strip() else []
    if item.kind == "voice":
        speaker = item.speaker or ("An audio file" if item.medium == "audio" else "")
        found.append(message(media.transcribe(home, data), speaker, "voice"))
    elif item.kind in ("photo", "document"):
        text = (
            media.describe(home, data, item.media_type)
            if item.kind == "photo"
            else media.document_excerpt(home, data, item.file_name, item.text)
        )
        source = item.file_name or item.kind
        found.insert(0, new_message(home, text, origin="document", speaker=source))
    return found or [message("…", item.speaker)]
