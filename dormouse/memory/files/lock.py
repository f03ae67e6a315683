"""The lock that every writer of memory/ takes, across threads and processes."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dormouse.errors import StorageError, storage_error
from dormouse.lang.translation import _

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)

TIMEOUT = 20.0
_QUIET_WAIT = 2.0


class LockTimeoutError(StorageError):
    """Another thread or process held the lock for too long."""


class WriteLock:
    """Reentrant. A file beside the lock names the process that holds it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._holder = path.with_suffix(".holder")
        self._threads = threading.RLock()

    @cached_property
    def _file(self) -> "BaseFileLock":
        from filelock import FileLock  # slow to import, and a reader takes no lock

        return FileLock(self._path)

    @contextmanager
    def held(self, timeout: float | None = None) -> Iterator[bool]:
        """Yields whether this is the outermost hold."""
        timeout = TIMEOUT if timeout is None else timeout
        with ExitStack() as stack:
            if not self._threads.acquire(timeout=timeout):
                raise LockTimeoutError(f"{self._busy()} " + _("Try again in a moment."))
            stack.callback(self._threads.release)
            if outermost := not self._file.is_locked:
                self._acquire(timeout)
                stack.callback(self._file.release)
                self._sign(_this_process())
                stack.callback(self._sign, "")
            yield outermost

    def _acquire(self, timeout: float) -> None:
        try:
            try:
                self._file.acquire(min(timeout, _QUIET_WAIT), poll_interval=0.005)
            except TimeoutError:
                if timeout <= _QUIET_WAIT:
                    raise
                log.warning("%s Waiting for it.", self._busy())
                self._file.acquire(timeout - _QUIET_WAIT, poll_interval=0.005)
        except TimeoutError:
            raise LockTimeoutError(f"{self._busy()} " + _("Let it finish, or stop it.")) from None
        except OSError as error:
            raise storage_error(self._path, error) from error

    def _sign(self, holder: str) -> None:
        with suppress(OSError):  # on a full disk the lock still works
            self._holder.write_text(holder, "utf-8")

    def _busy(self) -> str:
        holder = ""
        with suppress(OSError):
            holder = self._holder.read_text("utf-8", "replace")
        holder = holder or _("Another program")
        return _("{holder} holds the lock on memory ({path}).").format(
            holder=holder, path=self._path
        )


def _this_process() -> str:
    """With the command's name, but not its arguments, which may be private."""
    arguments = sys.argv[3:] if sys.argv[1:2] == ["--home"] else sys.argv[1:]
    command = filter(str.isalpha, arguments[:1])
    return f"`{' '.join(['dormouse', *command])}` (process {os.getpid()})"
