"""The `dormouse` process."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def launch() -> None:
    # The edit gate runs before each of an agent's edits, and cannot wait for the command line.
    match sys.argv[1:]:
        case ["code", "gate"] | ["--home", _, "code", "gate"] as arguments:
            from dormouse.code import gate

            return gate.main(arguments[1] if len(arguments) > 2 else None)

    import threading

    from dormouse.cli import main

    status = 1
    # Imports make many objects and no garbage. Collecting would take a tenth of a quick command.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)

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
