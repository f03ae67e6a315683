"""Starting a dream: one at a time, when it may, and with a record of what came of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from filelock import FileLock, Timeout

from dormouse.dream import approval as plans
from dormouse.dream import schedule
from dormouse.dream.consolidate import Stop
from dormouse.dream.context import DreamContext
from dormouse.dream.output import report
from dormouse.dream.output.report import DreamResult, ReportedChange
from dormouse.dream.prune import reindex
from dormouse.dream.run import dream
from dormouse.dream.runs import Kind, Run, RunLog, Status, discard_plans
from dormouse.dream.writer import AUTHOR, BatchWriter, ForgetDuringDream
from dormouse.errors import DormouseError

_NOTICE = "dream"


class Busy(DormouseError):
    """Another thread or process is dreaming."""


def start(
    dreamer: DreamContext, *, if_due: bool = False, force: bool = False, preview: bool = False
) -> DreamResult:
    """Dream, or say why not. A preview needs no rest, and starts none."""

    def barred() -> DreamResult | None:
        if not preview and (waits := _under_review(dreamer)):
            return replace(waits, reason="A dream is waiting for your approval.")
        if not force and not preview and (reason := _resting(dreamer, scheduled=if_due)):
            return DreamResult(ran=False, reason=reason, resting=True)
        if if_due and (reason := _not_due(dreamer)):
            return DreamResult(ran=False, reason=reason)
        return None

    # Asked before taking the lock too, so that the scheduler's look is in nobody's way.
    if outcome := barred():
        return outcome
    kind: Kind = "preview" if preview else "scheduled" if if_due else "asked"
    try:
        with _alone(dreamer):
            return barred() or _dream(dreamer, kind)
    except Busy as busy:
        return DreamResult(ran=False, reason=str(busy))


def held(dreamer: DreamContext) -> DreamResult | None:
    """The plan that waits for approval, as it would apply now."""
    if not (plan := RunLog(dreamer.state).plan()) or not plan.changes:
        return None
    tried = plans.rehearse(plan, dreamer.memory, dreamer.memory.journal.undreamt())
    entries, run = tuple(map(ReportedChange.of, tried.changes)), plan.run
    if not entries:
        return None
    return DreamResult(
        False, run.reason, run.cost_usd, entries, tried.draft.diff(), run.id, run=run.id
    )


def approve(dreamer: DreamContext, number: int) -> DreamResult:
    log, now = RunLog(dreamer.state), dreamer.now
    with _alone(dreamer):
        if not (plan := log.plan()) or plan.run.id != number:
            return DreamResult(
                ran=False, reason="That plan no longer waits. Ask for a new preview."
            )
        run = plan.run
        if run.kind == "preview":
            run = log.finish(log.begin("asked", now, now, _month_spend(dreamer)), "done", 0, "")
        desk = BatchWriter(dreamer, run, holding=False)
        stale = plans.carry_out(plan, desk, dreamer.memory.journal.undreamt())
        reindex(desk)
        reason = f"{stale} of its changes no longer fit the notes, and wait for the next dream."
        made = _concluded(desk, run)
        return replace(made, cost_usd=0.0, reason=reason if stale else "", failed=False)


def reject(dreamer: DreamContext, number: int) -> bool:
    """Drop a plan. What a reviewed dream read counts as dreamt, and is not proposed again."""
    with _alone(dreamer):
        if not (plan := RunLog(dreamer.state).plan()) or plan.run.id != number:
            return False
        if plan.run.kind != "preview":
            read = [m for m in dreamer.memory.journal.undreamt() if m.version in plan.messages]
            dreamer.memory.apply([], AUTHOR, dreamer.now, dreamt=read)
        discard_plans(dreamer.state)
        return True


@contextmanager
def _alone(dreamer: DreamContext) -> Iterator[None]:
    # The system frees this lock when its process dies, so a crash blocks nothing.
    try:
        holding = FileLock(dreamer.settings.data_dir / "dream.lock").acquire(timeout=0)
    except Timeout:
        raise Busy("Another dream is under way. Try again when it is over.") from None
    with holding:
        yield


def _dream(dreamer: DreamContext, kind: Kind) -> DreamResult:
    log, now = RunLog(dreamer.state), dreamer.now
    if kind == "preview" and (waits := _under_review(dreamer)):
        return waits  # A second plan would take its place, and slip past the review.
    counts_from = _window(dreamer).opens if kind == "scheduled" else now
    run = log.begin(kind, now, counts_from, _month_spend(dreamer))
    allowance = dreamer.ledger.allowance("dream", _cap(dreamer))
    desk = BatchWriter(dreamer, run, holding=kind == "preview" or dreamer.settings.dream_review)
    try:
        stop = dream(desk, allowance)
    except ForgetDuringDream as error:
        stop = Stop(str(error), failed=False)
    except DormouseError as error:
        # Its message may name a note, and the log keeps nothing that `forget` would miss.
        _tell(dreamer, log.finish(run, "failed", allowance.spent, "It failed."), str(error))
        raise
    status: Status = "done" if stop is None else "failed" if stop.failed else "stopped"
    run = log.finish(run, status, allowance.spent, stop.reason if stop else "")
    _tell(dreamer, run, run.reason)
    if desk.holding and kind != "preview" and not desk.changes:  # Nothing to review.
        desk = BatchWriter(dreamer, run, holding=False)
        plans.resume(desk, dreamer.memory.journal.undreamt())
        reindex(desk)
    return _concluded(desk, run)


def _cap(dreamer: DreamContext) -> float:
    """A dream that is killed again and again does not get a fresh cap each time."""
    crashed = (run for run in RunLog(dreamer.state).recent() if run.status == "crashed")
    spent = sum(run.cost_usd for run in crashed if schedule.resting([run.started], dreamer.now))
    return max(0.0, dreamer.settings.dream_cap_usd - spent)


def _concluded(desk: BatchWriter, run: Run) -> DreamResult:
    dreamer, failed = desk.dreamer, run.status == "failed"
    outcome = DreamResult(True, run.reason, run.cost_usd, failed=failed, run=run.id)
    # Under the lock and from what is stored, so that nothing forgotten meanwhile is told.
    with dreamer.memory.tree.lock():
        if desk.holding:
            return replace(waits, ran=True, failed=failed) if (waits := held(dreamer)) else outcome
        records = dreamer.memory.history.among([change.id for change in desk.changes])
        made = [record.change for record in reversed(records)]
        refusals = [] if desk.is_overtaken else desk.refusals
        report.write(dreamer.settings.data_dir, run, made, refusals)
    return replace(outcome, changes=tuple(map(ReportedChange.of, made)))


def _tell(dreamer: DreamContext, run: Run, cause: str) -> None:
    """Nobody watches a scheduled dream, so its failure is posted. Others answer whoever asked."""
    if run.status == "failed" and run.kind == "scheduled":
        text = f"A dream failed, and the next will read those messages again. {cause}"
        dreamer.state.notices.post(_NOTICE, text)
    elif run.status == "done":
        dreamer.state.notices.clear(_NOTICE)


def _under_review(dreamer: DreamContext) -> DreamResult | None:
    plan = RunLog(dreamer.state).plan()
    finished = plan and plan.run.kind != "preview" and plan.run.status != "running"
    return held(dreamer) if finished else None


def _counted(dreamer: DreamContext, *, scheduled: bool) -> list[Run]:
    """The dreams that start a rest. The owner may retry a failure at once; the schedule may not."""
    statuses = ("done", "stopped", "failed") if scheduled else ("done", "stopped")
    return [run for run in RunLog(dreamer.state).recent() if run.status in statuses]


def _resting(dreamer: DreamContext, *, scheduled: bool) -> str | None:
    starts = [run.started for run in _counted(dreamer, scheduled=scheduled)]
    # With the record lost, a paid dream may have run just before.
    if dreamer.model and (reset := dreamer.state.value("reset")):
        starts.append(datetime.fromisoformat(reset))
    return schedule.resting(starts, dreamer.now)


def _not_due(dreamer: DreamContext) -> str | None:
    last = next(iter(_counted(dreamer, scheduled=True)), None)
    latest = next(iter(RunLog(dreamer.state).recent()), None)
    window, now = _window(dreamer), dreamer.now
    return schedule.too_soon(last, window, now) or schedule.too_little(
        dreamer.memory.journal.undreamt(), latest, window, now
    )


def _window(dreamer: DreamContext) -> schedule.Window:
    settings = dreamer.settings
    return schedule.Window.latest(dreamer.now, settings.dream_from, settings.dream_until)


def _month_spend(dreamer: DreamContext) -> float:
    return sum(line.usd for line in dreamer.ledger.statement().lines if line.purpose == "dream")
