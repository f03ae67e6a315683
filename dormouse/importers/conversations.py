"""The outer shape that ChatGPT's and Claude's exports share: a list of conversations."""

from collections.abc import Iterator
from typing import Any

from dormouse.importers.json_stream import JsonStream
from dormouse.importers.reading import ReadRequest


def conversations(reading: ReadRequest) -> Iterator[tuple[str, Any]]:
    """Each with its place. The list may be wrapped in an object, or be a lone conversation."""
    with reading.json() as stream:
        if stream.at_list:
            yield from _listed(stream)
            return
        lone = {}
        for key in stream.keys():  # noqa: SIM118
            if key == "conversations":
                yield from _listed(stream)
            else:
                lone[key] = stream.value()
        if "mapping" in lone or "chat_messages" in lone:
            yield "conversation 1", lone


def _listed(stream: JsonStream) -> Iterator[tuple[str, Any]]:
    for number in stream.items():
        yield f"conversation {number}", stream.value()
