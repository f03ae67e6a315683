"""When a dream may start, and when one is due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from dormouse.dream.inputs import DreamContext
from dormouse.dream.runs import DreamRun, RunLog
from dormouse.lang.format import spoken_date
from dormouse.lang.translation import _
from dormouse.memory import Message, sessions

MIN_GAP_HOURS = 23
INTERVAL_HOURS = 24
MIN_GAP = timedelta(hours=MIN_GAP_HOURS)
INTERVAL = timedelta(hours=INTERVAL_HOURS)
SESSIONS = 5


@dataclass(frozen=True)
class Window:
    """The hours in which a scheduled dream may start."""

    opens: datetime
    closes: datetime

    @classmethod
    def latest(cls, now: datetime, start: time, end: time) -> "Window":
        opens = datetime.combine(now.date(), start, now.tzinfo)
        if opens > now:
            opens -= timedelta(days=1)
        closes = datetime.combine(opens.date(), end, now.tzinfo)
        return cls(opens, closes if closes > opens else closes + timedelta(days=1))


def resting(starts: Sequence[datetime], now: datetime) -> str | None:
    """Why no dream may start yet, given when the last ones did."""
    # In UTC: the gap is in real hours, whatever the clocks did meanwhile.
    gaps = [now.astimezone(UTC) - start for start in starts]
    # A start far in the future is a clock that was wrong, and must not stop dreams until then.
    if not (recent := [gap for gap in gaps if abs(gap) < MIN_GAP]):
        return None
    until = (now.astimezone(UTC) - min(recent) + MIN_GAP).astimezone(now.tzinfo)
    reason = _("The last dream was under {hours} hours ago, so I am resting until {time}.")
    return reason.format(hours=MIN_GAP_HOURS, time=spoken_date(until, "EHm"))


def _too_soon(last: DreamRun | None, window: Window, now: datetime) -> str | None:
    """Why the day between scheduled dreams has not passed."""
    if last is None or last.started > now + INTERVAL:
        return None
    # By the wall clock, so that the night on which the clocks go forward is not skipped.
    since = last.counts_from.astimezone(now.tzinfo)
    # Outside the window a dream is due only if it was due while the window was open.
    if (now if now < window.closes else window.closes - timedelta.resolution) - since < INTERVAL:
        reason = _("The next dream is due in a night's window, {hours} hours after {time}.")
        return reason.format(hours=INTERVAL_HOURS, time=spoken_date(since, "EHm"))
    return None


def _too_little(
    waiting: Sequence[Message], last: DreamRun | None, window: Window, now: datetime
) -> str | None:
    """Why what has been said is not yet worth a scheduled dream."""
    if waiting and last and last.status != "done":
        return None  # The last dream stopped early, so finish its messages now.
    if now >= window.closes:
        waiting = [message for message in waiting if message.time < window.closes]
    if (count := len(sessions(waiting))) < SESSIONS:
        by = "" if now < window.closes else " by the end of last night's window"
        return f"A dream is due after {SESSIONS} sessions, and there had been {count}{by}."
    return None


def _counted(context: DreamContext, *, scheduled: bool) -> list[DreamRun]:
    """The dreams that MIN_GAP counts from. Only the owner may retry a failure at once."""
    statuses = ("done", "stopped", "failed") if scheduled else ("done", "stopped")
    return [run for run in RunLog(context.state).recent() if run.status in statuses]


def why_resting(context: DreamContext, *, scheduled: bool) -> str | None:
    starts = [run.started for run in _counted(context, scheduled=scheduled)]
    # If state.sqlite was reset, assume that a paid dream ran just before the reset.
    if context.model and (reset := context.state.value("reset")):
        starts.append(datetime.fromisoformat(reset))
    return resting(starts, context.now)


def why_not_due(context: DreamContext) -> str | None:
    last = next(iter(_counted(context, scheduled=True)), None)
    latest = next(iter(RunLog(context.state).recent()), None)
    window, now = window_of(context), context.now
    return _too_soon(last, window, now) or _too_little(
        context.memory.journal.undreamt(), latest, window, now
    )


def window_of(context: DreamContext) -> Window:
    settings = context.settings
    return Window.latest(context.now, settings.dream_from, settings.dream_until)
