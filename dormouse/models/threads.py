"""Work in daemon threads, so that a hung model, download or parser cannot block the exit."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8
_NICENESS = 10


def in_background(work: Callable[[], Result]) -> Future[Result]:
    future: Future[Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:  # noqa: BLE001 (whoever asks for the result gets it)
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def on_spare_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Work through the items on every core, at low priority. Results are in no given order."""
    waiting = iter(list(items))

    def run() -> list[Result]:
        if sys.platform == "linux":  # elsewhere this would slow the whole process
            with suppress(OSError):
                os.nice(_NICENESS)
        return [work(item) for item in waiting]

    count = min(os.cpu_count() or 1, _MOST_THREADS, len(items))
    threads = [in_background(run) for _ in range(count)]
    try:
        wait(threads)
    except KeyboardInterrupt:
        # The process would abort if it exited while a thread was inside the model.
        deque(waiting, maxlen=0)
        wait(threads)
        raise
    return [result for thread in threads for result in thread.result()]
