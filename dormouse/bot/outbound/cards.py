"""What the bot shows: a text and the buttons under it."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.bot.outbound.styled import Styled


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
    the journal's id for this text, by which a later reply to it is understood. The text of a
    reply to a card with a `question` goes to that action as its last argument.
    """

    text: Styled | str
    buttons: Sequence[Sequence[Button]] = ()
    in_place: bool = False
    journalled: str = ""
    question: Button | None = None
    attachment: tuple[str, bytes] | None = None  # a file's name and content
