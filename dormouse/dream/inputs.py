"""The read-only inputs of a dream."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from dormouse.facts.judge import Judge
from dormouse.llm import Ledger, Model
from dormouse.memory import MemoryStore
from dormouse.settings import Settings
from dormouse.state import State

if TYPE_CHECKING:
    from dormouse.recall import Recall

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class DreamContext:
    memory: MemoryStore
    recall: "Recall"
    state: State
    settings: Settings
    ledger: Ledger
    model: Model | None
    """None for rules alone."""
    judge: Judge
    now: datetime
    progress: Progress = lambda done, total: None
    unaided: bool = False
    """Leave what a model misses unfiled, so as to measure the model alone."""

    @property
    def proposer(self) -> str:
        return self.model.name if self.model else "rules"

    def month_spend(self) -> float:
        return sum(line.usd for line in self.ledger.statement().lines if line.purpose == "dream")
