"""Walking a JSON file of any size, holding one record at a time."""

import io
from collections.abc import Callable, Iterator
from typing import Any

import ijson

from dormouse.errors import UnreadableError

MOST_NESTING = 100
MOST_RECORD_CHARS = 64 * 1024 * 1024


class BrokenJson(Exception):
    """The text stops being JSON here. What came before it is good."""


def key_of(written: str) -> str:
    """Keys are matched whatever their case or padding."""
    return written.strip().lower()


def text_of(value: object) -> str:
    """A string, or a number that a spreadsheet made of one. Anything else is empty."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return str(value)


def mapping_of(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_of(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


class JsonStream:
    """A cursor that stands on a value. Take it with `value` or `skip`, or step into it.

    While stepping through `keys` or `items`, take each value before asking for the next.
    """

    def __init__(self, text: io.TextIOWrapper, name: str, tell: Callable[[int], None]) -> None:
        self._text, self._name, self._tell = text, name, tell
        self._unbroken = 0
        self._events = ijson.basic_parse(self, use_float=True)
        self._event: str = ""
        self._scalar: Any = None
        self._advance()

    def read(self, size: int) -> bytes:
        """For the parser, which takes UTF-8 alone."""
        chunk = self._text.read(size)
        self._tell(self._text.buffer.tell())
        self._unbroken += len(chunk)
        if self._unbroken > MOST_RECORD_CHARS:
            raise UnreadableError(f"{self._name} has one record of over 64 MB. Remove that record.")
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
