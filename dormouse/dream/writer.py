"""Writes each batch of a dream to the notes, or to a plan that waits for approval."""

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
    """`forget` ran during this dream. Stop, or erased text could be written back."""


class BatchWriter:
    def __init__(self, context: DreamContext, run: Run, *, plan_only: bool) -> None:
        self._context = context
        self.run = run
        self.known = ExistingFacts(
            context.memory.notes, context.settings.owner_name, context.similarity
        )
        self.changes: list[Change] = []
        self.dreamt: list[Message] = []
        self.refusals: list[str] = []
        self.plan_only = plan_only
        self._forgotten = context.memory.forgotten.ids()
        self._draft = context.memory.draft()
        self._at_start = {fact.id for fact in self.known.current()}

    @property
    def forget_has_run(self) -> bool:
        return self._context.memory.forgotten.ids() != self._forgotten

    @contextmanager
    def batch(self, dreamt: Sequence[Message] = ()) -> Iterator[StagedChanges]:
        """File a batch against the notes as they are now, hand edits included: all or none.

        It holds the tree's lock, so do anything slow beforehand.
        """
        memory, log = self._context.memory, RunLog(self._context.state)
        with memory.tree.lock():
            if self.forget_has_run:
                raise ForgetDuringDream("Something was forgotten meanwhile, so the rest waits.")
            staged = StagedChanges(
                memory, self._draft if self.plan_only else memory.draft(), self.known
            )
            yield staged
            if self.plan_only:
                self.changes += staged.changes
            elif staged.changes or dreamt:
                self.changes += memory.apply(
                    staged.changes,
                    AUTHOR,
                    self._context.now,
                    dreamt=dreamt,
                    alongside=lambda outcome: log.credit(self.run, outcome.applied),
                ).applied
            self.dreamt += dreamt
            self.refusals += (refusal.reason for refusal in staged.refusals)
            if self.plan_only and (staged.changes or dreamt):
                # After every batch, so that a preview which is killed is not paid for again.
                log.hold(self.run, self._context.proposer, self.changes, self.dreamt)

    def retired_share(self, more: set[str]) -> tuple[int, int]:
        """How many of the facts known at the start would be gone with `more`, and of how many."""
        gone = {f.id for change in self.changes for f in change.facts if f.status == "superseded"}
        return len((gone | more) & self._at_start), len(self._at_start)
