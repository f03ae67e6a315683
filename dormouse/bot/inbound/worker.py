"""Working through the inbox in order, so that every update ends answered or set aside."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from dormouse.bot import handlers
from dormouse.bot.background import Background, within
from dormouse.bot.context import BotContext
from dormouse.bot.errors import STORAGE_ERRORS, reason
from dormouse.bot.inbound import receive as hearing
from dormouse.bot.inbound.bursts import LONGEST_BURST, first_turn, may_be_split
from dormouse.bot.inbound.conversation import Conversation
from dormouse.bot.inbound.dispatch import dispatch, is_for_a_handler, is_slow
from dormouse.bot.inbound.inbox import ERROR_STRIKES, HOPELESS, QueuedUpdate
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.outbound.client import TokenRejected, attempt
from dormouse.bot.outbound.sender import Blocked, Disconnected, Undeliverable
from dormouse.bot.outbound.streaming import STOP
from dormouse.errors import StorageError

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, line: BotContext, background: Background) -> None:
        self._line = line
        self._background = background
        self._conversation = Conversation(line)
        self._news = asyncio.Event()
        self._beside: set[int] = set()  # positions of the slow ones that are running
        self._finishing = False

    async def run(self) -> None:
        failures = 0
        while not self._finishing:
            try:
                await self._step()
                failures = 0
            except Disconnected:
                raise TokenRejected from None
            except STORAGE_ERRORS as error:
                failures += 1
                await self._line.chat.report_storage_trouble(error)
                await within(self._line.pace.backoff(failures), self._news)

    def finish(self) -> None:
        """Makes `run` return after the turn in hand."""
        self._finishing = True
        self._news.set()

    async def arrived(self, items: Sequence[Incoming]) -> None:
        """What cannot wait for its place in the queue."""
        self._line.chat.reachable = True
        self._news.set()
        for item in items:
            if STOP in (item.button, item.command[0]):
                self._conversation.stop()
            if item.kind == "press":
                self._background.start(self._acknowledge(item))
        await self._conversation.reconsider()

    async def _acknowledge(self, item: Incoming) -> None:
        action = await asyncio.to_thread(self._line.buttons.action, item.button)
        text = (
            None if action or item.button == STOP else "That button has been used, or has expired."
        )
        await attempt(self._line.bot.answer_callback_query(item.query_id, text))

    async def _step(self) -> None:
        self._news.clear()
        entries, slow = await asyncio.to_thread(self._next, set(self._beside))
        if not entries:
            await self._news.wait()
        elif slow:
            self._beside.add(entries[0].position)
            self._background.start(self._handle_beside(entries[0]))
        elif not await self._paste_goes_on(entries):
            await self._handle(entries)

    def _next(self, beside: set[int]) -> tuple[list[QueuedUpdate], bool]:
        waiting = self._line.inbox.waiting(LONGEST_BURST + len(beside))
        entries = first_turn(self._line, [e for e in waiting if e.position not in beside])
        return entries, bool(entries) and is_slow(self._line, entries[0].item)

    async def _paste_goes_on(self, entries: Sequence[QueuedUpdate]) -> bool:
        waits = may_be_split(entries[-1]) and len(entries) < LONGEST_BURST
        return waits and await within(self._line.pace.rest_of_paste, self._news)

    async def _handle_beside(self, entry: QueuedUpdate) -> None:
        try:
            await self._handle([entry])
        finally:
            self._beside.discard(entry.position)
            self._news.set()

    async def _handle(self, entries: Sequence[QueuedUpdate]) -> None:
        inbox = self._line.inbox
        if entries[0].strikes >= HOPELESS:
            await self._set_aside(entries, "I was stopped each time that I worked on it.")
            return
        await asyncio.to_thread(inbox.strike, entries)
        try:
            await self._route(entries)
        except Blocked:
            await asyncio.to_thread(inbox.finish, entries)
        except Undeliverable as error:
            await self._set_aside(entries, str(error))
        except Disconnected:
            raise
        except StorageError:
            await asyncio.to_thread(inbox.strike, entries, -1)  # no fault of the message
            raise
        except Exception as error:  # whatever one message does, the rest must be answered
            log.exception("Update %d failed.", entries[0].item.update_id)
            await asyncio.to_thread(inbox.strike, entries, ERROR_STRIKES)
            if len(entries) == 1 and entries[0].strikes + 1 + ERROR_STRIKES >= HOPELESS:
                await self._set_aside(entries, reason(error))

    async def _route(self, entries: Sequence[QueuedUpdate]) -> None:
        line, item = self._line, entries[0].item
        if item.kind == "command" and item.command[0] in {STOP, ""}:
            pass  # it took effect on arrival, or was forgotten while it waited
        elif item.kind == "edit":
            if held := await asyncio.to_thread(hearing.revise, line, item):
                await line.chat.send(handlers.changed(held))
        elif await asyncio.to_thread(is_for_a_handler, line, item):
            await dispatch(line, item)
        else:
            await self._conversation.take(entries)
            return
        await asyncio.to_thread(line.inbox.finish, entries)

    async def _set_aside(self, entries: Sequence[QueuedUpdate], cause: str) -> None:
        with suppress(Blocked, Undeliverable):
            await self._line.chat.send(handlers.aside_card(entries, cause))
        await asyncio.to_thread(self._line.inbox.set_aside, entries, journalled=False)
