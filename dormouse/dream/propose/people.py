"""Facts about people that are noticed when a session ends, and settled by the next dream."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from dormouse.dream.gather import Batch, SessionSlice
from dormouse.dream.propose import rules
from dormouse.dream.writer import BatchWriter
from dormouse.facts.check import CONTRADICTION, question
from dormouse.facts.earlier import reconciled
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.grammar.statements import Statement
from dormouse.facts.proposal import Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.lang.translation import _
from dormouse.memory import Change, Fact, MemoryStore, Message, changes

NOTICED = "noticed"


def notice_people(
    memory: MemoryStore, session: Sequence[Message], now: datetime, owner_name: str | None = None
) -> list[Change]:
    """File what a finished session says about people under their Pending review.

    It loads no model, and a second call for the same session adds nothing.
    """
    known = ExistingFacts(memory.notes, owner_name)
    parsed = rules.read(Batch((SessionSlice(tuple(session)),)), known, classify=False)
    found = [
        (one.proposal, said)
        for one in parsed
        if isinstance(said := one.reading, Statement)
        if said.filed_under.kind == "person" and rules.is_worth_filing(said)
    ]
    if not found:
        return []
    with memory.tree.lock():
        staged = StagedChanges(memory, memory.draft(), known, now.date())
        for proposal, statement in found:
            checked = staged.checker.fact(proposal, statement)
            verdict = reconciled(memory, staged.draft, proposal, checked)
            if isinstance(verdict, Refusal):
                continue
            fact, place = verdict.facts[0], known.place(statement)
            note = known.notes.get(place.path)
            if fact.status != "superseded" and not (note and _waits(fact.text, note.facts)):
                new = changes.add(place, fact.text, verdict.evidence, reason=verdict.reason)
                staged.add(changes.propose(new, NOTICED))
        return list(memory.apply(staged.changes, "assistant", now).applied)


def settle(writer: BatchWriter, today: date) -> None:
    """Accept what was noticed, oldest first, or turn it into a question for the owner."""
    if _noticed(writer.known):
        with writer.batch() as staged:
            for fact in _noticed(staged.known):
                staged.add(_settled(fact, staged.known, today))


def _noticed(known: ExistingFacts) -> list[Fact]:
    facts = (fact for note in known.notes.values() for fact in note.facts)
    noticed = (f for f in facts if f.status == "pending" and f.mark("review") == NOTICED)
    return sorted(noticed, key=lambda fact: fact.said or date.min)


def _settled(fact: Fact, known: ExistingFacts, today: date) -> Change:
    note, statements = known.notes[fact.path], known.reading(fact)
    said = fact.said or date.min
    conflicts = known.conflicts(
        fact.text, statements, note.place, lambda old: said < (old.said or said) <= today
    )
    if conflicts.outdated_by:
        newer = conflicts.outdated_by[0]
        return changes.retire(fact, newer.said or said, successor=newer)
    if conflicts.repeats:
        return changes.merge(conflicts.repeats[0], [fact])
    if conflicts.doubts and not conflicts.replaces:
        asked = fact.marked(review=CONTRADICTION, replaces=conflicts.doubts[0].id)
        return replace(changes.annotate(fact, asked), summary=question(fact, conflicts.doubts[0]))
    section = known.place(statements[0]).section if statements else ""
    replaced = next(iter(conflicts.replaces), None)
    settled = changes.approve(
        fact, note, replaced, section=section, reason=_("Said on {day}").format(day=fact.said)
    )
    return (
        settled
        if replaced
        else replace(settled, summary=_("Confirmed “{fact}”").format(fact=fact.text))
    )


def _waits(text: str, facts: Sequence[Fact]) -> bool:
    return any(fact.status == "pending" and fact.text == text for fact in facts)
