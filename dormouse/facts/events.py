"""Keeping a dream from filing again an event that chat has saved, moved or cancelled."""

from dataclasses import replace

from dormouse.dates import occasion, without_dates
from dormouse.facts.proposal import Proposal, Refusal
from dormouse.memory import Change, Draft, Fact, Memory, changes
from dormouse.text.words import terms

_CHAT = "assistant"


def reconciled(memory: Memory, draft: Draft, proposal: Proposal, new: Change) -> Change | Refusal:
    """A model's fuller wording of the same day and hour replaces chat's. Any other is a repeat.

    Otherwise the dream would bring back the first time of an event that has since been moved.
    """
    fact = new.facts[0]
    when = occasion(fact.text, fact.said)
    for record in memory.history.citing(proposal.message.id):
        change = record.change
        if record.author != _CHAT or not change.facts or fact.done is not None:
            continue
        saved = change.facts[0]
        known = occasion(saved.text, saved.said)
        if not known or (change.kind == "add" and not when):
            continue
        its_new_day = change.kind == "supersede" and when and when.first == known.first
        if not its_new_day and not _same_subject(fact, saved):
            continue
        if when and when.yearly != known.yearly:
            continue
        on_file = draft.fact(saved.id)
        fuller = proposal.wording == "model" and when == known and _subject(fact) - _subject(saved)
        if fuller and new.kind == "add" and on_file and on_file.status == "current":
            merged = changes.merge(fact, [on_file])
            return replace(
                new, kind="merge", summary=merged.summary, edits=new.edits + merged.edits
            )
        return Refusal("repeat", "That event was dealt with in chat.")
    return new


def _subject(fact: Fact) -> set[str]:
    return set(terms(without_dates(fact.text)))


def _same_subject(one: Fact, other: Fact) -> bool:
    mine, theirs = _subject(one), _subject(other)
    return 2 * len(mine & theirs) >= min(len(mine), len(theirs))
