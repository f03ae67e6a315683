"""Walking a JSON file of any size, holding one record at a time."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import count
from typing import Any, TextIO

import ijson

from dormouse.errors import UnreadableError
from dormouse.lang.translation import _
from dormouse.transfer.importers.sources import SourceFile

JsonPath = tuple[str | int, ...]
"""Keys, and places in lists counted from 1."""
_Event = tuple[str, Any]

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


def walk(
    entry: SourceFile,
    enters: Callable[[JsonPath], bool],
    tell: Callable[[int], None] = lambda position: None,
) -> Iterator[tuple[JsonPath, Any]]:
    """Steps into the lists and objects that `enters` picks, and yields each value in them whole."""
    with entry.text() as text:
        parser = _Parser(text, entry.path.name, tell)
        yield from parser.walk((), parser.next(), enters)


class _Parser:
    def __init__(self, text: TextIO, name: str, tell: Callable[[int], None]) -> None:
        self._text, self._name, self._tell = text, name, tell
        self._record_chars = 0
        self._events: Iterator[_Event] = ijson.basic_parse(self)

    def read(self, size: int) -> bytes:
        """For ijson, which takes UTF-8 alone."""
        chunk = self._text.read(size)
        # Never stop inside an escape, or between the two halves of an emoji.
        while "\\" in chunk[-12:] and len(chunk) <= MOST_RECORD_CHARS:
            if not (more := self._text.read(max(16, len(chunk) // 8))):
                break
            chunk += more
        self._tell(self._text.buffer.tell())
        self._record_chars += len(chunk)
        if self._record_chars > MOST_RECORD_CHARS:
            problem = _("{name} has one record of over 64 MB. Remove that record.")
            raise UnreadableError(problem.format(name=self._name))
        if _SURROGATE.search(chunk):
            chunk = _ESCAPES.sub(lambda escape: "\ufffd" if escape[1] else escape[0], chunk)
        return chunk.encode(errors="replace")

    def next(self) -> _Event:
        try:
            return next(self._events)
        except (ijson.JSONError, UnicodeDecodeError, StopIteration) as error:
            raise BrokenJson from error

    def walk(
        self, path: JsonPath, event: _Event, enters: Callable[[JsonPath], bool]
    ) -> Iterator[tuple[JsonPath, Any]]:
        if event[0].startswith("start") and enters(path):
            for step, inner in self._children():
                yield from self.walk((*path, step), inner, enters)
        else:
            self._record_chars = 0
            yield path, self._value(event, len(path))

    def _children(self) -> Iterator[tuple[str | int, _Event]]:
        for number in count(1):
            kind, value = event = self.next()
            if kind.startswith("end"):
                return
            yield (key_of(value), self.next()) if kind == "map_key" else (number, event)

    def _value(self, event: _Event, depth: int) -> Any:
        if depth > MOST_NESTING:
            problem = _(
                "{name} is nested over {n} levels deep, which no export is. Check that it is "
                "the right file."
            )
            raise UnreadableError(problem.format(name=self._name, n=MOST_NESTING))
        if event[0] == "start_map":
            return {key: self._value(inner, depth + 1) for key, inner in self._children()}
        if event[0] == "start_array":
            return [self._value(inner, depth + 1) for _, inner in self._children()]
        return event[1]
