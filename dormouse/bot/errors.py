"""Reporting what went wrong without giving away a secret or the owner's words."""

import logging
import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.errors import DormouseError
from dormouse.settings import Settings

STORAGE_ERRORS = (DormouseError, sqlite3.Error, OSError)


def without_secrets(text: str, settings: Settings) -> str:
    """The length stays the same, so that formatting stays in its place."""
    for secret in settings.secrets:
        # A server that wants no key is often given a word such as "none" for one.
        if len(secret) >= 12:
            text = text.replace(secret, "•" * len(secret))
    return text


def reason(error: BaseException) -> str:
    """For the owner. Only our own errors are known to hold nothing that they should not."""
    if isinstance(error, DormouseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}. Run `dormouse status` on the machine."
    return f"An unexpected {type(error).__name__} occurred. The log has the details."


class _Discreet(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        text = self.formatMessage(self._completed(record))
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote what the owner wrote; its place and type do not.
            frames = "".join(traceback.format_tb(error.__traceback__))
            text += f"\n{frames}{type(error).__name__}"
        return without_secrets(text, self._settings)

    def _completed(self, record: logging.LogRecord) -> logging.LogRecord:
        record.message = record.getMessage()
        record.asctime = self.formatTime(record, self.datefmt)
        return record


@contextmanager
def discreet_logging(settings: Settings) -> Iterator[None]:
    """Sends the log to standard error: our own notes, and the libraries' warnings."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Discreet(settings))
    root = logging.getLogger()
    earlier, root.handlers = root.handlers, [handler]
    logging.getLogger("dormouse").setLevel(logging.INFO)
    # httpx logs each address, which holds the token, and the Bot API library logs whole updates
    # that it cannot read.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    try:
        yield
    finally:
        root.handlers = earlier
