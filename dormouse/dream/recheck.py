"""A save in chat does not wait for the entailment model, so the next dream checks it."""

from collections.abc import Iterator
from dataclasses import replace

from dormouse.dates import absolute, without_dates
from dormouse.dream.gather import Batch
from dormouse.facts.check import UNSUPPORTED
from dormouse.facts.proposal import Proposal
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Message, changes, layout
from dormouse.memory.changes import FactEdit

_CHAT = "assistant"


def recheck_saves(batch: Batch, staged: StagedChanges) -> None:
    """Move to review each fact that the chat's model saved and the messages do not support."""
    for part in batch.slices:
        for message in (one for one in part.messages if one.origin == "owner"):
            for change in _saved_from(message, staged):
                (new,), old = change.new_facts, tuple(change.old_facts)
                proposal = Proposal(
                    new.text,
                    change.evidence[0].quote,
                    message,
                    replaces=old,
                    session=part.earlier + part.messages,
                )
                fault = staged.checker.fault(proposal)
                if fault and fault.ground in ("meaning", "doubt"):
                    staged.add(_held(change, fault.reason, staged))


def _saved_from(message: Message, staged: StagedChanges) -> Iterator[Change]:
    """Facts in the model's wording. A task, a saved reply or one the owner approved is not."""
    for record in staged.memory.history.citing(message.id):
        change = record.change
        if record.author != _CHAT or record.undone or change.kind not in ("add", "supersede"):
            continue
        fact = change.facts[0]
        worded = fact.done is None and all(isinstance(edit, FactEdit) for edit in change.edits)
        on_file = (note := staged.draft.get(fact.path)) and note.fact(fact.id)
        first = change.evidence[0].source.id == message.id
        if (
            worded
            and first
            and not _worded_by_code(change, message)
            and on_file
            and on_file.status == "current"
        ):
            yield change


def _worded_by_code(change: Change, message: Message) -> bool:
    """The owner's own words for a plan, or an event's old words with a new time."""
    text, quote = change.facts[0].text, change.evidence[0].quote
    moved = (without_dates(text) == without_dates(old.text) for old in change.old_facts)
    return text == absolute(quote, message.time) or any(moved)


def _held(saved: Change, reason: str, staged: StagedChanges) -> Change:
    """The fact goes to review, and any that it replaced is current again."""
    fact = staged.known.notes[saved.path].fact(saved.facts[0].id)
    assert fact
    held = changes.hold(fact, UNSUPPORTED, reason=reason)
    waiting = held.facts[0].marked(replaces=next((old.id for old in saved.old_facts), None))
    revived = [
        FactEdit(retired, old)
        for old in saved.old_facts
        if (note := staged.draft.get(old.path)) and (retired := note.fact(old.id))
        if retired.section == layout.HISTORY
    ]
    return replace(held, edits=(FactEdit(fact, waiting), *revived))
