"""Sending cards to the owner, whole and in order."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic
from typing import Any, TypeVar

from telegram import (
    Bot,
    ForceReply,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    Message,
    MessageEntity,
)
from telegram.constants import ChatAction
from telegram.error import BadRequest, Forbidden, InvalidToken, RetryAfter, TelegramError

from dormouse.bot.errors import STORAGE_ERRORS, reason, without_secrets
from dormouse.bot.outbound.buttons import Buttons
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.client import (
    PERMANENT,
    Backoff,
    RateLimit,
    attempt,
    cause,
    retry,
    seconds_to_wait,
)
from dormouse.bot.outbound.splitting import split
from dormouse.bot.outbound.styled import Styled, styled, utf16_length, well_formed
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.translation import _
from dormouse.memory.secrets import ITS_SOURCE

log = logging.getLogger(__name__)

T = TypeVar("T")
Markup = InlineKeyboardMarkup | ForceReply | None

# For a preview Telegram fetches the link, and a model that was misled by a forwarded text could
# have put memory in the address.
_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_TRIES = 8  # about half a minute of backing off

current_topic: ContextVar[int | None] = ContextVar("current_topic", default=None)
"""The topic of the update that this task is answering. Scheduled messages have none."""


class Undeliverable(DormouseError):
    """Telegram will not take this message, though it may take others."""


class Blocked(Exception):
    """The owner has blocked the bot, or has never started it."""


class Disconnected(Exception):
    """The token was revoked. What is unsent waits for a start with a new one."""


@dataclass(frozen=True)
class Sent:
    """What a sent message stands for: a journal entry, or a question's button token."""

    journal_id: str = ""
    question: str = ""


