"""Changes gathered on a draft, each checked against those before it."""

from dormouse.errors import RefusedError
from dormouse.facts.check import Checker, Proposal, Refusal, already_filed
from dormouse.facts.evidence import same_words
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.statements import Statement
from dormouse.memory import Change, Draft, Memory


class StagedChanges:
    """Changes applied to a draft but not yet written, and the proposals that were refused."""

    def __init__(self, memory: Memory, draft: Draft, known: ExistingFacts) -> None:
        known.look(draft)
        self.memory = memory
        self.draft = draft
        self.known = known
        self.checker = Checker(memory, known)
        self.changes: list[Change] = []
        self.refusals: list[Refusal] = []

    def propose(self, proposal: Proposal, read: Statement | None = None) -> Change | Refusal:
        if already_filed(self.memory, proposal):
            return Refusal("drawn", "Those words have been filed before.")
        return self.add(self.checker.fact(proposal, read))

    def has_quoted(self, proposal: Proposal) -> bool:
        """Whether these words have given a fact in this very batch."""
        return any(
            evidence.source.id == proposal.message.id and same_words(evidence.quote, proposal.quote)
            for change in self.changes
            for evidence in change.evidence
        )

    def add(self, verdict: Change | Refusal) -> Change | Refusal:
        if isinstance(verdict, Change):
            verdict = self.checker.protected(verdict) or self._tried(verdict)
        if isinstance(verdict, Refusal) and verdict.ground != "repeat":
            self.refusals.append(verdict)
        return verdict

    def _tried(self, change: Change) -> Change | Refusal:
        try:
            self.draft.apply(change)
        except RefusedError as error:
            return Refusal("stale", str(error))
        self.changes.append(change)
        self.known.refresh(change.paths)
        return change
