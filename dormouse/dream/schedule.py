"""When a dream may start, and when one is due. Nothing here reads or writes anything."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta

from dormouse.dream.runs import Run
from dormouse.memory import Message, sessions

REST = timedelta(hours=23)
INTERVAL = timedelta(hours=24)
SESSIONS = 5


@dataclass(frozen=True)
class Window:
    """The latest night that has begun."""

    opens: datetime
    closes: datetime

    @classmethod
    def latest(cls, now: datetime, start: time, end: time) -> "Window":
        opens = datetime.combine(now.date(), start, now.tzinfo)
        opens -= timedelta(days=opens > now)
        closes = datetime.combine(opens.date(), end, now.tzinfo)
        return cls(opens, closes + timedelta(days=closes <= opens))


def resting(starts: Sequence[datetime], now: datetime) -> str | None:
    """Why no dream may start yet, given when the last ones did."""
    # In UTC: the rest is real hours, whatever the clocks did meanwhile.
    gaps = [now.astimezone(UTC) - start for start in starts]
    # A start far in the future is a clock that was wrong, and must not stop dreams until then.
    if not (recent := [gap for gap in gaps if abs(gap) < REST]):
        return None
    until = (now.astimezone(UTC) - min(recent) + REST).astimezone(now.tzinfo)
    return f"The last dream was under 23 hours ago, so I am resting until {until:%a %H:%M}."


def too_soon(last: Run | None, window: Window, now: datetime) -> str | None:
    """Why the day between scheduled dreams has not passed."""
    if last is None or last.started > now + INTERVAL:
        return None
    # By the wall clock, so that the night on which the clocks go forward is not skipped.
    since = last.counts_from.astimezone(now.tzinfo)
    # Outside the window a dream is due only if it was due while the window was open.
    if (now if now < window.closes else window.closes - timedelta.resolution) - since < INTERVAL:
        return f"The next dream is due in a night's window, 24 hours after {since:%a %H:%M}."
    return None


def too_little(
    waiting: Sequence[Message], last: Run | None, window: Window, now: datetime
) -> str | None:
    """Why what has been said is not yet worth a scheduled dream."""
    if waiting and last and last.status != "done":
        return None  # What the last dream left does not wait for five more sessions.
    if now >= window.closes:
        waiting = [message for message in waiting if message.time < window.closes]
    if (count := len(sessions(waiting))) < SESSIONS:
        by = "" if now < window.closes else " by the end of last night's window"
        return f"A dream is due after {SESSIONS} sessions, and there had been {count}{by}."
    return None