class Sender:
    def __init__(
        self, home: Home, bot: Bot, bot_id: int, buttons: Buttons, backoff: Backoff
    ) -> None:
        self.reachable = True  # until Telegram says otherwise; again when the owner next writes
        self.draft_id = 0  # of the answer that is being written
        self._home = home
        self._bot = bot
        self._bot_id = bot_id
        self._buttons = buttons
        self._backoff = backoff
        self._sending = asyncio.Lock()
        self._reported = ""
        self._progress_limit = RateLimit()
        self._last_draft = 0.0

    @property
    def chat_id(self) -> int:
        return self._home.settings.owner_id or 0

    async def send(
        self, card: Card, *, skip: int = 0, on_part: Callable[[int], None] | None = None
    ) -> int:
        """Returns the id of the last message. `on_part` gets the count of parts sent."""
        parts = self._parts(card.text) or [Styled("(empty)")]
        markup, question = await asyncio.to_thread(self._markup, card)
        sent = Sent(card.journalled, question)
        message_id = 0
        try:
            async with self._sending:
                if card.attachment:
                    await self._send_file(*card.attachment)
                for number, part in enumerate(parts[skip:], skip + 1):
                    message_id = await self._send_part(
                        part, markup if number == len(parts) else None, silent=bool(card.status)
                    )
                    if on_part:
                        await asyncio.to_thread(on_part, number)
                    await asyncio.to_thread(self._record, message_id, sent)
            self._last_draft = 0.0  # a message replaces the draft
        except TelegramError as error:
            raise self._refusal(error) from None
        return message_id

    async def rewrite(self, message_id: int, card: Card) -> int:
        """Puts the card in place of an earlier message, or failing that sends it."""
        return message_id if await self._edit(message_id, card) else await self.send(card)

    async def show_status(self, card: Card) -> None:
        """Edits the message that shows this card's status, also after a restart, or starts one."""
        state, key = self._home.state, f"status message:{self._bot_id}:{card.status}"
        message_id = int(await asyncio.to_thread(state.value, key) or 0)
        if not (message_id and await self._edit(message_id, card)):
            message_id = await self.send(card)
        await asyncio.to_thread(state.set_value, key, str(message_id) if card.buttons else None)

    async def set_keyboard(self, message_id: int, keyboard: InlineKeyboardMarkup | None) -> None:
        await attempt(
            self._bot.edit_message_reply_markup(self.chat_id, message_id, reply_markup=keyboard)
        )

    async def draft(self, text: Styled) -> bool:
        """Shows the end of an unfinished answer. False if that is not possible just now."""
        last = (self._parts(text) or [Styled()])[-1]
        shown = await self._show_progress(
            self._bot.send_message_draft,
            draft_id=self.draft_id,
            api_kwargs={"can_stop": True},
            **_content(last),
        )
        if shown:
            self._last_draft = monotonic()
        return shown

    async def typing(self, *, unless_draft_within: float) -> None:
        if monotonic() - self._last_draft > unless_draft_within:
            await self._show_progress(self._bot.send_chat_action, action=ChatAction.TYPING)

    def sent(self, message_id: int) -> Sent:
        return self._find("= ?", message_id)

    def last_before(self, message_id: int) -> Sent:
        """What the bot's last message before this one stands for."""
        return self._find("< ? ORDER BY message_id DESC LIMIT 1", message_id)

    async def report_storage_error(self, error: Exception) -> None:
        """Sent directly, since a notice would need the storage that is failing."""
        text = _("I cannot store anything just now, so your messages wait. {reason}").format(
            reason=reason(error)
        )
        if text != self._reported:
            self._reported = text
            log.error("The home cannot be written.", exc_info=error)
            await attempt(self._bot.send_message(self.chat_id, self._parts(text)[0].text))

    def storage_recovered(self) -> None:
        """The next failure is reported, even if it is the same as the last."""
        self._reported = ""

    async def _edit(self, message_id: int, card: Card) -> bool:
        parts = self._parts(card.text)
        if len(parts) != 1:
            return False
        keyboard = await asyncio.to_thread(self._buttons.store, card.buttons, self._home.now())
        edit = self._bot.edit_message_text(
            chat_id=self.chat_id,
            message_id=message_id,
            reply_markup=keyboard,
            link_preview_options=_NO_PREVIEW,
            **_content(parts[0]),
        )
        return bool(await attempt(edit))

    async def _show_progress(self, method: Callable[..., Awaitable[bool]], **options: Any) -> bool:
        async def call() -> bool:
            try:
                return await self._in_topic(method, **options)
            except RetryAfter as error:
                self._progress_limit.pause(seconds_to_wait(error))
                raise

        return self._progress_limit.take() and bool(await attempt(call()))

    async def _in_topic(self, method: Callable[..., Awaitable[T]], **options: Any) -> T:
        """Calls a sending method for the current topic, or outside it if it has been deleted."""
        if topic := current_topic.get():
            try:
                return await method(self.chat_id, message_thread_id=topic, **options)
            except BadRequest as error:
                if not any(word in error.message.lower() for word in ("thread", "topic")):
                    raise
        return await method(self.chat_id, **options)

    def _parts(self, text: Styled | str) -> list[Styled]:
        whole, settings = styled(text), self._home.settings
        for found in reversed(list(ITS_SOURCE.finditer(whole.text))):
            whole = whole.slice(0, found.start()) + whole.slice(found.end(), len(whole.text))
        spans = (replace(s, detail=without_secrets(s.detail, settings)) for s in whole.spans)
        return split(Styled(without_secrets(well_formed(whole.text), settings), tuple(spans)))

    def _markup(self, card: Card) -> tuple[Markup, str]:
        rows = [[card.question]] if card.question else card.buttons
        keyboard = self._buttons.store(rows, self._home.now()) if rows else None
        if keyboard and card.question:
            token = str(keyboard.inline_keyboard[0][0].callback_data)
            return ForceReply(input_field_placeholder=card.question.label), token
        return keyboard, ""

    def _find(self, condition: str, message_id: int) -> Sent:
        query = "SELECT journal_id, question FROM sent_messages WHERE bot_id = ? AND message_id "
        rows = self._home.state.rows(query + condition, (self._bot_id, message_id))
        return Sent(*rows[0]) if rows else Sent()

    def _record(self, message_id: int, sent: Sent) -> None:
        # A full disk must not fail a message that has been sent and stands for nothing.
        harmless = STORAGE_ERRORS if sent == Sent() else ()
        with suppress(*harmless), self._home.state.transaction() as db:
            db.execute(
                "INSERT OR REPLACE INTO sent_messages VALUES (?, ?, ?, ?)",
                (self._bot_id, message_id, sent.journal_id, sent.question),
            )

    async def _send_part(self, part: Styled, markup: Markup, *, silent: bool) -> int:
        with suppress(BadRequest):
            return (await self._send_text(part, markup, silent)).message_id
        *earlier, last = split(part.plain())
        for piece in earlier:
            await self._send_text(piece, None, silent)
        return (await self._send_text(last, markup, silent)).message_id

    async def _send_text(self, part: Styled, markup: Markup, silent: bool) -> Message:
        options = {"reply_markup": markup, "link_preview_options": _NO_PREVIEW, **_content(part)}
        options["disable_notification"] = silent or None
        return await self._deliver(lambda: self._in_topic(self._bot.send_message, **options))

    async def _send_file(self, name: str, data: bytes) -> None:
        send = partial(self._bot.send_document, document=data)
        if name.endswith(".png"):  # a photo shows in the chat, where a document must be opened
            send = partial(self._bot.send_photo, photo=data)
        await self._deliver(lambda: self._in_topic(send, filename=name))

    async def _deliver(self, send: Callable[[], Awaitable[Message]]) -> Message:
        """Waits out any outage, but gives up on a message that fails while all else works."""
        try:
            return await retry(send, self._backoff, _TRIES)
        except PERMANENT:
            raise
        except TelegramError:
            await retry(self._bot.get_me, self._backoff)
        return await retry(send, self._backoff, _TRIES)

    def _refusal(self, error: TelegramError) -> Exception:
        why = cause(error, self._bot)
        log.error("Telegram refused a message to the owner (%s).", why)
        if isinstance(error, InvalidToken):
            return Disconnected()
        if isinstance(error, Forbidden) or "chat not found" in why.lower():
            log.error("Open the bot's chat in Telegram and press Start.")
            self.reachable = False
            return Blocked()
        return Undeliverable(
            _("Telegram would not take my message ({reason}). Try again later.").format(reason=why)
        )


def _content(part: Styled) -> dict[str, Any]:
    entities = [
        MessageEntity(
            span.style,
            utf16_length(part.text[: span.start]),
            utf16_length(part.text[span.start : span.end]),
            url=span.detail if span.style == "text_link" else None,
            language=span.detail or None if span.style == "pre" else None,
        )
        for span in part.spans
    ]
    return {"text": part.text, "entities": entities or None}
