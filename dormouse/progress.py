"""How far an import has got, and how long it has left."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from dormouse.errors import DormouseError
from dormouse.lang.translation import _, ngettext

Tell = Callable[[int, int], None]
"""Takes how much is done, and the total."""
Progress = Callable[[str], AbstractContextManager[Tell]]
"""Opens a named stage."""

_LEAST_SAMPLE = 1.0  # seconds of progress from which to estimate the rest


class StoppedError(DormouseError):
    def __init__(self) -> None:
        super().__init__(_("The import is stopped. What it had added stays."))


class StageProgress:
    """One stage's progress. The time left is estimated from the rate since the first report."""

    def __init__(self, label: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._label = label
        self._clock = clock
        self._first: tuple[float, int] | None = None
        self._seconds_left: float | None = None
        self.percent = 0

    def tell(self, done: int, total: int) -> None:
        now = self._clock()
        started, done_before = self._first = self._first or (now, done)
        self.percent = 100 * done // max(total, done, 1)
        if done > done_before and now - started >= _LEAST_SAMPLE:
            self._seconds_left = (total - done) * (now - started) / (done - done_before)

    def line(self) -> str:
        done = f"{self._label}: {self.percent}%"
        return done if self._seconds_left is None else f"{done}, {_left(self._seconds_left)}"


class RunningImports:
    """The imports in this process, so that another thread can show or stop them."""

    def __init__(self) -> None:
        self._stages: dict[threading.Event, StageProgress] = {}

    def lines(self) -> list[str]:
        return [stage.line() for stage in [*self._stages.values()]]

    def stop(self) -> None:
        """Each raises `StoppedError` when it next reports progress."""
        for stopped in [*self._stages]:
            stopped.set()

    @contextmanager
    def watched(self) -> Iterator[Progress]:
        stopped = threading.Event()

        @contextmanager
        def stage(label: str) -> Iterator[Tell]:
            progress = self._stages[stopped] = StageProgress(label)

            def tell(done: int, total: int) -> None:
                if stopped.is_set():
                    raise StoppedError
                progress.tell(done, total)

            yield tell

        try:
            yield stage
        finally:
            self._stages.pop(stopped, None)


@contextmanager
def no_progress(stage: str) -> Iterator[Tell]:
    yield lambda done, total: None


def _left(seconds: float) -> str:
    minutes = round(seconds / 60)
    if minutes < 1:
        return _("under a minute left")
    if minutes < 90:
        n = minutes if minutes < 20 else 5 * round(minutes / 5)
        return ngettext("about {n} minute left", "about {n} minutes left", n).format(n=n)
    n = round(minutes / 60)
    return ngettext("about {n} hour left", "about {n} hours left", n).format(n=n)
