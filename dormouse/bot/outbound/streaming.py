"""The typing indicator, streamed drafts and Stop. A failure here never loses the answer."""

import asyncio
import random
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

from telegram import InlineKeyboardButton, InlineKeyboardMarkup, Message

from dormouse.bot.background import wait_for_event
from dormouse.bot.context import BotContext
from dormouse.bot.outbound.client import attempt
from dormouse.bot.outbound.markdown import from_markdown

STOP = "stop"

_FIRST_DRAFT_POLL = 0.05
_IN_FLIGHT_GRACE = 0.3


@asynccontextmanager
async def typing(context: BotContext, after: float = 0) -> AsyncIterator[None]:
    over = asyncio.Event()

    async def keep_typing() -> None:
        pause = after
        while not (pause and await wait_for_event(pause, over)):
            await context.sender.typing(unless_draft_within=context.intervals.typing)
            pause = context.intervals.typing

    task = asyncio.create_task(keep_typing())
    try:
        yield
    finally:
        await _stop_task(task, over)


class StreamedReply:
    """The answer so far. The model's thread writes to it and watches `stop`."""

    def __init__(self, context: BotContext) -> None:
        self.stop = threading.Event()
        self.outdated = False
        self._context = context
        self._text = ""
        self._shown = ""
        self._stop_button: Message | None = None

    def write(self, text: str) -> None:
        self._text = text

    def abandon(self) -> None:
        """Cancels the answer because more messages came, unless part of it is already shown."""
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
            await _stop_task(task, over)

    async def remove_stop_button(self) -> None:
        if self._stop_button:
            await attempt(self._stop_button.delete())

    async def _stream(self, over: asyncio.Event) -> None:
        draft_id, intervals = random.randrange(1, 2**31), self._context.intervals
        first = last = 0.0  # when there was first text to show, and when it was last shown
        while not await wait_for_event(intervals.draft if first else _FIRST_DRAFT_POLL, over):
            text, now = self._text, monotonic()
            if self.outdated or not text:
                continue
            first = first or now
            if text != self._shown or now - last >= intervals.draft_refresh:
                shown_before, self._shown = self._shown, text
                if await self._context.sender.draft(draft_id, from_markdown(text)):
                    last = now
                else:
                    self._shown = shown_before  # so that the next round tries again
            # A draft cannot carry a button, so a long one gets a message to hold it.
            if now - first >= intervals.stop_button and self._stop_button is None:
                keyboard = InlineKeyboardMarkup(
                    [[InlineKeyboardButton("Stop", callback_data=STOP)]]
                )
                self._stop_button = await self._context.sender.aside("Writing…", keyboard)


async def _stop_task(task: asyncio.Task[None], over: asyncio.Event) -> None:
    """A call in flight gets a moment to finish, or it would show after the answer."""
    over.set()
    await asyncio.wait([task], timeout=_IN_FLIGHT_GRACE)
    task.cancel()
