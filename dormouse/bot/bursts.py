"""Which waiting messages make one turn."""

from collections.abc import Sequence

from dormouse.bot.inbox import SUSPECT, Entry
from dormouse.bot.pace import Pace
from dormouse.bot.splitting import MAX_UNITS
from dormouse.bot.styled import utf16_length

LONGEST_BURST = 30

_CONVERSATION = {"text", "voice", "photo"}


def first_turn(waiting: Sequence[Entry], pace: Pace) -> list[Entry]:
    turn = list(waiting[:1])
    for entry in waiting[1:LONGEST_BURST]:
        # A turn that a crash interrupted is taken up as it was, since its answer may exist.
        if entry.strikes != turn[0].strikes or not continues(turn[-1], entry, pace):
            break
        turn.append(entry)
    return turn


def continues(earlier: Entry, later: Entry, pace: Pace) -> bool:
    return (
        {earlier.item.kind, later.item.kind} <= _CONVERSATION
        and abs(later.item.sent - earlier.item.sent) <= pace.burst
        and earlier.strikes < SUSPECT
        and not earlier.parts_sent
    )


def may_be_split(entry: Entry) -> bool:
    """Telegram's apps cut a long paste a little before the limit, at a line or a word."""
    return entry.item.kind == "text" and utf16_length(entry.item.text) > MAX_UNITS * 0.75
