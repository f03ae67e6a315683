"""Writes each batch of a dream to the notes, or to a plan that waits for approval."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from dormouse.dream.inputs import DreamContext
from dormouse.dream.runs import DreamRun, RunLog
from dormouse.errors import DormouseError
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.proposal import Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.lang.translation import _
from dormouse.memory import Change, Message, Note, layout

AUTHOR = "dream"


class ForgetDuringDream(DormouseError):
    """`forget` ran during this dream. Stop, or erased text could be written back."""


class BatchWriter:
    def __init__(self, context: DreamContext, run: DreamRun, *, plan_only: bool) -> None:
        self._context = context
        self.run = run
        self.known = ExistingFacts(context.memory.notes, context.settings.owner_name, context.judge)
        self.changes: list[Change] = []
        self.dreamt: list[Message] = []
        self.refusals: list[Refusal] = []
        self.plan_only = plan_only
        self._forgotten = context.memory.forgotten.ids()
        self._draft = context.memory.draft()
        self._at_start = {fact.id for fact in self.known.current()}

    @property
    def forget_has_run(self) -> bool:
        return self._context.memory.forgotten.ids() != self._forgotten

    @contextmanager
    def batch(self, dreamt: Sequence[Message] = ()) -> Iterator[StagedChanges]:
        """Stage a batch on the notes as they are now, then write it: all or none.

        The tree is locked only for the writing, so the body may be slow.
        """
        context, memory = self._context, self._context.memory
        before = {note.path: note for note in memory.notes.all()}
        draft = self._draft if self.plan_only else memory.draft()
        staged = StagedChanges(memory, draft, self.known, context.now.date())
        yield staged
        with memory.tree.lock():
            if self.forget_has_run:
                raise ForgetDuringDream(_("Something was forgotten meanwhile, so the rest waits."))
            self.refusals += staged.refusals
            if self.plan_only:
                self._hold(staged.changes, dreamt)
            elif staged.changes or dreamt:
                self._write(staged.changes, dreamt, before)

    def _hold(self, changes: Sequence[Change], dreamt: Sequence[Message]) -> None:
        self.changes += changes
        self.dreamt += dreamt
        if changes or dreamt:
            # After every batch, so that a preview which is killed is not paid for again.
            log, proposer = RunLog(self._context.state), self._context.proposer
            log.hold(self.run, proposer, self.changes, self.dreamt, self.refusals)

    def _write(
        self, changes: Sequence[Change], dreamt: Sequence[Message], before: Mapping[str, Note]
    ) -> None:
        """An edit made since the staging wins, and the next dream reads those messages again."""
        memory, log = self._context.memory, RunLog(self._context.state)
        paths = {path for change in changes for path in change.paths}
        # A record that no longer fits is refused by itself, when it is applied.
        paths = {path for path in paths if not layout.is_tally(path)}
        edited = {path for path in paths if memory.notes.get(path) != before.get(path)}
        stale = {e.source.id for c in changes if c.paths & edited for e in c.evidence}
        read = [message for message in dreamt if message.id not in stale]
        self.changes += memory.apply(
            [change for change in changes if not change.paths & edited],
            AUTHOR,
            self._context.now,
            dreamt=read,
            alongside=lambda outcome: log.credit(self.run, outcome.applied),
        ).applied
        self.dreamt += read

    def retired_share(self, more: set[str]) -> tuple[int, int]:
        """How many of the facts known at the start would be gone with `more`, and of how many."""
        gone = {f.id for change in self.changes for f in change.facts if f.status == "superseded"}
        return len((gone | more) & self._at_start), len(self._at_start)
