"""The checker: whoever proposes a fact, code decides whether and how it is filed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from dormouse import dates
from dormouse.facts import placement
from dormouse.facts.compare import Comparison, compare
from dormouse.facts.evidence import is_quoted, same_words, specifics, unsupported
from dormouse.facts.existing import Conflicts, ExistingFacts, is_denial
from dormouse.facts.grammar.clauses import is_meant
from dormouse.facts.grammar.patterns import mentions, stems
from dormouse.facts.grammar.statements import Statement
from dormouse.memory import (
    Change,
    Evidence,
    Fact,
    Memory,
    Message,
    Place,
    changes,
    contact_detail,
    has_secret,
    mask,
    one_line,
)

Ground = Literal[
    "quote", "speaker", "secret", "contact", "pinned", "path", "length", "repeat", "drawn", "stale"
]
CONTRADICTION = "contradiction"

_LONGEST_FACT = 400
_LONGEST_DICTATED = 4000
_MOST_ENDED_AT_ONCE = 3
_SAME_TOPIC = 0.4


@dataclass(frozen=True)
class Proposal:
    text: str
    quote: str
    message: Message
    about: Place | None = None
    """None leaves the choice of note to the checker."""
    replaces: tuple[Fact, ...] = ()
    marks: tuple[str, ...] = ()
    certain: bool = True
    """False makes a contradiction a question for the owner."""
    dictated: bool = False
    """The owner asked for these very words to be saved, so they need not be a plain statement."""
    context: str = ""
    """Earlier words that the quote depends on, such as the question that it answers."""


@dataclass(frozen=True)
class Refusal:
    ground: Ground
    reason: str
    """One line for the owner."""


class Checker:
    def __init__(self, memory: Memory, known: ExistingFacts) -> None:
        self._memory = memory
        self._known = known

    def fact(self, proposal: Proposal, read: Statement | None = None) -> Change | Refusal:
        """The change that files a proposal. `read` is its meaning, where rules proposed it."""
        message = proposal.message
        text = dates.absolute(one_line(proposal.text), message.time).removesuffix(".")
        statements = [read] if read else self._known.read(text, proposal.about)
        place = self._known.choose(text, statements, proposal.about)
        if refusal := self._refusal(proposal, place, worded_freely=read is None):
            return refusal
        marks = dict.fromkeys(
            [*proposal.marks, *(m for s in statements for m in placement.marks_of(s))]
        )
        evidence = [Evidence.of(message, proposal.quote)]
        new = changes.add(place, text, evidence, marks=list(marks), reason=f"Said on {message.day}")
        if message.origin != "owner":
            return changes.propose(new, message.origin)
        conflicts = self._known.conflicts(
            text, statements, place, lambda fact: self._after(fact, message)
        )
        change = self._settled(new, self._with_claims(conflicts, proposal, text, statements))
        return change if isinstance(change, Refusal) else self.protected(change) or change

    def merge(self, kept: Fact, repeats: Sequence[Fact]) -> Change | Refusal:
        """Fold repeats into one fact, provided that it says all that they do."""
        subjects = {placement.subject_of(self._known.notes[f.path].place) for f in (kept, *repeats)}
        covered = all(
            fact != kept
            and specifics(fact.text) <= stems(kept.text)
            and 4 * len(stems(fact.text) & stems(kept.text)) >= 3 * len(stems(fact.text))
            and is_denial(fact.text) == is_denial(kept.text)
            for fact in repeats
        )
        if not repeats or not covered or len(subjects) > 1:
            return Refusal("quote", "Those facts do not say the same thing, so all are kept.")
        change = changes.merge(kept, repeats, reason="They say the same thing")
        return self.protected(change) or change

    def protected(self, change: Change) -> Refusal | None:
        for path in sorted(change.paths):
            if (note := self._known.lookup.get(path)) and note.pinned:
                return Refusal("pinned", f"{path} is pinned. Edit it by hand, or unpin it.")
        return None

    def _refusal(self, proposal: Proposal, place: Place, *, worded_freely: bool) -> Refusal | None:
        text, quote, message = proposal.text, proposal.quote, proposal.message
        if any(part.startswith(".") or not part for part in place.path.split("/")):
            return Refusal("path", f"{place.path} is a hidden path. Name an ordinary note.")
        if not text.strip() or len(text) > (
            _LONGEST_DICTATED if proposal.dictated else _LONGEST_FACT
        ):
            return Refusal("length", "That is too long or too short for a fact. Use a sentence.")
        if not (is_quoted(quote, message.text) or (proposal.dictated and quote in message.text)):
            return Refusal("quote", "The quote is not in that message. Quote its very words.")
        hearsay = message.origin in ("forwarded", "document")
        if message.origin != "owner" and (not hearsay or place.path.startswith("procedural/")):
            return Refusal("speaker", "Those are not your own words. Tell me yourself to save it.")
        hidden = stems(message.text) - stems(mask(message.text))
        if has_secret(text) or has_secret(quote) or stems(text) & hidden or "[secret]" in text:
            return Refusal("secret", "That looks like a secret. Keep it in a password manager.")
        personal = placement.subject_of(place).kind == "person"
        somebodys = personal or (
            not proposal.dictated and self._known.names.named_in(text, "person")
        )
        if somebodys and (detail := contact_detail(text)):
            return Refusal(
                "contact",
                f"That holds {detail}. Check it, then save it as a verified contact detail.",
            )
        if proposal.dictated:
            return None
        if worded_freely and not hearsay and not is_meant(quote, message.text):
            return Refusal(
                "quote",
                "You did not state that as a fact. Use /remember to save it.",
            )
        context = f"{proposal.context} {message.speaker} {self._known.profile.name}"
        if worded_freely and (fault := unsupported(text, quote, message, context)):
            return Refusal("quote", f"I did not save that: {fault}. Keep to the words used.")
        return None

    def _with_claims(
        self, conflicts: Conflicts, proposal: Proposal, text: str, statements: Sequence[Statement]
    ) -> Conflicts:
        """Add the facts that the proposer says are replaced, as far as that is believable."""
        for old in proposal.replaces:
            if old in (
                *conflicts.replaces,
                *conflicts.outdated_by,
                *conflicts.repeats,
                *conflicts.extends,
            ):
                continue
            verdict = (
                Comparison.REPLACES
                if proposal.dictated
                else self._compare_claimed(old, text, statements)
            )
            conflicts = replace(
                conflicts, doubts=tuple(fact for fact in conflicts.doubts if fact != old)
            )
            if verdict is Comparison.DOUBTS:
                conflicts = replace(conflicts, doubts=(*conflicts.doubts, old))
            elif verdict is Comparison.REPLACES and self._after(old, proposal.message):
                conflicts = replace(conflicts, outdated_by=(*conflicts.outdated_by, old))
            elif verdict is Comparison.REPLACES:
                conflicts = replace(conflicts, replaces=(*conflicts.replaces, old))
        too_many = len(conflicts.replaces) > _MOST_ENDED_AT_ONCE and not proposal.dictated
        if too_many or not proposal.certain:
            return replace(conflicts, replaces=(), doubts=conflicts.replaces + conflicts.doubts)
        return conflicts

    def _compare_claimed(self, old: Fact, text: str, statements: Sequence[Statement]) -> Comparison:
        pairs = [(new, said) for new in statements for said in self._known.reading(old)]
        if pairs and all(new.stance == "holds" for new, _ in pairs):
            if any(compare(new, said) is not Comparison.NONE for new, said in pairs):
                return Comparison.REPLACES
            # Joining a choir does not end a job, whoever says so.
            if not any((a.subject, a.relation) == (b.subject, b.relation) for a, b in pairs):
                return Comparison.NONE
            return Comparison.REPLACES if mentions("{change}", text) else Comparison.DOUBTS
        names = stems(
            " ".join(one.name for one in self._known.names.named_in(text, "person", "owner"))
        )
        related = (stems(text) - names) & stems(old.text)
        if related or self._known.similarity(text, [old.text])[0] >= _SAME_TOPIC:
            return Comparison.REPLACES
        return Comparison.DOUBTS

    def _settled(self, new: Change, conflicts: Conflicts) -> Change | Refusal:
        if conflicts.outdated_by:
            return changes.outdated(new, conflicts.outdated_by[0])
        if conflicts.repeats and not conflicts.replaces:
            return Refusal("repeat", f"I already know that: “{conflicts.repeats[0].text}”.")
        if conflicts.replaces:
            return changes.supersede(
                conflicts.replaces, new, ending_day(new.facts[0], conflicts.replaces)
            )
        if conflicts.doubts:
            asked = changes.propose(new, CONTRADICTION, conflicts.doubts[0])
            question = f"Does “{new.facts[0].text}” replace “{conflicts.doubts[0].text}”?"
            return replace(asked, summary=question)
        if conflicts.extends:
            merged = changes.merge(new.facts[0], conflicts.extends)
            return replace(
                new, kind="merge", summary=merged.summary, edits=new.edits + merged.edits
            )
        return new

    def _after(self, fact: Fact, message: Message) -> bool:
        """Whether a fact was said later than a message."""
        if fact.said != message.day:
            return fact.said is not None and fact.said > message.day
        source = self._memory.source(fact)
        return source is not None and source.time.timestamp() > message.time.timestamp()


def ending_day(new: Fact, old: Sequence[Fact]) -> date | None:
    """The day that the new fact names for the change, or failing that the day it was said."""
    since = max(fact.said or date.min for fact in old)
    named = dates.days_in(new.text, None)
    return named[0] if new.said and len(named) == 1 and since <= named[0] <= new.said else new.said


def already_filed(memory: Memory, proposal: Proposal) -> bool:
    """Whether this quote gave a fact before, even one since undone, rejected or deleted."""
    message = proposal.message
    return any(
        same_words(evidence.quote, proposal.quote) and is_quoted(evidence.quote, message.text)
        for record in memory.history.citing(message.id)
        if memory.has_filed(record.change)
        for evidence in record.change.evidence
        if evidence.source.id == message.id
    )


def is_implausible(retired: int, known: int) -> bool:
    """Whether a dream would retire so many facts that its model must be at fault."""
    return (retired > 5 and 2 * retired > known) or (retired > 25 and 5 * retired > known)
