"""Telegram's limit on drafts and typing indicators, which share one budget in each chat."""

from collections import deque
from time import monotonic

# Calls in so many seconds. Telegram allows 20 in 5 and 40 in 30; the margin is for network delay.
_LIMITS = ((18, 5.0), (37, 30.0))


class RateLimit:
    def __init__(self) -> None:
        self._calls: deque[float] = deque(maxlen=max(calls for calls, _ in _LIMITS))
        self._paused_until = 0.0

    def take(self) -> bool:
        """Whether a call may be made now. If so, it is counted."""
        now = monotonic()
        recent = (
            self._calls[-calls] + span for calls, span in _LIMITS if len(self._calls) >= calls
        )
        if now < max([self._paused_until, *recent]):
            return False
        self._calls.append(now)
        return True

    def pause(self, seconds: float) -> None:
        self._paused_until = monotonic() + seconds
