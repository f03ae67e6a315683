"""Changes gathered on a draft, each checked against those before it."""

from dataclasses import replace
from datetime import date

from dormouse.errors import RefusedError
from dormouse.facts.check import Checker
from dormouse.facts.earlier import reconciled
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.memory import Change, Draft, MemoryStore, Message, mask

_UNREMARKABLE = ("owner", "repeat")  # the rules found a fact that is on file


class StagedChanges:
    """Changes applied to a draft but not yet written, and the proposals that were refused."""

    def __init__(
        self, memory: MemoryStore, draft: Draft, known: ExistingFacts, today: date
    ) -> None:
        known.look(draft)
        self.memory = memory
        self.draft = draft
        self.known = known
        self.checker = Checker(memory, known, today)
        self.changes: list[Change] = []
        self.refusals: list[Refusal] = []

    def propose(self, proposal: Proposal, read: Statement | None = None) -> Change | Refusal:
        verdict = reconciled(self.memory, self.draft, proposal, self.checker.fact(proposal, read))
        if isinstance(verdict, Change):
            verdict = self._tried(verdict)
        if isinstance(verdict, Refusal) and (proposal.wording, verdict.ground) != _UNREMARKABLE:
            self.refuse(proposal.text, verdict, proposal.quote, proposal.message)
        return verdict

    def add(self, change: Change | Refusal) -> None:
        verdict = self._tried(change) if isinstance(change, Change) else change
        if isinstance(verdict, Refusal):
            self.refuse(change.summary if isinstance(change, Change) else change.text, verdict)

    def refuse(
        self, text: str, refusal: Refusal, quote: str = "", message: Message | None = None
    ) -> None:
        """Record a proposal that did not land. A secret or a contact detail is not repeated."""
        private = refusal.ground in ("secret", "contact")
        text, quote = (_blanked(text), "") if private else (mask(text), mask(quote))
        source = f"{message.time:%Y-%m-%d %H:%M}, {message.id}" if message else ""
        self.refusals.append(replace(refusal, text=text, quote=quote, source=source))

    def _tried(self, change: Change) -> Change | Refusal:
        if refusal := self.checker.protected(change):
            return refusal
        try:
            self.draft.apply(change)
        except RefusedError as error:
            return Refusal("stale", str(error))
        self.changes.append(change)
        self.known.refresh(change)
        return change


def _blanked(text: str) -> str:
    """Only its opening words, which say what it was about, and none that is not a plain word."""
    opening = mask(text).split()[:-1][:3]
    return " ".join([*(word if word.isalpha() else "…" for word in opening), "…"])
