"""One owner's memory: the journal, the notes, and the changes that edit them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from dormouse.errors import NotFoundError, RefusedError, StorageError
from dormouse.lang.encoding import digest
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _
from dormouse.memory.changes import Change
from dormouse.memory.draft import Draft
from dormouse.memory.erasing.forgotten import Forgotten
from dormouse.memory.files.register import Register
from dormouse.memory.files.tree import Tree, set_aside_message
from dormouse.memory.formats.fact import Fact
from dormouse.memory.formats.message import Message
from dormouse.memory.history import History, Record
from dormouse.memory.journal import Journal
from dormouse.memory.notes import Notes
from dormouse.memory.undo import Undoer
from dormouse.memory.upgrade import upgrade
from dormouse.state import State

DREAM = "dream"

_PROBLEMS_TOLD = "problems.told"
_TOLD_AT_ONCE = 5


@dataclass(frozen=True)
class Outcome:
    applied: tuple[Change, ...]
    refused: tuple[tuple[Change, str], ...]
    """Each with the reason."""


class MemoryStore:
    def __init__(
        self, root: Path, state: State, linked: Sequence[Path] = (), *, read_only: bool = False
    ) -> None:
        self.tree = Tree(root, state, linked, read_only=read_only)
        with suppress(StorageError):
            upgrade(self.tree)
        self.forgotten = Forgotten(self.tree, state)
        self.journal = Journal(self.tree, self.forgotten)
        self.notes = Notes(self.tree, self.forgotten)
        self.history = History(state)
        self.state = state
        # Every fact id ever filed, so that a deleted or undone fact is not filed again.
        self._filed = Register(self.tree, "filed")
        self._undone = Register(self.tree, "undone")

    def draft(self, author: str = DREAM) -> Draft:
        """A place to try changes. The owner may redo what was undone; a dream may not."""
        undone = self._undone.ids() if author == DREAM else frozenset()
        return Draft(self.tree, self.notes, self._filed.ids() | undone)

    def apply(
        self,
        changes: Iterable[Change],
        author: str,
        now: datetime,
        *,
        dreamt: Iterable[Message] = (),
        alongside: Callable[[Outcome], None] | None = None,
    ) -> Outcome:
        """Apply the changes that still fit, and mark `dreamt`: a kill leaves all of it or none.

        `alongside` runs inside the same transaction, for rows that must commit with it.
        """
        with self.tree.lock():
            draft = self.draft(author)
            records, refused = [], []
            for change in changes:
                try:
                    self._check(change)
                    records.append(Record(change, author, now, draft.apply(change)))
                except RefusedError as error:
                    refused.append((change, str(error)))
            outcome = Outcome(tuple(record.change for record in records), tuple(refused))
            filed = self._filed.adding(f.id for change in outcome.applied for f in change.new_facts)
            with self.tree.commit([*draft.writes(), filed, *self.journal.dreamt_writes(dreamt)]):
                for record in records:
                    self.history.add(record)
                if alongside:
                    alongside(outcome)
            return outcome

    def undo(self, ids: Sequence[str]) -> list[Change]:
        """Take back all of these changes or none. One that is undone already is skipped."""
        with self.tree.lock():
            records = self.history.among(ids)
            if unknown := set(ids) - {record.change.id for record in records}:
                problem = _("There is no change {id}. `dormouse history` lists their ids.")
                raise NotFoundError(problem.format(id=min(unknown)))
            records = [record for record in records if not record.undone]
            draft = Draft(self.tree, self.notes)
            undoer = Undoer(draft, self.history)
            for record in records:
                undoer.undo(record)
            undoer.tidy()
            undone = self._undone.adding(record.change.key for record in records)
            with self.tree.commit([*draft.writes(), undone]):
                for record in records:
                    self.history.mark_undone(record.change.id)
            return [record.change for record in records]

    def problems(self) -> list[str]:
        """A line for the owner about each file that is missing, damaged or skipped."""
        if missing := self.tree.why_missing():
            return [missing]
        set_aside = map(set_aside_message, self.tree.damaged_files())
        return [*self._skipped_notes(), *self.journal.problems(), *set_aside]

    def announce_problems(self) -> None:
        """Tell the owner once of each note that is skipped, without waiting for `status`."""
        told = set((self.state.value(_PROBLEMS_TOLD) or "").split())
        found = {digest(problem): problem for problem in self._skipped_notes()}
        if found.keys() != told:
            new = [problem for key, problem in found.items() if key not in told]
            if len(new) > _TOLD_AT_ONCE:
                new[_TOLD_AT_ONCE:] = [
                    _("And {n} more: see status.").format(n=spoken_number(len(new) - _TOLD_AT_ONCE))
                ]
            with self.state.transaction(durable=False):
                if new:
                    self.state.notices.announce("\n".join(new))
                self.state.set_value(_PROBLEMS_TOLD, " ".join(found))

    def has_filed(self, change: Change) -> bool:
        """False for a change with no new fact, or one that was dropped for a hand edit."""
        return any(fact.id in self._filed for fact in change.new_facts)

    def source(self, fact: Fact) -> Message | None:
        """The message that a fact was first drawn from."""
        found = (self.journal.get(source.id, source.day) for source in fact.sources)
        return next(filter(None, found), None)

    def _skipped_notes(self) -> list[str]:
        copies = (
            _(
                "{path} looks like a sync conflict with {original}, so I leave it out. Merge them "
                "and delete it, or rename it if it is a note of its own."
            ).format(path=path, original=original)
            for path, original in self.tree.conflict_copies().items()
        )
        return [*self.notes.problems(), *copies]

    def _check(self, change: Change) -> None:
        if self.history.get(change.id):
            raise RefusedError(_("It has been applied already."))
        if any(evidence.source.id in self.forgotten for evidence in change.evidence):
            raise RefusedError(_("The message that it rests on has been forgotten."))
