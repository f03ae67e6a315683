"""The passages that wait to be embedded, in the order in which they matter."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dormouse.models.arrays import Integers
from dormouse.recall.index.passages import Trait
from dormouse.recall.index.queries import IndexReader

_SHORT_REPLY = 300  # characters
# About a second's work: enough to fill batches of one length, and little to lose in a kill.
_MOST_ROWS, _MOST_CHARACTERS = 512, 40_000
_PER_PASSAGE = 30  # the prompt, the speaker and storing cost about as much as this many characters
_JOB = np.dtype([("stage", "i1"), ("moment", "i8"), ("row", "i8"), ("cost", "i4")])


class Stage(IntEnum):
    """The steps of indexing, in order. Within each, the newest messages come first."""

    KEYWORDS = 0
    NOTES = 1
    OWN_WORDS = 2
    STATEMENTS = 3
    """The owner's messages again, a sentence at a time."""
    OTHER_PEOPLE = 4
    SHORT_REPLIES = 5
    EVERYTHING = 6


@dataclass(frozen=True)
class Portion:
    """The next rows to embed, all of one stage."""

    stage: Stage
    rows: list[int]
    cost: int


@dataclass(frozen=True)
class BacklogStatus:
    """Amounts are in characters."""

    done: int
    """Since the program started."""
    waiting: int
    own_words_done: bool
    postponed: bool


class Backlog:
    """Costs are in characters, so that progress is in proportion to time."""

    def __init__(self) -> None:
        self._jobs = np.zeros(0, _JOB)
        self._edition: int | None = None
        self._last_row = 0
        self._postponed = False
        self.finished = 0
        """The cost of all the portions that have been done."""

    def refresh(self, index: IndexReader) -> None:
        edition, last = index.edition(), index.last_numbers()["passages"]
        is_new = edition != self._edition
        if is_new or last > self._last_row:
            kept, after = (self._jobs[:0], 0) if is_new else (self._jobs, self._last_row)
            jobs = np.concatenate([kept, *(_jobs(np.array(b)) for b in index.unembedded(after))])
            self._jobs = jobs[np.lexsort((-jobs["moment"], jobs["stage"]))]
            self._edition, self._last_row = edition, last
            self._postponed &= not is_new

    def status(self) -> BacklogStatus:
        own_words_done = not self.cost(Stage.OWN_WORDS)
        return BacklogStatus(self.finished, self.cost(), own_words_done, self._postponed)

    def cost(self, through: Stage = Stage.EVERYTHING) -> int:
        jobs = self._jobs
        return int(jobs["cost"].sum(where=jobs["stage"] <= through, dtype=np.int64))

    def next(self, through: Stage) -> Portion | None:
        jobs = self._jobs[:_MOST_ROWS]
        if not len(jobs) or jobs["stage"][0] > through:
            return None
        jobs = jobs[jobs["stage"] == jobs["stage"][0]]
        jobs = jobs[: np.searchsorted(np.cumsum(jobs["cost"]), _MOST_CHARACTERS) + 1]
        return Portion(Stage(jobs["stage"][0]), jobs["row"].tolist(), int(jobs["cost"].sum()))

    def finish(self, portion: Portion) -> None:
        self._jobs = self._jobs[len(portion.rows) :]
        self.finished += portion.cost

    def postpone(self) -> None:
        """Drop the messages that wait now. Later ones are still taken."""
        self._postponed = True
        self._jobs = self._jobs[self._jobs["stage"] == Stage.NOTES]

    def resume(self, index: IndexReader) -> None:
        """Find again all that waits, including what was postponed."""
        self._edition = None
        self.refresh(index)


def _jobs(found: Integers) -> np.ndarray:
    rows, moments, lengths, traits, lacks_vector = found.T
    note, own, reply = (traits & trait > 0 for trait in (Trait.NOTE, Trait.OWN, Trait.ASSISTANT))
    jobs = np.zeros(len(found), _JOB)
    jobs["row"], jobs["moment"], jobs["cost"] = rows, moments, lengths + _PER_PASSAGE
    jobs["stage"] = np.select(
        [note, own, ~reply, lengths <= _SHORT_REPLY],
        [Stage.NOTES, Stage.OWN_WORDS, Stage.OTHER_PEOPLE, Stage.SHORT_REPLIES],
        Stage.EVERYTHING,
    )
    again = jobs[own & ~note]
    again["stage"] = Stage.STATEMENTS
    return np.concatenate([jobs[note | (lacks_vector > 0)], again])
