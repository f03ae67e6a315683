"""The thread that keeps the index up to date, and the lock by which a command takes over."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dormouse.errors import StorageError
from dormouse.lang.translation import _
from dormouse.recall.index.database import BusyIndexError
from dormouse.recall.loader import Models

_IDLE = 30.0  # seconds between checks for changed files while idle
_SETTLE = 0.2  # seconds for which indexing pauses, to leave the CPU to a reply
_LONGEST_REST = 2.0
_LONGEST_RUN = 120.0  # seconds of embedding before the files are checked again
_LONGEST_BACKOFF = 300.0

CatchUp = Callable[[Callable[[], bool]], bool]
"""Indexes until its argument returns True, and says whether it got to the end."""


class IndexingLock:
    """Held by a command, such as an import. It only saves doing the work twice."""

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


class BackgroundIndexing:
    def __init__(self, catch_up: CatchUp, models: Models, stopping: threading.Event) -> None:
        self._catch_up = catch_up
        self._models = models
        self._stopping = stopping
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)
        self._starting = threading.Lock()

    def start(self) -> None:
        with self._starting:
            if self._thread.ident is None and not self._stopping.is_set():
                self._models.embedder(0)
                self._thread.start()

    def wake(self) -> None:
        self._wake.set()

    def stop(self) -> None:
        self._stopping.set()
        self._wake.set()
        if self._thread.is_alive():
            self._thread.join(3)

    def _run(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            self._wake.clear()
            started, finished = time.monotonic(), True
            try:
                finished = self._run_once(until=started + _LONGEST_RUN)
                failures = 0
            except BusyIndexError:
                pass
            except StorageError as error:
                self._models.notify(
                    "index",
                    _("{error} Until then, new messages and notes are not recalled.").format(
                        error=error
                    ),
                )
            except Exception as error:  # noqa: BLE001 (a model may raise anything)
                failures += 1
                self._models.notify(
                    "index",
                    _(
                        "Indexing failed ({error}). I keep trying, and until it works "
                        "new messages are found by keyword only. If it lasts, restart me."
                    ).format(error=type(error).__name__),
                )
                self._stopping.wait(min(_LONGEST_BACKOFF, 2 ** min(failures, 12) / 4))
                continue
            # Pause in proportion to the time that the check took, which grows with the tree.
            rest = min(_LONGEST_REST, _SETTLE + 20 * (time.monotonic() - started))
            if finished:
                self._stopping.wait(rest)
                self._wake.wait(_IDLE)
            self._stopping.wait(_SETTLE)

    def _run_once(self, until: float) -> bool:
        finished = self._catch_up(lambda: self._wake.is_set() or time.monotonic() > until)
        self._models.notify("index", None)
        self._models.clear_once_seen("index damaged")
        return finished
