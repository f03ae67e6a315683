"""One turn on Telegram: a burst of messages, journalled, and answered with progress shown."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from dormouse.bot.handlers.answers import answer_card
from dormouse.bot.handlers.basics import outage_card
from dormouse.bot.inbound.dispatch import is_for_a_handler
from dormouse.bot.inbound.inbox import RETRY_ALONE_AT, QueuedUpdate
from dormouse.bot.inbound.receive import OffTheRecord, last_shown, receive
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.splitting import MAX_UNITS
from dormouse.bot.outbound.streaming import StreamedReply, typing
from dormouse.bot.outbound.styled import paragraphs, utf16_length
from dormouse.bot.parts import BotContext, in_daemon_thread
from dormouse.chat import turn
from dormouse.chat.compose import Listener
from dormouse.llm import ModelError

_ONE_OUTAGE = timedelta(minutes=10)

LONGEST_BURST = 30

_CONVERSATION = {"text", "voice", "photo"}


@dataclass(frozen=True)
class _Outage:
    """A model failure, the inbox positions that it left unanswered, and its notice's id."""

    cause: str
    since: datetime
    positions: tuple[int, ...] = ()
    notice: int = 0


class Conversation:
    def __init__(self, context: BotContext) -> None:
        self._context = context
        self._current: tuple[Sequence[QueuedUpdate], StreamedReply] | None = None
        self._outage: _Outage | None = None

    def stop(self) -> None:
        if self._current:
            self._current[1].stop.set()

    async def restart_if_burst_grew(self) -> None:
        """Abandons the current answer if more messages of its burst have arrived.

        This is why a lone message need not wait to see whether more will follow.
        """
        if self._current:
            entries, draft = self._current
            if await asyncio.to_thread(self._burst_grew, entries):
                draft.abandon()

    async def run_turn(self, entries: Sequence[QueuedUpdate]) -> None:
        draft = StreamedReply(self._context)
        self._current = entries, draft
        try:
            card = await self._compose(entries, draft)
            if card is None:
                await asyncio.to_thread(self._context.inbox.put_back, entries)
                return
            if card.text:
                record = partial(self._context.inbox.record_sent, entries)
                await self._context.sender.send(card, skip=entries[0].parts_sent, on_part=record)
            await asyncio.to_thread(self._context.inbox.finish, entries)
        except OffTheRecord as asked:
            await asyncio.to_thread(
                self._context.inbox.hold_from, entries, asked.item, self._context.home.now()
            )
        except ModelError as error:
            await self._report(error, entries)
        finally:
            self._current = None

    async def _compose(self, entries: Sequence[QueuedUpdate], draft: StreamedReply) -> Card | None:
        """None if the turn must be restarted with the rest of its burst."""
        async with typing(self._context), draft.streaming():
            received = [await receive(self._context, entry.item) for entry in entries]
            if failure := next((each.failure for each in received if each.failure), None):
                raise failure
            remarks = paragraphs(*dict.fromkeys(each.remark for each in received))
            messages = [message for each in received for message in each.messages]
            if not messages:
                return Card(remarks)
            await self.restart_if_burst_grew()
            if draft.outdated:
                return None
            answer = await in_daemon_thread(
                lambda: turn.answer(
                    self._context.home,
                    messages,
                    quote=next((entry.item.quote for entry in entries if entry.item.quote), ""),
                    last_shown=last_shown(self._context, entries[0].item),
                    listener=Listener(draft.write, draft.stop),
                    outdated=lambda: draft.outdated,
                )
            )
        if answer is None:
            return None
        self._outage = None
        card = await asyncio.to_thread(answer_card, answer)  # it may draw a chart
        return replace(card, text=paragraphs(remarks, card.text))

    def _burst_grew(self, entries: Sequence[QueuedUpdate]) -> bool:
        waiting = self._context.inbox.waiting(LONGEST_BURST)
        later = [entry for entry in waiting if entry.position > entries[-1].position]
        return len(first_turn(self._context, [*entries, *later])) > len(entries)

    async def _report(self, error: ModelError, entries: Sequence[QueuedUpdate]) -> None:
        """Further messages in the same outage join its notice instead of getting their own."""
        now, positions = self._context.home.now(), tuple(entry.position for entry in entries)
        outage = self._outage
        retried = outage and positions[0] in outage.positions
        if not outage or retried or outage.cause != str(error) or now - outage.since > _ONE_OUTAGE:
            outage = _Outage(str(error), now)
        positions = outage.positions + positions
        card = outage_card(self._context.home, error, positions)
        sender, earlier = self._context.sender, outage.notice
        notice = await (sender.rewrite(earlier, card) if earlier else sender.send(card))
        self._outage = replace(outage, positions=positions, notice=notice)
        await asyncio.to_thread(self._context.inbox.set_aside, entries, journalled=True)


def first_turn(context: BotContext, waiting: Sequence[QueuedUpdate]) -> list[QueuedUpdate]:
    """The first message, with those sent in quick succession after it: a burst."""
    burst = list(waiting[:1])
    for entry in waiting[1:LONGEST_BURST]:
        if not _continues(context, burst[-1], entry):
            break
        burst.append(entry)
    return burst


def may_be_split(entry: QueuedUpdate) -> bool:
    """Telegram's apps cut a long paste a little before the limit, at a line or a word."""
    return entry.item.kind == "text" and utf16_length(entry.item.text) > MAX_UNITS * 0.75


def _continues(context: BotContext, earlier: QueuedUpdate, later: QueuedUpdate) -> bool:
    return (
        {earlier.item.kind, later.item.kind} <= _CONVERSATION
        and later.item.topic == earlier.item.topic
        and later.incognito == earlier.incognito
        and not later.switch
        and abs(later.item.sent - earlier.item.sent) <= context.intervals.burst
        # A turn that a crash interrupted keeps its grouping, since its answer may exist already.
        and later.attempts == earlier.attempts < RETRY_ALONE_AT
        and later.parts_sent == earlier.parts_sent
        and not any(is_for_a_handler(context, entry.item) for entry in (earlier, later))
    )
