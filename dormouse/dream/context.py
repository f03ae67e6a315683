"""The read-only inputs of a dream."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from dormouse.errors import DormouseError
from dormouse.facts.existing import no_similarity
from dormouse.llm import Ledger, Model
from dormouse.memory import Memory
from dormouse.settings import Settings
from dormouse.state import State

if TYPE_CHECKING:
    from dormouse.recall import Recall

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class DreamContext:
    memory: Memory
    recall: "Recall"
    state: State
    settings: Settings
    ledger: Ledger
    model: Model | None
    """None for rules alone."""
    now: datetime
    progress: Progress = lambda done, total: None
    unaided: bool = False
    """Leave what a model misses unfiled, so as to measure the model alone."""

    @property
    def proposer(self) -> str:
        return self.model.name if self.model else "rules"

    def similarity(self, text: str, others: Sequence[str]) -> list[float]:
        return self.similarities([text, *others])[0][1:]

    def similarities(self, texts: Sequence[str]) -> list[list[float]]:
        """The cosine similarity of every pair of texts."""
        try:
            vectors = self.recall.embed(list(texts))
        except DormouseError:  # Recall has told the owner that there is no embedder.
            return [no_similarity(text, texts) for text in texts]
        return [[float(score) for score in row] for row in vectors @ vectors.T]

    def people_named(self, text: str) -> list[str]:
        return [entity.text for entity in self.recall.nlp(text).ents if entity.label_ == "PERSON"]

    def month_spend(self) -> float:
        return sum(line.usd for line in self.ledger.statement().lines if line.purpose == "dream")
