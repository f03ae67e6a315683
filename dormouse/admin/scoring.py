"""How well a model dreams, measured on a story in a scratch home."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel

from dormouse.dream import Progress
from dormouse.dream.start import start
from dormouse.home import Home
from dormouse.llm import ModelError
from dormouse.memory import Fact, Message, Origin, message_id
from dormouse.notes import dreams

Row = TypeVar("Row", bound=BaseModel)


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
        place = f" (in {self.path})" if self.path else ""
        return f"{self.expect}: {' + '.join(self.words)}{place}"

    def _describes(self, fact: Fact) -> bool:
        text = fact.text.casefold()
        worded = all(word in text for word in self.words)
        return worded and not any(word in text for word in self.unless) and self.path in fact.path


@dataclass(frozen=True)
class Story:
    """A made-up chat, and the facts that dreaming over it should leave."""

    messages: tuple[Message, ...]
    expectations: tuple[Expectation, ...]

    @classmethod
    def read(cls, name: str = "spring", folder: Traversable | None = None) -> "Story":
        folder = folder or files(__package__) / "stories"
        lines = _read_rows(folder / f"{name}.chat.jsonl", StoryMessage)
        messages = (
            Message(message_id(name, n), name, line.time, line.speaker, line.role, line.text)
            for n, line in enumerate(lines)
        )
        return cls(tuple(messages), tuple(_read_rows(folder / f"{name}.checks.jsonl", Expectation)))

    def parts(self) -> tuple[Sequence[Message], Sequence[Message]]:
        """Split at the longest gap, so that a second dream must revise the first one's facts."""
        said = self.messages
        cut = max(range(1, len(said)), key=lambda n: said[n].time - said[n - 1].time)
        return said[:cut], said[cut:]


def _read_rows(file: Traversable, kind: type[Row]) -> list[Row]:
    return [kind.model_validate_json(line) for line in file.read_text("utf-8").splitlines()]


@dataclass(frozen=True)
class Score:
    proposer: str
    right: int
    of: int
    junk: int
    settled: bool
    """A further dream, with nothing new, changed nothing."""
    cost_usd: float
    failed: tuple[str, ...]

    def lines(self) -> list[str]:
        return [
            f"{self.proposer}: {self.right} of {self.of} facts right, {self.junk} junk, "
            f"{'settled' if self.settled else 'not settled'}, ${self.cost_usd:.2f}.",
            *(f"Failed {expectation}" for expectation in self.failed),
        ]


def score_model(home: Home, story: Story | None = None, progress: Progress | None = None) -> Score:
    """Dream over a story with the home's dream model, unaided by the rules.

    None of the owner's memory is read or sent. The cost goes on the home's own ledger.
    """
    story = story or Story.read()
    with tempfile.TemporaryDirectory() as folder:
        apart = replace(home.settings, home=Path(folder), linked_folders=(), owner_name=None)
        scratch = Home(replace(apart, dream_review=False, backup_folder=None))
        try:
            return _score(story, scratch, home, progress or (lambda done, total: None))
        finally:
            scratch.close()


def _score(story: Story, scratch: Home, payer: Home, progress: Progress) -> Score:
    context = replace(dreams.context_of(scratch), ledger=payer.ledger, unaided=True)
    outcomes = []
    for done, part in enumerate([*story.parts(), ()]):
        progress(done, 3)
        scratch.memory.journal.add(part)
        now = (part or story.messages)[-1].time + timedelta(days=1 if part else 3)
        outcomes.append(start(replace(context, now=now), force=True))
        if outcomes[-1].reason:
            raise ModelError(f"The story could not be dreamt to its end. {outcomes[-1].reason}")
    facts = scratch.memory.notes.facts()
    failed = [expectation for expectation in story.expectations if not expectation.is_met(facts)]
    wanted = [one for one in story.expectations if one.expect != "never"]
    return Score(
        context.proposer,
        right=sum(one not in failed for one in wanted),
        of=len(wanted),
        junk=sum(one not in wanted for one in failed),
        settled=not outcomes[-1].changes,
        cost_usd=sum(outcome.cost_usd for outcome in outcomes),
        failed=tuple(map(str, failed)),
    )
