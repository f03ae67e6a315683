"""What the bot shows: a text and the buttons under it, or one page of a numbered list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from dormouse.bot.outbound.styled import Styled, paragraphs
from dormouse.lang.translation import _

T = TypeVar("T")

PAGE = 5


@dataclass(frozen=True)
class Button:
    """Pressing it calls the handler registered as `action` with `arguments`.

    A button that is `once` is used up by its press, together with the others on its row.
    """

    label: str
    action: str
    arguments: tuple[str, ...] = ()
    once: bool = True


@dataclass(frozen=True)
class Card:
    """One answer, sent as several messages if it is long.

    After a button, a card `in_place` replaces the message that held the button. `journalled` is
    the journal's id for this text, so that a later reply can refer to it. The text of a
    reply to a card with a `question` goes to that action as its last argument.

    Cards of the same `status` are one silent message, edited each time, until one has no buttons.
    """

    text: Styled | str
    buttons: Sequence[Sequence[Button]] = ()
    in_place: bool = False
    journalled: str = ""
    question: Button | None = None
    attachment: tuple[str, bytes] | None = None  # a file's name and content
    status: str = ""


def page(
    title: Styled | str,
    items: Sequence[T],
    first: str,
    *,
    show: Callable[[T], Styled | str],
    buttons: Callable[[T], Sequence[Button]],
    go_to: Callable[[str, int], Button],
    below: Sequence[Sequence[Button]] = (),
) -> Card:
    """`first` is the offset from a `go_to` button, whose page replaces the old one, or empty.

    In a button's label, `{n}` stands for its item's number.
    """
    start = page_start(first, len(items))
    numbered = list(enumerate(items[start : start + PAGE], start + 1))
    rows = [[replace(b, label=b.label.format(n=n)) for b in buttons(item)] for n, item in numbered]
    if all(len(row) == 1 and not row[0].once for row in rows):
        rows = [[row[0] for row in rows]]  # reusable buttons can share a row
    navigation = turning(go_to, start, len(items))
    text = paragraphs(title, *(f"{number}. " + show(item) for number, item in numbered))
    return Card(text, [row for row in (*rows, navigation, *below) if row], bool(first))


def in_rows(buttons: list[Button], width: int) -> list[list[Button]]:
    return [buttons[start : start + width] for start in range(0, len(buttons), width)]


def page_start(first: str, count: int, size: int = PAGE) -> int:
    """The list may have shrunk since the button was made."""
    return max(0, min(int(first or 0), (count - 1) // size * size))


def turning(
    go_to: Callable[[str, int], Button], start: int, count: int, size: int = PAGE
) -> list[Button]:
    back = [go_to(_("‹ Back"), start - size)] if start else []
    return [*back, go_to(_("More ›"), start + size)] if start + size < count else back
