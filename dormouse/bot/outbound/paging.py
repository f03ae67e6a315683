"""A long list, a few numbered items at a time, with buttons that carry those numbers."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from dormouse.bot.outbound.cards import Button, Card
from dormouse.bot.outbound.styled import Styled, paragraphs

T = TypeVar("T")

PAGE = 5


def page(
    title: Styled | str,
    items: Sequence[T],
    start: int,
    *,
    show: Callable[[T], Styled | str],
    buttons: Callable[[int, T], Sequence[Button]],
    turn: Callable[[str, int], Button],
    below: Sequence[Sequence[Button]] = (),
    in_place: bool = False,
) -> Card:
    """`buttons` gives an item's row from its number; `turn`, a button to another start."""
    start = max(0, min(start, (len(items) - 1) // PAGE * PAGE))
    numbered = list(enumerate(items[start : start + PAGE], start + 1))
    rows = [buttons(number, item) for number, item in numbered]
    if all(len(row) == 1 and not row[0].once for row in rows):
        rows = [[row[0] for row in rows]]  # none uses up its neighbours, so they can share a row
    turns = [turn("‹ Back", start - PAGE)] if start else []
    if start + PAGE < len(items):
        turns.append(turn("More ›", start + PAGE))
    text = paragraphs(title, *(f"{number}. " + show(item) for number, item in numbered))
    return Card(text, [row for row in (*rows, turns, *below) if row], in_place)
