"""The `dormouse` process."""

import atexit
import os
import sys
import threading
from contextlib import suppress

from dormouse.cli import main


def launch() -> None:
    status = 1

    @atexit.register
    def skip_shutdown_under_a_running_thread() -> None:
        """Python's shutdown aborts the process if a daemon thread is still inside a model."""
        if threading.active_count() > 1:
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(status)

    try:
        main()
    except SystemExit as stop:
        status = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise


if __name__ == "__main__":
    launch()
