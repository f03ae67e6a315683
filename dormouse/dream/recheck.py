"""A save in chat does not wait for the entailment model, so the next dream checks it.

The owner saw its receipt. So an event, a correction, a task, a rule, an edit to a note and
whatever they agreed to all stay. Only a fact that misreads their own message goes to review.
"""

from collections.abc import Iterator, Sequence

from dormouse.dream.gather import Batch
from dormouse.facts.check import UNSUPPORTED
from dormouse.facts.evidence import claim_terms, matched
from dormouse.facts.multilingual import support_for
from dormouse.facts.proposal import Proposal
from dormouse.facts.staging import StagedChanges
from dormouse.lang import dates, wishes
from dormouse.memory import Fact, Message, changes, layout

_CHAT = "assistant"
_OF_PLAIN_FACTS = ("profile", "user", "project", layout.PERSON)  # types of note


def recheck_saves(batch: Batch, staged: StagedChanges) -> None:
    known = staged.known
    for part in batch.slices:
        session = part.earlier + part.messages
        for message in (one for one in part.messages if one.by_owner):
            for fact in _saved_from(message, staged):
                place = note.place if (note := staged.draft.get(fact.path)) else None
                proposal = Proposal(fact.text, message.text, message, place, session=session)
                if _is_agreed(fact, message, proposal.earlier):
                    continue
                if reason := support_for(proposal, known.names, known.judge).misreading():
                    staged.add(changes.hold(fact, UNSUPPORTED, reason=reason))


def _saved_from(message: Message, staged: StagedChanges) -> Iterator[Fact]:
    """The plain facts that chat added in its own words, and that are still current."""
    for record in staged.memory.history.citing(message.id):
        change = record.change
        if record.author != _CHAT or change.kind != "add":
            continue
        fact = staged.draft.fact(change.facts[0].id)
        if not fact or fact.status != "current" or change.evidence[0].source.id != message.id:
            continue
        is_plain = fact.done is None and layout.type_of(fact.path) in _OF_PLAIN_FACTS
        if is_plain and not dates.occasion(fact.text, fact.said):
            yield fact


def _is_agreed(fact: Fact, message: Message, earlier: Sequence[Message]) -> bool:
    """Whether it came from a plan, a card or a forward that the owner's message accepts."""
    claim = claim_terms(fact.text)
    besides = claim - matched(claim, claim_terms(message.text))
    offered = claim_terms(" ".join(one.text for one in earlier[-4:] if not one.by_owner))
    return bool(wishes.answer(message.text)) or 2 * len(matched(besides, offered)) > len(besides)
