"""Walking a JSON file of any size, holding one record at a time."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, TextIO

import ijson

from dormouse.errors import UnreadableError

MOST_NESTING = 100
MOST_RECORD_CHARS = 64 * 1024 * 1024

# Half an emoji, left where an app cut a text short, would stop the parser.
_SURROGATE = re.compile(r"\\u[dD]")
_ESCAPES = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.IGNORECASE)


class BrokenJson(Exception):
    """The text stops being JSON here. What came before it is good."""


def key_of(written: str) -> str:
    """Keys are matched whatever their case or padding."""
    return written.strip().lower()


def text_of(value: object) -> str:
    """A string, or a number that a spreadsheet made of one. Anything else is empty."""
    if isinstance(value, bool) or not isinstance(value, str | int | float | Decimal):
        return ""
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def mapping_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


class JsonStream:
    """A cursor that stands on a value. Take it with `value` or `skip`, or step into it.

    While stepping through `keys` or `items`, take each value before asking for the next.
    """

    def __init__(self, text: TextIO, name: str, tell: Callable[[int], None]) -> None:
        self._text, self._name, self._tell = text, name, tell
        self._unbroken = 0
        self._events = ijson.basic_parse(self)
        self._event: str = ""
        self._scalar: Any = None
        self._advance()

    def read(self, size: int) -> bytes:
        """For the parser, which takes UTF-8 alone."""
        chunk = self._text.read(size)
        # Never stop inside an escape, or between the two halves of an emoji.
        while "\\" in chunk[-12:] and len(chunk) <= MOST_RECORD_CHARS:
            if not (more := self._text.read(max(16, len(chunk) // 8))):
                break
            chunk += more
        self._tell(self._text.buffer.tell())
        self._unbroken += len(chunk)
        if self._unbroken > MOST_RECORD_CHARS:
            raise UnreadableError(f"{self._name} has one record of over 64 MB. Remove that record.")
        if _SURROGATE.search(chunk):
            chunk = _ESCAPES.sub(lambda escape: "\ufffd" if escape[1] else escape[0], chunk)
        return chunk.encode(errors="replace")

    @property
    def at_object(self) -> bool:
        return self._event == "start_map"

    @property
    def at_list(self) -> bool:
        return self._event == "start_array"

    def keys(self) -> Iterator[str]:
        if not self.at_object:
            self.skip()
            return
        while self._advance() != "end_map":
            key = key_of(self._scalar)
            self._advance()
            yield key

    def items(self) -> Iterator[int]:
        """Counts from 1, as people do."""
        if not self.at_list:
            self.skip()
            return
        number = 0
        while self._advance() != "end_array":
            self._unbroken = 0
            yield (number := number + 1)

    def value(self, depth: int = 0) -> Any:
        if depth > MOST_NESTING:
            raise self._too_deep()
        if self.at_object:
            return {key: self.value(depth + 1) for key in self.keys()}
        if self.at_list:
            values = []
            while self._advance() != "end_array":
                values.append(self.value(depth + 1))
            return values
        return self._scalar

    def skip(self) -> None:
        depth = int(self.at_object or self.at_list)
        while depth:
            event = self._advance()
            depth += event.startswith("start") - event.startswith("end")
            self._unbroken = 0
            if depth > MOST_NESTING:
                raise self._too_deep()

    def _advance(self) -> str:
        try:
            self._event, self._scalar = next(self._events)
        except (ijson.JSONError, UnicodeDecodeError, StopIteration) as error:
            raise BrokenJson from error
        return self._event

    def _too_deep(self) -> UnreadableError:
        return UnreadableError(
            f"{self._name} is nested over {MOST_NESTING} levels deep, which no export is. "
            "Check that it is the right file."
        )
