"""state.sqlite: what is not memory but must outlive a restart."""

from dormouse.state.notices import Notice, Notices
from dormouse.state.store import State

__all__ = ["Notice", "Notices", "State"]
