"""Cutting a text into messages that Telegram accepts, at paragraph, line or word breaks."""

import re
from collections.abc import Iterator

import regex

from dormouse.bot.outbound.styled import Styled

MAX_UNITS = 4096
MAX_ENTITIES = 100

_BREAKS = [re.compile(pattern) for pattern in (r"\n\n+", r"\n", r"[.!?] +|[。！？]", r"\s+")]


def split(whole: Styled) -> list[Styled]:
    """The parts, in order. Only a part of nothing but white space is left out."""
    parts = []
    rest = whole
    while rest:
        cut = _cut(rest)
        parts.append(rest.slice(0, cut))
        rest = rest.slice(cut, len(rest.text))
    return [part for part in parts if part.text.strip()]


def _cut(rest: Styled) -> int:
    room = _room(rest)
    if room == len(rest.text):
        return room
    for span in rest.spans:
        # What would fit in a message of its own starts the next one instead of being cut.
        kept_whole = span.style in {"pre", "code", "text_link"}
        if kept_whole and 0 < span.start < room < span.end <= span.start + MAX_UNITS:
            return span.start
    return next(_breaks(rest, room), None) or _between_characters(rest.text, room)


def _room(rest: Styled) -> int:
    """How many characters fit in one message."""
    units = rest.text[:MAX_UNITS].encode("utf-16-le")[: 2 * MAX_UNITS]
    room = len(units.decode("utf-16-le", "ignore"))
    starts = sorted(span.start for span in rest.spans)
    if len(starts) > MAX_ENTITIES:
        room = min(room, max(starts[MAX_ENTITIES], 1))
    return room


def _breaks(rest: Styled, room: int) -> Iterator[int]:
    """Places to cut in the second half of what fits, best first."""
    blocks = [span for span in rest.spans if span.style == "pre" and span.end <= room]
    for pattern in _BREAKS:
        places = [match.end() for match in pattern.finditer(rest.text, room // 2, room)]
        for place in reversed(places):
            if not any(block.start < place < block.end for block in blocks):
                yield place


def _between_characters(text: str, room: int) -> int:
    """Steps back so that an accent, a skin tone or a joined emoji stays with its base."""
    return max(found.start() for found in regex.finditer(r"\X", text[: room + 1])) or room
