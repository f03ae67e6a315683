"""What the owner reviews: facts under a Pending review heading, and the history of changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from dormouse.facts.check import awaiting_review
from dormouse.home import Home
from dormouse.lang.translation import N_, _
from dormouse.memory import Change, Draft, Fact, changes, mask
from dormouse.notes import facts

_WHY = {
    "forwarded": N_("It comes from forwarded text"),
    "document": N_("It comes from a document"),
    "edited": N_("The message that it came from was edited"),
    "flagged": N_("It was flagged"),
    "noticed": N_("I noticed it in conversation"),
    "contradiction": N_("It may contradict what I know"),
    "conflict": N_("It conflicts with another lesson"),
    "quarantined": N_("Following this lesson failed too often"),
    "rule": N_("You have corrected me on this several times"),
    "procedure": N_("Several lessons point to it"),
    "staged": N_("An agent proposed it"),
    "doubted": N_("An agent doubts it"),
    "unsupported": N_("I am not sure that you said this"),
    "stale": N_("The code that it names was renamed or removed"),
    "hearsay": N_("It may come from text that somebody else wrote"),
}


@dataclass(frozen=True)
class Pending:
    id: str
    text: str
    path: str
    said: date | None
    why: str
    replaces: str | None
    """The text of the fact that approving this one would retire."""
    source: str | None

    def describe(self, separator: str = " ") -> str:
        replaces = f" It would replace: {self.replaces}" if self.replaces else ""
        return f"{self.id}  {self.text} ({self.path}){separator}{self.why}.{replaces}"


def pending(home: Home) -> list[Pending]:
    known = {fact.id: fact for fact in home.memory.notes.facts()}
    found = []
    for fact in awaiting_review(home.memory.notes):
        if not home.memory.tree.is_linked(fact.path):
            old, source = known.get(fact.mark("replaces") or ""), home.memory.source(fact)
            why = _(_WHY.get(fact.mark("review") or "", N_("It needs your approval")))
            words = mask(source.text) if source else None
            replaces = old.text if old else None
            found.append(Pending(fact.id, fact.text, fact.path, fact.said, why, replaces, words))
    return found


def approve(
    home: Home, ids: Sequence[str], author: str = "owner", *, keep_both: bool = False
) -> tuple[Change, ...]:
    """Facts that are no longer pending are skipped, so a second tap does no harm."""
    return facts.apply(home, approvals(home, ids, author, keep_both=keep_both), author)


def approvals(
    home: Home, ids: Sequence[str], author: str = "owner", *, keep_both: bool = False
) -> list[Change]:
    """The changes that would approve them. Nothing is written."""
    draft = home.memory.draft(author)
    plan, waiting = [], {fact.id for fact in awaiting_review(draft)}
    for id in dict.fromkeys(ids):
        if id in waiting and (fact := draft.fact(id)) and fact.status != "superseded":
            plan.append(_approval(home, fact, draft, keep_both=keep_both))
            draft.apply(plan[-1])
    return plan


def reject(home: Home, ids: Sequence[str], author: str = "owner") -> tuple[Change, ...]:
    waiting = [fact for fact in awaiting_review(home.memory.notes) if fact.id in ids]
    plan = [changes.reject(fact, reason=_("Rejected in review.")) for fact in waiting]
    return facts.apply(home, plan, author)


def flag(home: Home, id: str, reason: str = "", author: str = "owner") -> tuple[Change, ...]:
    """Move a current fact to Pending review."""
    fact = facts.find(home, id)
    held = changes.hold(fact, "flagged", reason=reason or _("Flagged for review."))
    return facts.apply(home, [held] if fact.status == "current" else [], author)


@dataclass(frozen=True)
class ChangeSummary:
    id: str
    time: datetime
    author: str
    kind: str
    path: str
    summary: str
    reason: str
    undone: bool

    def describe(self, separator: str = " ") -> str:
        told = f"{self.id}  {self.time:%Y-%m-%d %H:%M}  {self.author}: {self.summary}"
        return separator.join(
            filter(None, [f"{told} (undone)" if self.undone else told, self.reason])
        )


def history(home: Home, limit: int | None = 20) -> list[ChangeSummary]:
    """Newest first."""
    return [
        ChangeSummary(c.id, r.time, r.author, c.kind, c.path, c.summary, c.reason, r.undone)
        for r in home.memory.history.latest(limit)
        for c in [r.change]
    ]


def _approval(home: Home, fact: Fact, draft: Draft, *, keep_both: bool) -> Change:
    note, old = draft.get(fact.path), draft.fact(fact.mark("replaces") or "")
    assert note
    old = old if old and old.status == "current" else None
    # A flagged fact returns to its old heading. A new fact takes that of the fact it replaces.
    past = (f for r in home.memory.history.touching(fact.path) for f in r.change.old_facts)
    earlier = [old, *(f for f in past if f.id == fact.id and f.status == "current")][-1]
    section = earlier.section if earlier and earlier.path == fact.path else ""
    section = fact.section if fact.status == "current" else section
    if keep_both and old:
        both = changes.approve(fact, note, reason=_("Approved in review."), section=section)
        return replace(
            both, summary=_("Kept both “{new}” and “{old}”").format(new=fact.text, old=old.text)
        )
    return changes.approve(fact, note, old, reason=_("Approved in review."), section=section)
