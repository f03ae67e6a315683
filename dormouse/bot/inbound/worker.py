"""Working through the inbox in order, so that every update ends answered or set aside."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from dormouse.bot.errors import STORAGE_ERRORS, reason
from dormouse.bot.handlers.basics import set_aside_card
from dormouse.bot.handlers.changes import changed
from dormouse.bot.inbound.conversation import LONGEST_BURST, Conversation, first_turn, may_be_split
from dormouse.bot.inbound.dispatch import dispatch, is_for_a_handler, is_slow
from dormouse.bot.inbound.inbox import ERROR_PENALTY, MAX_ATTEMPTS, QueuedUpdate
from dormouse.bot.inbound.incognito import IncognitoChat
from dormouse.bot.inbound.incoming import Incoming
from dormouse.bot.inbound.receive import revise
from dormouse.bot.outbound.client import TokenRejected, attempt
from dormouse.bot.outbound.sender import Blocked, Disconnected, Undeliverable, current_topic
from dormouse.bot.outbound.streaming import STOP
from dormouse.bot.parts import Background, BotContext, wait_for_event
from dormouse.errors import StorageError
from dormouse.lang.translation import _

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, context: BotContext, background: Background) -> None:
        self.incognito = IncognitoChat(context)
        self._context = context
        self._background = background
        self._conversation = Conversation(context)
        self._wakeup = asyncio.Event()
        self._running: set[int] = set()  # inbox positions of slow commands in progress
        self._failures: Counter[int] = Counter()  # of those commands, by position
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
                await self._context.sender.report_storage_error(error)
                await wait_for_event(self._context.intervals.backoff(failures), self._wakeup)

    def finish(self) -> None:
        """Makes `run` return after the current turn."""
        self._finishing = True
        self._wakeup.set()

    async def arrived(self, items: Sequence[Incoming]) -> None:
        """Handles what cannot wait in the queue: Stop, and acknowledging a button."""
        self._context.sender.reachable = True
        self._wakeup.set()
        for item in items:
            if item.command[0] == STOP:
                self._conversation.stop()
                self.incognito.stop()
                self._context.home.servers.stop_waiting()
            if item.kind == "press":
                self._background.start(self._acknowledge(item))
        await self._conversation.restart_if_burst_grew()

    async def _acknowledge(self, item: Incoming) -> None:
        action = await asyncio.to_thread(self._context.buttons.action, item.button)
        text = None if action else _("That button has been used, or has expired.")
        await attempt(self._context.bot.answer_callback_query(item.query_id, text))

    async def _step(self) -> None:
        self._wakeup.clear()
        entries, slow = await asyncio.to_thread(self._next, set(self._running))
        if not entries:
            await self._wakeup.wait()
        elif slow:
            self._running.add(entries[0].position)
            self._background.start(self._handle_in_background(entries[0]))
        elif not await self._paste_continues(entries):
            await self._handle(entries)

    def _next(self, running: set[int]) -> tuple[list[QueuedUpdate], bool]:
        waiting = self._context.inbox.waiting(LONGEST_BURST + len(running))
        entries = first_turn(self._context, [e for e in waiting if e.position not in running])
        return entries, bool(entries) and is_slow(self._context, entries[0].item)

    async def _paste_continues(self, entries: Sequence[QueuedUpdate]) -> bool:
        waits = may_be_split(entries[-1]) and len(entries) < LONGEST_BURST
        return waits and await wait_for_event(self._context.intervals.rest_of_paste, self._wakeup)

    async def _handle_in_background(self, entry: QueuedUpdate) -> None:
        try:
            await self._handle([entry])
            del self._failures[entry.position]
        except (Disconnected, *STORAGE_ERRORS) as error:
            # The command stays queued. Its position is held during the wait, or it would spin.
            self._failures[entry.position] += 1
            if not isinstance(error, Disconnected):
                await self._context.sender.report_storage_error(error)
            await asyncio.sleep(self._context.intervals.backoff(self._failures[entry.position]))
        finally:
            self._running.discard(entry.position)
            self._wakeup.set()

    async def _handle(self, entries: Sequence[QueuedUpdate]) -> None:
        inbox = self._context.inbox
        current_topic.set(entries[0].item.topic or None)
        if entries[0].attempts >= MAX_ATTEMPTS:
            await self._set_aside(entries, _("I was stopped each time that I worked on it."))
            return
        await asyncio.to_thread(inbox.count_attempt, entries)
        try:
            await self._route(entries)
        except Blocked:
            await asyncio.to_thread(inbox.finish, entries)
        except Undeliverable as error:
            await self._set_aside(entries, str(error))
        except Disconnected:
            raise
        except StorageError:
            await asyncio.to_thread(inbox.count_attempt, entries, -1)  # not caused by the message
            raise
        except Exception as error:  # whatever one message does, the rest must be answered
            log.exception("Update %d failed.", entries[0].item.update_id)
            await asyncio.to_thread(inbox.count_attempt, entries, ERROR_PENALTY)
            if len(entries) == 1 and entries[0].attempts + 1 + ERROR_PENALTY >= MAX_ATTEMPTS:
                await self._set_aside(entries, reason(error))
        else:
            if self._failures.keys() <= {entries[0].position}:
                self._context.sender.storage_recovered()

    async def _route(self, entries: Sequence[QueuedUpdate]) -> None:
        context, item = self._context, entries[0].item
        if entries[0].incognito:
            await self.incognito.handle(entries)
        elif item.kind == "command" and item.command[0] in {STOP, ""}:
            pass  # it took effect on arrival, or was forgotten while it waited
        elif item.kind == "edit":
            if held := await asyncio.to_thread(revise, context, item):
                await context.sender.send(changed(held))
        elif await asyncio.to_thread(is_for_a_handler, context, item):
            await dispatch(context, item)
        else:
            await self._conversation.run_turn(entries)
            return
        await asyncio.to_thread(context.inbox.finish, entries)

    async def _set_aside(self, entries: Sequence[QueuedUpdate], cause: str) -> None:
        with suppress(Blocked, Undeliverable):
            await self._context.sender.send(set_aside_card(entries, cause))
        await asyncio.to_thread(self._context.inbox.set_aside, entries, journalled=False)
