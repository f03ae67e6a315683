"""Which waiting messages make one turn."""

from collections.abc import Sequence

from dormouse.bot.context import BotContext
from dormouse.bot.inbound.dispatch import is_for_a_handler
from dormouse.bot.inbound.inbox import SUSPECT, QueuedUpdate
from dormouse.bot.outbound.splitting import MAX_UNITS
from dormouse.bot.outbound.styled import utf16_length

LONGEST_BURST = 30

_CONVERSATION = {"text", "voice", "photo"}


def first_turn(line: BotContext, waiting: Sequence[QueuedUpdate]) -> list[QueuedUpdate]:
    turn = list(waiting[:1])
    for entry in waiting[1:LONGEST_BURST]:
        if not _continues(line, turn[-1], entry):
            break
        turn.append(entry)
    return turn


def may_be_split(entry: QueuedUpdate) -> bool:
    """Telegram's apps cut a long paste a little before the limit, at a line or a word."""
    return entry.item.kind == "text" and utf16_length(entry.item.text) > MAX_UNITS * 0.75


def _continues(line: BotContext, earlier: QueuedUpdate, later: QueuedUpdate) -> bool:
    return (
        {earlier.item.kind, later.item.kind} <= _CONVERSATION
        and abs(later.item.sent - earlier.item.sent) <= line.pace.burst
        # A turn that a crash interrupted is taken up as it was, since its answer may exist.
        and later.strikes == earlier.strikes < SUSPECT
        and later.parts_sent == earlier.parts_sent
        and not any(is_for_a_handler(line, entry.item) for entry in (earlier, later))
    )
