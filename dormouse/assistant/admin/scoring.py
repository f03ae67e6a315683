"""How well a model dreams, measured on a story in a scratch home."""

import tempfile
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

from dormouse.assistant import dreams
from dormouse.assistant.admin.story import Story
from dormouse.assistant.home import Home
from dormouse.dream import Progress
from dormouse.dream import start as night
from dormouse.llm import ModelError

__all__ = ["Score", "score_model"]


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
        apart = {"home": Path(folder), "linked_folders": (), "dream_review": False}
        scratch = Home(home.settings.model_copy(update={**apart, "owner_name": None}))
        try:
            return _score(story, scratch, home, progress or (lambda done, total: None))
        finally:
            scratch.close()


def _score(story: Story, scratch: Home, payer: Home, progress: Progress) -> Score:
    dreamer = replace(dreams.dreamer(scratch), ledger=payer.ledger, unaided=True)
    outcomes = []
    for done, part in enumerate([*story.parts(), ()]):
        progress(done, 3)
        scratch.memory.journal.add(part)
        now = (part or story.messages)[-1].time + timedelta(days=1 if part else 3)
        outcomes.append(night.start(replace(dreamer, now=now), force=True))
        if outcomes[-1].reason:
            raise ModelError(f"The story could not be dreamt to its end. {outcomes[-1].reason}")
    facts = scratch.memory.notes.facts()
    failed = [expectation for expectation in story.expectations if not expectation.is_met(facts)]
    wanted = [one for one in story.expectations if one.expect != "never"]
    return Score(
        dreamer.proposer,
        right=sum(one not in failed for one in wanted),
        of=len(wanted),
        junk=sum(one not in wanted for one in failed),
        settled=not outcomes[-1].changes,
        cost_usd=sum(outcome.cost_usd for outcome in outcomes),
        failed=tuple(map(str, failed)),
    )
