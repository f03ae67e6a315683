"""Whether an operation that somebody is waiting on can afford to wait for the index."""

from dormouse.assistant.home import Home

__all__ = ["can_wait"]

_FEW = 500  # passages: some seconds of embedding


def can_wait(home: Home) -> bool:
    """Not after a large import: keywords answer then, while the embedding goes on."""
    health = home.recall.health()
    return health.passages - health.embedded <= _FEW
