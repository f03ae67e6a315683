"""Starting a dream: check the schedule, take the lock, run it and record the result."""

from dataclasses import replace

from dormouse.dream import approval, schedule
from dormouse.dream.consolidate import Stop
from dormouse.dream.inputs import DreamContext
from dormouse.dream.output.report import DreamResult
from dormouse.dream.prune import reindex
from dormouse.dream.run import dream
from dormouse.dream.runs import Busy, DreamRun, Kind, RunLog, Status, dream_lock
from dormouse.dream.writer import BatchWriter, ForgetDuringDream
from dormouse.errors import DormouseError
from dormouse.lang.translation import _

_NOTICE = "dream"


def start(
    context: DreamContext, *, if_due: bool = False, force: bool = False, preview: bool = False
) -> DreamResult:
    """Dream, or say why not. The minimum gap between dreams ignores previews."""

    def blocked() -> DreamResult | None:
        if not preview and (waits := approval.under_review(context)):
            return replace(waits, reason=_("A dream is waiting for your approval."))
        if (
            not force
            and not preview
            and (reason := schedule.why_resting(context, scheduled=if_due))
        ):
            return DreamResult(ran=False, reason=reason, resting=True)
        if if_due and (reason := schedule.why_not_due(context)):
            return DreamResult(ran=False, reason=reason)
        return None

    # Check before locking too, so that the scheduler's frequent check never blocks a manual dream.
    if outcome := blocked():
        return outcome
    kind: Kind = "preview" if preview else "scheduled" if if_due else "asked"
    try:
        with dream_lock(context.settings.data_dir):
            return blocked() or _dream(context, kind)
    except Busy as busy:
        return DreamResult(ran=False, reason=str(busy))


def _dream(context: DreamContext, kind: Kind) -> DreamResult:
    log, now = RunLog(context.state), context.now
    if kind == "preview" and (waits := approval.under_review(context)):
        return waits  # A second plan would take its place, and slip past the review.
    counts_from = schedule.window_of(context).opens if kind == "scheduled" else now
    run = log.begin(kind, now, counts_from, context.month_spend())
    allowance = context.ledger.allowance("dream", _cap(context))
    writer = BatchWriter(context, run, plan_only=kind == "preview" or context.settings.dream_review)
    try:
        stop = dream(context, writer, allowance)
    except ForgetDuringDream as error:
        stop = Stop(str(error), failed=False)
    except DormouseError as error:
        # Its message may name a note, and the log keeps nothing that `forget` would miss.
        _post_failure(
            context, log.finish(run, "failed", allowance.spent, _("It failed.")), str(error)
        )
        raise
    status: Status = "done" if stop is None else "failed" if stop.failed else "stopped"
    run = log.finish(run, status, allowance.spent, stop.reason if stop else "")
    _post_failure(context, run, run.reason)
    if writer.plan_only and kind != "preview" and not writer.changes:  # Nothing to review.
        writer = BatchWriter(context, run, plan_only=False)
        approval.resume(context, writer, context.memory.journal.undreamt())
        reindex(context, writer)
    return approval.conclude(context, writer, run)


def _cap(context: DreamContext) -> float:
    """A dream that is killed again and again does not get a fresh cap each time."""
    crashed = (run for run in RunLog(context.state).recent() if run.status == "crashed")
    spent = sum(run.cost_usd for run in crashed if schedule.resting([run.started], context.now))
    return max(0.0, context.settings.dream_cap_usd - spent)


def _post_failure(context: DreamContext, run: DreamRun, cause: str) -> None:
    """Only a scheduled dream posts a notice: the others return the failure to their caller."""
    if run.status == "failed" and run.kind == "scheduled":
        text = _("A dream failed, and the next will read those messages again. {cause}")
        context.state.notices.post(_NOTICE, text.format(cause=cause))
    elif run.status == "done":
        context.state.notices.clear(_NOTICE)
