"""A made-up chat with the facts that it should leave: a measure of any proposer."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Literal, TypeVar

from pydantic import BaseModel

from dormouse.memory import Fact, Message, Origin, message_id

Record = TypeVar("Record", bound=BaseModel)


class StoryMessage(BaseModel):
    time: datetime
    speaker: str
    role: Origin
    text: str


class Expectation(BaseModel):
    """A fact that has all of `words` and none of `unless`, in a note whose path has `path`."""

    expect: Literal["current", "superseded", "never"]
    words: list[str]
    unless: list[str] = []
    path: str = ""
    once: bool = False

    def is_met(self, facts: Sequence[Fact]) -> bool:
        statuses = [fact.status for fact in facts if self._describes(fact)]
        current = statuses.count("current")
        if self.expect == "current":
            return current == 1 if self.once else current > 0
        return current == 0 and (self.expect == "never" or "superseded" in statuses)

    def __str__(self) -> str:
        return f"{self.expect}: {' + '.join(self.words)}" + (f" (in {self.path})" * bool(self.path))

    def _describes(self, fact: Fact) -> bool:
        text = fact.text.casefold()
        worded = all(word in text for word in self.words)
        return worded and not any(word in text for word in self.unless) and self.path in fact.path


@dataclass(frozen=True)
class Story:
    messages: tuple[Message, ...]
    expectations: tuple[Expectation, ...]

    @classmethod
    def read(cls, name: str = "spring", folder: Traversable | None = None) -> "Story":
        folder = folder or files(__package__) / "stories"
        lines = _records(folder / f"{name}.chat.jsonl", StoryMessage)
        messages = (
            Message(message_id(name, n), name, line.time, line.speaker, line.role, line.text)
            for n, line in enumerate(lines)
        )
        return cls(tuple(messages), tuple(_records(folder / f"{name}.checks.jsonl", Expectation)))

    def parts(self) -> tuple[Sequence[Message], Sequence[Message]]:
        """Before and after its longest silence, so that one dream must revise another's work."""
        said = self.messages
        cut = max(range(1, len(said)), key=lambda n: said[n].time - said[n - 1].time)
        return said[:cut], said[cut:]


def _records(file: Traversable, kind: type[Record]) -> list[Record]:
    return [kind.model_validate_json(line) for line in file.read_text("utf-8").splitlines()]
