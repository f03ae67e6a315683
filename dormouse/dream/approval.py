"""Plans: the changes of a preview or a held dream, applied later with no further request."""

from collections.abc import Sequence
from dataclasses import replace

from dormouse.dream.inputs import DreamContext
from dormouse.dream.output import report
from dormouse.dream.output.report import DreamResult, ReportedChange
from dormouse.dream.prune import reindex
from dormouse.dream.runs import DreamRun, HeldPlan, RunLog, discard_plans, dream_lock
from dormouse.dream.writer import AUTHOR, BatchWriter
from dormouse.facts.existing import ExistingFacts
from dormouse.facts.proposal import Refusal
from dormouse.facts.staging import StagedChanges
from dormouse.lang.translation import _
from dormouse.memory import Change, Message


def held(context: DreamContext) -> DreamResult | None:
    """The plan that waits for approval, as it would apply now."""
    if not (plan := RunLog(context.state).plan()) or not plan.changes:
        return None
    tried = stage(plan, context, context.memory.journal.undreamt())
    entries, run = tuple(map(ReportedChange.of, tried.changes)), plan.run
    if not entries:
        return None
    return DreamResult(
        False,
        run.reason,
        run.cost_usd,
        entries,
        tried.draft.diff(),
        run.id,
        run=run.id,
        left_out=tuple(report.left_out(plan.refusals)),
    )


def approve(context: DreamContext, number: int) -> DreamResult:
    log, now = RunLog(context.state), context.now
    with dream_lock(context.settings.data_dir):
        if not (plan := log.plan()) or plan.run.id != number:
            return DreamResult(
                ran=False, reason=_("That plan no longer waits. Ask for a new preview.")
            )
        run = plan.run
        if run.kind == "preview":
            run = log.finish(log.begin("asked", now, now, context.month_spend()), "done", 0, "")
        writer = BatchWriter(context, run, plan_only=False)
        stale = apply_plan(plan, context, writer, context.memory.journal.undreamt())
        reindex(context, writer)
        reason = _("{n} of its changes no longer fit the notes, and wait for the next dream.")
        made = conclude(context, writer, run)
        return replace(
            made, cost_usd=0.0, reason=reason.format(n=stale) if stale else "", failed=False
        )


def reject(context: DreamContext, number: int) -> bool:
    """Drop a plan. What a reviewed dream read counts as dreamt, and is not proposed again."""
    with dream_lock(context.settings.data_dir):
        if not (plan := RunLog(context.state).plan()) or plan.run.id != number:
            return False
        if plan.run.kind != "preview":
            read = [m for m in context.memory.journal.undreamt() if m.version in plan.messages]
            context.memory.apply([], AUTHOR, context.now, dreamt=read)
        discard_plans(context.state)
        return True


def under_review(context: DreamContext) -> DreamResult | None:
    plan = RunLog(context.state).plan()
    finished = plan and plan.run.kind != "preview" and plan.run.status != "running"
    return held(context) if finished else None


def conclude(context: DreamContext, writer: BatchWriter, run: DreamRun) -> DreamResult:
    failed = run.status == "failed"
    outcome = DreamResult(True, run.reason, run.cost_usd, failed=failed, run=run.id)
    # Under the lock and from what is stored, so that the report has nothing just forgotten.
    with context.memory.tree.lock():
        if writer.plan_only:
            return replace(waits, ran=True, failed=failed) if (waits := held(context)) else outcome
        records = context.memory.history.among([change.id for change in writer.changes])
        made = [record.change for record in reversed(records)]
        refusals = [] if writer.forget_has_run else writer.refusals
        report.write(context.settings.data_dir, run, made, refusals)
    left_out = tuple(report.left_out(refusals))
    return replace(outcome, changes=tuple(map(ReportedChange.of, made)), left_out=left_out)


def resume(context: DreamContext, writer: BatchWriter, waiting: list[Message]) -> list[Message]:
    """Start from the last preview, if the same proposer made it. Returns what is left to read."""
    plan = RunLog(context.state).plan()
    if plan is None or plan.proposer != context.proposer:
        discard_plans(context.state)
        return waiting
    apply_plan(plan, context, writer, waiting)
    read = {message.id for message in writer.dreamt}
    return [message for message in waiting if message.id not in read]


def apply_plan(
    plan: HeldPlan, context: DreamContext, writer: BatchWriter, waiting: Sequence[Message]
) -> int:
    """Make the changes that still fit, and return how many do not.

    The messages behind those stay undreamt, so that the next dream reads them afresh.
    """
    with context.memory.tree.lock():
        fitting = stage(plan, context, waiting).changes
        kept = {change.id for change in fitting}
        stale = [change for change in plan.changes if change.id not in kept]
        again = {evidence.source.id for change in stale for evidence in change.evidence}
        read = [m for m in waiting if m.version in plan.messages and m.id not in again]
        writer.refusals += plan.refusals
        with writer.batch(read) as staged:
            for change in fitting:
                staged.add(change)
        if not writer.plan_only or not (read or fitting):
            discard_plans(context.state)
    return len(stale)


def stage(plan: HeldPlan, context: DreamContext, waiting: Sequence[Message]) -> StagedChanges:
    """The plan tried on the notes as they are now."""
    memory = context.memory
    draft = memory.draft()
    staged = StagedChanges(memory, draft, ExistingFacts(draft), context.now.date())
    edited = {m.id for m in waiting if m.revision > 1 and m.version not in plan.messages}
    for change in plan.changes:
        staged.add(_outdated(change, edited | memory.forgotten.ids()) or change)
    return staged


def _outdated(change: Change, messages: set[str]) -> Refusal | None:
    if any(evidence.source.id in messages for evidence in change.evidence):
        return Refusal("stale", _("A message has been edited or forgotten since."))
    return None
