"""Replacing secrets by placeholders, and putting them back for the owner.

A placeholder such as [secret:m0123456789ab:1] names the first secret of a message, a fact or a
note. So no second copy of a secret is kept, and one whose source is forgotten is gone.
"""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import pairwise
from typing import TYPE_CHECKING

from dormouse.lang.encoding import digest
from dormouse.lang.glossary import UNSPACED
from dormouse.lang.secrets import spans
from dormouse.memory.formats.message import Message
from dormouse.memory.formats.note import Note

if TYPE_CHECKING:
    from dormouse.memory.store import MemoryStore

MASK = "[secret]"
PLACEHOLDER = re.compile(r"\[secret:(\w+):(\d+)\]")
ITS_SOURCE = re.compile(r"(?<=\[secret):[\w:]*")
"""The part of a placeholder, whole or cut short, that the owner is not shown."""

_SHORTEST_REPEATED = 4  # a shorter value, such as a CVV, is too often something else
_COMMON_NUMBER = re.compile(r"(?:19|20)\d\d|\d\d?00+")
_IN_WORD = rf"[^\W_{UNSPACED}]"
_CODE = re.compile(r"\S*\d\S*(?: \S*\d\S*)*")


class Secrets:
    """The secrets of some related texts. A value found in one is masked in all of them."""

    def __init__(self, elsewhere: Mapping[str, str] | None = None) -> None:
        self.values: dict[str, str] = {}  # by placeholder
        self._known = ChainMap(self.values, dict(elsewhere or {}))
        """Those from `elsewhere` are masked too, but revealed only once they are looked up."""

    def mask(self, text: str, source: str = "", previous: str = "") -> str:
        """`source` is the id of the message or fact whose whole text this is, if it is one."""
        for number, (start, end) in reversed(list(enumerate(spans(text, previous), 1))):
            value = text[start:end]
            placeholder = f"[secret:{source}:{number}]" if source else self._placeholder(value)
            if source:
                self.values[placeholder] = value
            text = text[:start] + placeholder + text[end:]
        return self.mask_known(text)

    def mask_known(self, text: str) -> str:
        """Looks for nothing new, so it suits text that is made of masked parts."""
        # The pattern is slow to compile, so it is made only of values that are in the text.
        whole, held = _caseless(text), (v for each in self._known.maps for v in each.values())
        known = {v for v in held if len(v) >= _SHORTEST_REPEATED and _caseless(v) in whole}
        if not known:
            return text
        values = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        # Not inside a placeholder, a word, a date or a longer number.
        pattern = (
            rf"\[secret[:\w]*\]|(?<!{_IN_WORD})(?<!\d[-:./,])({values})(?!{_IN_WORD}|[-:./,]\d)"
        )
        return re.sub(
            pattern, lambda m: self._placeholder(m[1]) if m[1] else m[0], text, flags=re.IGNORECASE
        )

    def mask_messages(self, messages: Sequence[Message]) -> list[str]:
        """Their texts. A bare value is recognised by the message before it."""
        befores = ["", *(message.text for message in messages)]
        texts = [self.mask(m.text, m.id, b) for m, b in zip(messages, befores, strict=False)]
        return list(map(self.mask_known, texts))

    def mask_note(self, note: Note) -> str:
        return self.mask(note.text, _source_of(note))

    def look_up(self, text: str, memory: "MemoryStore", near: date | None = None) -> None:
        """Learn the values behind the placeholders in `text`, if their sources still exist."""
        for source in {m[1] for m in PLACEHOLDER.finditer(text) if m[0] not in self.values}:
            if source.startswith("m") and (message := memory.journal.get(source, near)):
                day = memory.journal.day(message.day).messages
                said = [m for m in day if m.conversation == message.conversation]
                before = next((a.text for a, b in pairwise(said) if b.id == source), "")
                self.mask(message.text, source, before)
            elif fact := memory.notes.fact(source):
                self.mask(fact.text, source)
            elif note := next((n for n in memory.notes.all() if _source_of(n) == source), None):
                self.mask_note(note)

    def reveal(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda found: self.values.get(found[0], MASK), text)

    def _placeholder(self, value: str) -> str:
        exact = (p for p, known in self._known.items() if known == value)
        alike = (p for p, known in self._known.items() if known.casefold() == value.casefold())
        return next(exact, None) or next(alike, MASK)


def mask(text: str, source: str = "") -> str:
    return Secrets().mask(text, source)


def reveal(text: str, memory: "MemoryStore") -> str:
    """For the owner's eyes only."""
    secrets = Secrets()
    secrets.look_up(text, memory)
    return secrets.reveal(text)


def is_distinctive(value: str, by_owner: bool) -> bool:
    """Whether to mask it in unrelated texts. A password "pineapple" must not hide an allergy."""
    if _CODE.fullmatch(value):
        return not _COMMON_NUMBER.fullmatch(value)
    return by_owner and (len(value.split()) > 2 or any(map(str.isdigit, value)))


def has_secret(text: str) -> bool:
    return bool(spans(text))


def _caseless(text: str) -> str:
    """It joins all that re.IGNORECASE does, such as the dotted and the dotless i."""
    return text.upper().casefold().replace("\N{COMBINING DOT ABOVE}", "")


def _source_of(note: Note) -> str:
    return f"n{digest(note.path)}"
