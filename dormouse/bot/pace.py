"""Every interval that the bot keeps, in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Intervals:
    tick: float = 5.0  # the scheduler's one job
    slow_chores: float = 60.0  # checks that read the journal or the disk
    long_poll: int = 30
    first_retry: float = 0.25
    longest_retry: float = 30.0
    burst: float = 3.0  # messages sent this close together are one turn
    rest_of_paste: float = 1.5  # the wait for more after a message that Telegram may have split
    typing: float = 4.0  # the sign lasts five
    draft: float = 0.7
    stop_button: float = 2.5  # a reply that streams for longer gets one
    farewell: float = 60.0  # for the turn in hand, after SIGTERM

    def backoff(self, failures: int) -> float:
        return min(self.first_retry * 2.0 ** min(failures - 1, 16), self.longest_retry)
