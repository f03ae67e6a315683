"""The state database together with its notices, and telling the owner when it was lost."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dormouse.errors import StorageError
from dormouse.state.database import Database
from dormouse.state.notices import Notices

STATE_LOST = "state"
"""The key of the notice that the database had to be started anew."""

_NOTICE_STAYS = timedelta(days=7)


class State(Database):
    def __init__(
        self, path: Path, clock: Callable[[], datetime] = lambda: datetime.now(UTC)
    ) -> None:
        # Outside data/, so that it outlives the deletion of that whole folder.
        marker = path.parent.with_name(".has-state")
        existed = marker.exists() or path.with_name("index.sqlite").exists()
        was_deleted = existed and not (path.exists() and path.stat().st_size)
        super().__init__(path, clock)
        self.notices = Notices(self)
        with suppress(StorageError, OSError):
            reset = self.value("reset")
            if self.was_damaged:
                self._report_loss("was damaged, so I set it aside and started a new one")
            elif was_deleted:
                self._report_loss("was gone, so I started a new one")
            elif reset and clock() - datetime.fromisoformat(reset) > _NOTICE_STAYS:
                self.notices.clear(STATE_LOST)
            if not marker.exists():
                marker.touch()

    def _report_loss(self, what: str) -> None:
        self.notices.post(
            STATE_LOST,
            f"{self.path.name} {what}. Your memory is whole, but reminders and undo history are "
            "lost: import a backup, or set the reminders again.",
        )
        self.set_value("reset", self._clock().isoformat())
