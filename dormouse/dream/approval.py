"""A plan that was paid for once, and is carried out without asking a model again."""

from collections.abc import Sequence

from dormouse.dream.runs import Plan, RunLog, discard_plans
from dormouse.dream.writer import BatchWriter
from dormouse.facts.check import Refusal
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.staging import StagedChanges
from dormouse.memory import Change, Memory, Message


def resume(desk: BatchWriter, waiting: list[Message]) -> list[Message]:
    """Start from the last preview, if the same proposer made it. Returns what is left to read."""
    plan = RunLog(desk.dreamer.state).plan()
    if plan is None or plan.proposer != desk.dreamer.proposer:
        discard_plans(desk.dreamer.state)
        return waiting
    carry_out(plan, desk, waiting)
    read = {message.id for message in desk.dreamt}
    return [message for message in waiting if message.id not in read]


def carry_out(plan: Plan, desk: BatchWriter, waiting: Sequence[Message]) -> int:
    """Make the changes that still fit, and return how many do not.

    The messages behind those stay undreamt, so that the next dream reads them afresh.
    """
    dreamer = desk.dreamer
    with dreamer.memory.tree.lock():
        fitting = rehearse(plan, dreamer.memory, waiting).changes
        stale = [change for change in plan.changes if change not in fitting]
        again = {evidence.source.id for change in stale for evidence in change.evidence}
        read = [m for m in waiting if m.version in plan.messages and m.id not in again]
        with desk.batch(read) as filing:
            for change in fitting:
                filing.add(change)
        if not desk.holding or not (read or fitting):
            discard_plans(dreamer.state)
    return len(stale)


def rehearse(plan: Plan, memory: Memory, waiting: Sequence[Message]) -> StagedChanges:
    """The plan tried on the notes as they are now."""
    draft = memory.draft()
    filing = StagedChanges(memory, draft, ExistingFacts(draft))
    edited = {m.id for m in waiting if m.revision > 1 and m.version not in plan.messages}
    for change in plan.changes:
        filing.add(_outdated(change, edited | memory.forgotten.ids()) or change)
    return filing


def _outdated(change: Change, messages: set[str]) -> Refusal | None:
    if any(evidence.source.id in messages for evidence in change.evidence):
        return Refusal("stale", "A message has been edited or forgotten since.")
    return None
