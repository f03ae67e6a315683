"""state.sqlite: what is not memory but must outlive a restart."""

from dormouse.state.database import Notice, Notices, State
