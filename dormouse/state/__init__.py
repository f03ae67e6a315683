"""state.sqlite: what is not memory but must outlive a restart."""

from dormouse.state.database import State
from dormouse.state.notices import Notice, Notices

__all__ = ["Notice", "Notices", "State"]
