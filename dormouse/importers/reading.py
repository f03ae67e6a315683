"""What every reader of chat history is given."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from dormouse.importers.json_stream import JsonStream
from dormouse.importers.sources import SourceFile


@dataclass(frozen=True)
class ReadRequest:
    entry: SourceFile
    day_first: bool | None = None
    tell: Callable[[int], None] = lambda position: None
    """Is told how many bytes have been read."""

    @contextmanager
    def json(self) -> Iterator[JsonStream]:
        with self.entry.text() as text:
            yield JsonStream(text, self.entry.path.name, self.tell)
