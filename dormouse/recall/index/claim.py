"""Lets a command, such as an import, tell a running bot that it is doing the indexing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


class Claim:
    """It only saves doing the work twice: indexing is safe without it."""

    def __init__(self, path: Path) -> None:
        self._path = path

    @contextmanager
    def held(self) -> Iterator[None]:
        with ExitStack() as stack:
            with suppress(Timeout, OSError):
                stack.enter_context(FileLock(self._path).acquire(0.02, poll_interval=0.005))
            yield

    def is_held(self) -> bool:
        try:
            with FileLock(self._path, timeout=0):
                return False
        except OSError as error:
            return isinstance(error, Timeout)
