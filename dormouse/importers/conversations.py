"""What ChatGPT's and Claude's exports share: a list of conversations, each a tree of edits."""

from collections.abc import Callable, Iterator
from typing import Any

from dormouse.importers.json_stream import JsonStream
from dormouse.importers.reading import ReadRequest
from dormouse.importers.records import BadRecord, Skipped
from dormouse.importers.times import read_time

ABANDONED = Skipped("an earlier version of an edited or retried message")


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


def live_branch(parents: dict[str, str], current: str, time: Callable[[str], object]) -> list[str]:
    """The messages from the root to `current`, or to the newest leaf where that is not given."""

    def written_at(key: str) -> float:
        try:
            return read_time(time(key)).timestamp()
        except BadRecord:
            return 0

    if not any(parent in parents for parent in parents.values()):
        return list(parents)
    if current not in parents:
        inner = set(parents.values())
        leaves = [key for key in parents if key not in inner] or list(parents)
        current = max(reversed(leaves), key=written_at)
    branch: dict[str, None] = {}
    while current in parents and current not in branch:
        branch[current] = None
        current = parents[current]
    return list(reversed(branch))


def _listed(stream: JsonStream) -> Iterator[tuple[str, Any]]:
    for number in stream.items():
        yield f"conversation {number}", stream.value()
