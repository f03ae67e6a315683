"""Groups messages sent in quick succession (a burst) into one turn."""

from collections.abc import Sequence

from dormouse.bot.context import BotContext
from dormouse.bot.inbound.dispatch import is_for_a_handler
from dormouse.bot.inbound.inbox import RETRY_ALONE_AT, QueuedUpdate
from dormouse.bot.outbound.splitting import MAX_UNITS
from dormouse.bot.outbound.styled import utf16_length

LONGEST_BURST = 30

_CONVERSATION = {"text", "voice", "photo"}


def first_turn(context: BotContext, waiting: Sequence[QueuedUpdate]) -> list[QueuedUpdate]:
    turn = list(waiting[:1])
    for entry in waiting[1:LONGEST_BURST]:
        if not _continues(context, turn[-1], entry):
            break
        turn.append(entry)
    return turn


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
