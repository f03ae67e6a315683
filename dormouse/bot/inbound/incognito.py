"""Answers what arrives while incognito is on, without the journal and without buttons."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from dormouse.assistant import Home
from dormouse.assistant.chat import incognito, media, turn
from dormouse.assistant.chat.browsing import Offer
from dormouse.bot import handlers
from dormouse.bot.background import in_daemon_thread
from dormouse.bot.context import BotContext
from dormouse.bot.handlers.registry import Delivery, Request, ScheduledJob
from dormouse.bot.inbound.inbox import QueuedUpdate
from dormouse.bot.inbound.incognito_gate import Switch
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.inbound.receive import fetch
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.streaming import STOP, StreamedReply, typing
from dormouse.bot.outbound.styled import Styled, lines, paragraphs
from dormouse.errors import DormouseError, NotFoundError
from dormouse.memory import Message, Origin

MARK = "🕶 Incognito"

_OTHERS = (
    "Telegram still holds this chat until you delete it there. A hosted model's provider still "
    "sees what is said and recalled, and a site or search engine sees what I ask of it."
)
_ANNOUNCEMENTS = {
    Switch.ON: f"{incognito.STARTED}\n\n{_OTHERS}",
    Switch.OFF: f"{incognito.ENDED} Telegram still has those messages until you delete them.",
    Switch.ALREADY_OFF: "Incognito was not on, so I keep what you say. /incognito starts it.",
}
_TIMED_OUT = f"An hour has passed without a message. {_ANNOUNCEMENTS[Switch.OFF]}"
_RESTARTED = "I was restarted. Incognito is still on, but what we said in it is gone."
_LOST = "I was restarted before I could answer, and had not kept your message. Send it again."


class IncognitoChat:
    def __init__(self, context: BotContext) -> None:
        self.job = ScheduledJob("incognito check", self._check, slow=False)
        self._context = context
        self._gate = context.inbox.incognito
        self._restarted = self._gate.is_on()
        self._draft: StreamedReply | None = None
        self._offer: Offer | None = None
        self._reset()

    def stop(self) -> None:
        if self._draft:
            self._draft.stop.set()

    async def handle(self, entries: Sequence[QueuedUpdate]) -> None:
        sender, switch, item = self._context.sender, entries[0].switch, entries[0].item
        if switch:
            await sender.send(Card(_ANNOUNCEMENTS[switch]))
        if switch == Switch.OFF:
            self._reset()
        if (switch and item.kind == "incognito") or item.command[0] == STOP:
            return
        try:
            text = await self._reply([entry.item for entry in entries])
        except DormouseError as error:
            text = str(error)
        # Only the text of a card is sent, since its buttons would be stored.
        await sender.send(Card(paragraphs(MARK, text)))

    async def _reply(self, items: Sequence[Incoming]) -> Styled | str:
        home, (name, argument) = self._context.home, items[0].command
        if items[0].kind == "incognito":
            return _LOST
        if items[0].kind == "edit":
            return "I do not take edits here. Send it as a new message."
        if name == "new":
            await asyncio.to_thread(turn.new_session, home)
            self._reset()
            return "Fresh session."
        if name == "yes":
            if self._offer is None:
                raise NotFoundError("Nothing is waiting for a yes.")
            return await self._answer([replace(items[0], text=self._offer.acceptance)], self._offer)
        if name:
            incognito.check_command(name)
            card = await in_daemon_thread(
                lambda: handlers.run_command(home, name, Request(argument))
            )
            return card.text
        return await self._answer(items)

    async def _answer(self, items: Sequence[Incoming], accepted: Offer | None = None) -> Styled:
        draft = self._draft = StreamedReply(self._context)
        try:
            async with typing(self._context), draft.streaming():
                messages = [message for item in items for message in await self._messages(item)]
                answer = await in_daemon_thread(
                    lambda: self._session.answer(
                        messages,
                        quote=next((item.quote for item in items if item.quote), ""),
                        accepted=accepted,
                        on_text=lambda text: draft.write(f"{MARK}\n\n{text}"),
                        stop=draft.stop,
                    )
                )
        finally:
            self._draft = None
            await draft.remove_stop_button()
        self._offer = answer.web.offer
        return lines(
            handlers.answer_card(answer).text, "Send /yes to go ahead." * bool(self._offer)
        )

    async def _messages(self, item: Incoming) -> list[Message]:
        if item.kind == "unreadable":
            raise DormouseError(f"I cannot read that {item.medium}.")
        data = await fetch(self._context, item) if item.file_id else b""
        return await asyncio.to_thread(_read, self._context.home, item, data)

    def _check(self, home: Home) -> list[Delivery]:
        def time_out() -> None:
            self._gate.time_out(home.now())
            self._reset()

        def told() -> None:
            self._restarted = False

        if self._gate.is_idle(home.now()):
            return [Delivery(Card(_TIMED_OUT), time_out)]
        self._restarted = self._restarted and self._gate.is_on()
        return [Delivery(Card(_RESTARTED), told)] if self._restarted else []

    def _reset(self) -> None:
        self._session = incognito.IncognitoSession(self._context.home)
        self._offer = None


def _read(home: Home, item: Incoming, data: bytes) -> list[Message]:
    def message(text: str, speaker: str, medium: str = "") -> Message:
        origin: Origin = "forwarded" if speaker else "owner"
        return turn.new_message(home, text, origin=origin, speaker=speaker or None, medium=medium)

    found = [message(item.text, item.speaker)] if item.text.strip() else []
    if item.kind == "voice":
        speaker = item.speaker or "An audio file" * (item.medium == "audio")
        found.append(message(media.transcribe(home, data), speaker, "voice"))
    elif item.kind in ("photo", "document"):
        text = (
            media.describe(home, data, item.media_type)
            if item.kind == "photo"
            else media.document_excerpt(home, data, item.file_name, item.text)
        )
        source = item.file_name or item.kind
        found.insert(0, turn.new_message(home, text, origin="document", speaker=source))
    return found or [message("…", item.speaker)]
