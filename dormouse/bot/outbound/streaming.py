"""The typing indicator, streamed drafts and Stop. A failure here never loses the answer."""

import asyncio
import random
import threading
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from time import monotonic

from dormouse.bot.outbound.markdown import from_markdown
from dormouse.bot.parts import BotContext, wait_for_event

STOP = "stop"

_FIRST_DRAFT_POLL = 0.05
_IN_FLIGHT_GRACE = 0.3


def typing(context: BotContext, after: float = 0) -> AbstractAsyncContextManager[None]:
    async def keep_typing(over: asyncio.Event) -> None:
        pause = after
        while not (pause and await wait_for_event(pause, over)):
            await context.sender.typing(unless_draft_within=context.intervals.typing)
            pause = context.intervals.typing

    return _meanwhile(keep_typing)


class StreamedReply:
    """The answer so far. The model's thread writes to it and watches `stop`."""

    def __init__(self, context: BotContext) -> None:
        self.stop = threading.Event()
        self.outdated = False
        self._context = context
        self._text = ""
        self._shown = ""

    def write(self, text: str) -> None:
        self._text = text

    def abandon(self) -> None:
        """Cancels the answer because more messages came, unless part of it is already shown."""
        if not self._shown:
            self.outdated = True
            self.stop.set()

    def streaming(self) -> AbstractAsyncContextManager[None]:
        return _meanwhile(self._stream)

    async def _stream(self, over: asyncio.Event) -> None:
        self._context.sender.draft_id = random.randrange(1, 2**31)
        intervals = self._context.intervals
        pause, last = _FIRST_DRAFT_POLL, 0.0  # `last` is when the text was last shown
        while not await wait_for_event(pause, over):
            text, now = self._text, monotonic()
            if self.outdated or not text:
                continue
            pause = intervals.draft
            if text != self._shown or now - last >= intervals.draft_refresh:
                shown_before, self._shown = self._shown, text
                if await self._context.sender.draft(from_markdown(text)):
                    last = now
                else:
                    self._shown = shown_before  # so that the next round tries again


@asynccontextmanager
async def _meanwhile(
    work: Callable[[asyncio.Event], Coroutine[None, None, None]],
) -> AsyncIterator[None]:
    """Runs `work` beside the body. Its event is set when the body is over."""
    over = asyncio.Event()
    task = asyncio.create_task(work(over))
    try:
        yield
    finally:
        over.set()
        # A call in flight gets a moment to finish, or it would show after the answer.
        await asyncio.wait([task], timeout=_IN_FLIGHT_GRACE)
        task.cancel()
