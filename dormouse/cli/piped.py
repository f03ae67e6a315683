"""Text that a command is given as a file or through a pipe."""

import sys
from pathlib import Path

from dormouse.errors import UnreadableError

_LARGEST = 20 * 2**20


def read_input(name: str) -> str:
    """The text of a file however it was saved, or of standard input if `name` is a dash."""
    from dormouse.memory import decode

    called = "The input" if name == "-" else name
    try:
        if name != "-":
            with Path(name).open("rb") as file:
                data = file.read(_LARGEST + 1)
        elif sys.stdin.isatty():
            raise UnreadableError("There is nothing to read. Name a file, or pipe the text in.")
        elif hasattr(sys.stdin, "buffer"):
            data = sys.stdin.buffer.read(_LARGEST + 1)
        else:
            data = sys.stdin.read().encode()
    except OSError as error:
        raise UnreadableError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    if len(data) > _LARGEST:
        raise UnreadableError(f"{called} is over {_LARGEST >> 20} MB. Split it.")
    return decode(data, called)
