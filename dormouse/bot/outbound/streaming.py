"""What the owner sees while an answer is being written. None of it may cost the answer."""

import asyncio
import random
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, Message
from telegram.constants import ChatAction

from dormouse.bot.background import within
from dormouse.bot.context import BotContext
from dormouse.bot.outbound.client import attempt
from dormouse.bot.outbound.markdown import from_markdown

STOP = "stop"

_GLANCE = 0.05
_LAST_CALL = 0.3


@asynccontextmanager
async def typing(line: BotContext, after: float = 0) -> AsyncIterator[None]:
    over = asyncio.Event()

    async def keep_typing() -> None:
        pause = after
        while not (pause and await within(pause, over)):
            await attempt(line.bot.send_chat_action(line.chat.id, ChatAction.TYPING))
            pause = line.pace.typing

    task = asyncio.create_task(keep_typing())
    try:
        yield
    finally:
        await _wind_down(task, over)


class StreamedReply:
    """The answer so far. The model's thread writes to it and watches `stop`."""

    def __init__(self, line: BotContext) -> None:
        self.stop = threading.Event()
        self.outdated = False
        self._line = line
        self._text = ""
        self._shown = ""
        self._stop_button: Message | None = None

    def write(self, text: str) -> None:
        self._text = text

    def abandon(self) -> None:
        """The owner has said more. An answer that they are already reading goes on."""
        if not self._shown:
            self.outdated = True
            self.stop.set()

    @asynccontextmanager
    async def streaming(self) -> AsyncIterator[None]:
        over = asyncio.Event()
        task = asyncio.create_task(self._stream(over))
        try:
            yield
        finally:
            await _wind_down(task, over)

    async def remove_stop_button(self) -> None:
        if button := self._stop_button:
            await attempt(self._line.bot.delete_message(self._line.chat.id, button.message_id))

    async def _stream(self, over: asyncio.Event) -> None:
        draft_id, pace = random.randrange(1, 2**31), self._line.pace
        streamed = 0.0
        while not await within(pace.draft if self._shown else _GLANCE, over):
            if self.outdated or self._text == self._shown:
                continue
            self._shown = self._text
            if not await self._line.chat.draft(draft_id, from_markdown(self._shown)):
                return
            # A draft cannot carry a button, so a long one gets a message to hold it.
            if streamed >= pace.stop_button and self._stop_button is None:
                self._stop_button = await self._offer_stop()
            streamed += pace.draft

    async def _offer_stop(self) -> Message | None:
        keyboard = InlineKeyboardMarkup([[InlineKeyboardButton("Stop", callback_data=STOP)]])
        return await attempt(
            self._line.bot.send_message(
                self._line.chat.id, "Writing…", reply_markup=keyboard, disable_notification=True
            )
        )


async def _wind_down(task: asyncio.Task[None], over: asyncio.Event) -> None:
    """A call in flight gets a moment to land, or it would show after the answer."""
    over.set()
    await asyncio.wait([task], timeout=_LAST_CALL)
    task.cancel()
