"""Where a dream's batches go: into the notes, or into a plan that is only shown."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dormouse.dream.context import DreamContext
from dormouse.dream.runs import Run, RunLog
from dormouse.errors import DormouseError
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Message

AUTHOR = "dream"


class ForgetDuringDream(DormouseError):
    """The owner forgot something during the dream, which may still have the words in hand."""


class BatchWriter:
    def __init__(self, dreamer: DreamContext, run: Run, *, holding: bool) -> None:
        self.dreamer = dreamer
        self.run = run
        self.known = ExistingFacts(
            dreamer.memory.notes, dreamer.settings.owner_name, dreamer.likeness
        )
        self.changes: list[Change] = []
        self.dreamt: list[Message] = []
        self.refusals: list[str] = []
        self.holding = holding
        self._forgotten = dreamer.memory.forgotten.ids()
        self._draft = dreamer.memory.draft()
        self._at_start = {fact.id for fact in self.known.current()}

    @property
    def is_overtaken(self) -> bool:
        return self.dreamer.memory.forgotten.ids() != self._forgotten

    @contextmanager
    def batch(self, dreamt: Sequence[Message] = ()) -> Iterator[StagedChanges]:
        """File a batch against the notes as they are now, hand edits included: all or none.

        The tree is locked meanwhile, so anything slow is done beforehand.
        """
        memory, log = self.dreamer.memory, RunLog(self.dreamer.state)
        with memory.tree.lock():
            if self.is_overtaken:
                raise ForgetDuringDream("Something was forgotten meanwhile, so the rest waits.")
            filing = StagedChanges(
                memory, self._draft if self.holding else memory.draft(), self.known
            )
            yield filing
            if self.holding:
                self.changes += filing.changes
            elif filing.changes or dreamt:
                self.changes += memory.apply(
                    filing.changes,
                    AUTHOR,
                    self.dreamer.now,
                    dreamt=dreamt,
                    alongside=lambda outcome: log.credit(self.run, outcome.applied),
                ).applied
            self.dreamt += dreamt
            self.refusals += (refusal.reason for refusal in filing.refusals)
            if self.holding and (filing.changes or dreamt):
                # After every batch, so that a preview which is killed is not paid for again.
                log.hold(self.run, self.dreamer.proposer, self.changes, self.dreamt)

    def retired_share(self, more: set[str]) -> tuple[int, int]:
        """How many of the facts known at the start would be gone with `more`, and of how many."""
        gone = {f.id for change in self.changes for f in change.facts if f.status == "superseded"}
        return len((gone | more) & self._at_start), len(self._at_start)
