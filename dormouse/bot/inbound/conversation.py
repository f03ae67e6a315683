"""One turn on Telegram: hear, answer while showing progress, send."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from dormouse.assistant.chat import turn
from dormouse.bot import handlers
from dormouse.bot.background import detached
from dormouse.bot.context import BotContext
from dormouse.bot.inbound.bursts import LONGEST_BURST, first_turn
from dormouse.bot.inbound.inbox import QueuedUpdate
from dormouse.bot.inbound.receive import hear
from dormouse.bot.outbound.cards import Card
from dormouse.bot.outbound.streaming import StreamedReply, typing
from dormouse.bot.outbound.styled import paragraphs
from dormouse.llm import ModelError

_ONE_OUTAGE = timedelta(minutes=10)


@dataclass(frozen=True)
class _Outage:
    cause: str
    since: datetime
    positions: tuple[int, ...] = ()
    notice: int = 0


class Conversation:
    def __init__(self, line: BotContext) -> None:
        self._line = line
        self._in_hand: tuple[Sequence[QueuedUpdate], StreamedReply] | None = None
        self._outage: _Outage | None = None

    def stop(self) -> None:
        if self._in_hand:
            self._in_hand[1].stop.set()

    async def reconsider(self) -> None:
        """Gives up the answer in hand if its burst has turned out to go on.

        This is why a lone message need not wait to see whether more will follow.
        """
        if self._in_hand:
            entries, draft = self._in_hand
            if await asyncio.to_thread(self._goes_on, entries):
                draft.abandon()

    async def take(self, entries: Sequence[QueuedUpdate]) -> None:
        draft = StreamedReply(self._line)
        self._in_hand = entries, draft
        try:
            card = await self._compose(entries, draft)
            if card is None:
                await asyncio.to_thread(self._line.inbox.put_back, entries)
                return
            if card.text:
                note = partial(self._line.inbox.note_sent, entries)
                await self._line.chat.send(card, skip=entries[0].parts_sent, on_part=note)
            await asyncio.to_thread(self._line.inbox.finish, entries)
        except ModelError as error:
            await self._report(error, entries)
        finally:
            self._in_hand = None
            await draft.remove_stop_button()

    async def _compose(self, entries: Sequence[QueuedUpdate], draft: StreamedReply) -> Card | None:
        """None if the turn is to be taken again, with the rest of its burst."""
        async with typing(self._line), draft.streaming():
            heard = [await hear(self._line, entry.item) for entry in entries]
            if failure := next((each.failure for each in heard if each.failure), None):
                raise failure
            remarks = paragraphs(*dict.fromkeys(each.remark for each in heard))
            messages = [message for each in heard for message in each.messages]
            if not messages:
                return Card(remarks)
            await self.reconsider()
            if draft.outdated:
                return None
            answer = await detached(
                lambda: turn.answer(
                    self._line.home,
                    messages,
                    quote=next((entry.item.quote for entry in entries if entry.item.quote), ""),
                    on_text=draft.write,
                    stop=draft.stop,
                    outdated=lambda: draft.outdated,
                )
            )
        if answer is None:
            return None
        self._outage = None
        card = handlers.answer_card(answer)
        return replace(card, text=paragraphs(remarks, card.text))

    def _goes_on(self, entries: Sequence[QueuedUpdate]) -> bool:
        waiting = self._line.inbox.waiting(LONGEST_BURST)
        later = [entry for entry in waiting if entry.position > entries[-1].position]
        return len(first_turn(self._line, [*entries, *later])) > len(entries)

    async def _report(self, error: ModelError, entries: Sequence[QueuedUpdate]) -> None:
        """Further messages in the same outage join its notice instead of getting their own."""
        now, positions = self._line.home.now(), tuple(entry.position for entry in entries)
        outage = self._outage
        retried = outage and positions[0] in outage.positions
        if not outage or retried or outage.cause != str(error) or now - outage.since > _ONE_OUTAGE:
            outage = _Outage(str(error), now)
        positions = outage.positions + positions
        card = handlers.outage_card(self._line.home, error, positions)
        chat = self._line.chat
        notice = await (chat.rewrite(outage.notice, card) if outage.notice else chat.send(card))
        self._outage = replace(outage, positions=positions, notice=notice)
        await asyncio.to_thread(self._line.inbox.set_aside, entries, journalled=True)
