"""The state database together with its notices."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from dormouse.state.database import Database
from dormouse.state.notices import Notices


class State(Database):
    def __init__(
        self, path: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        super().__init__(path, clock)
        self.notices = Notices(self)
        if self.was_damaged:
            self.notices.post(
                "state",
                f"{path.name} was damaged, so I set it aside and started a new one. Your memory "
                "is whole, but reminders and undo history are gone: set the reminders again.",
            )
