"""Reporting what went wrong without giving away a secret or the owner's words."""

import logging
import sqlite3
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from dormouse.errors import DormouseError
from dormouse.lang.translation import _
from dormouse.settings import Settings

STORAGE_ERRORS = (DormouseError, sqlite3.Error, OSError)


def without_secrets(text: str, settings: Settings) -> str:
    """Masks tokens and keys. The length is kept, so that formatting offsets stay valid."""
    for secret in settings.secrets:
        # A server that wants no key is often given a word such as "none" for one.
        if len(secret) >= 12:
            text = text.replace(secret, "•" * len(secret))
    return text


def reason(error: BaseException) -> str:
    """The error as shown to the owner. A library's message is left out: it may hold a secret."""
    if isinstance(error, DormouseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return _("{error}. Run `dormouse status` on the machine.").format(error=error.strerror)
    kind = type(error).__name__
    return _("An unexpected {error} occurred. The log has the details.").format(error=kind)


class _RedactingFormatter(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        record.message = record.getMessage()
        record.asctime = self.formatTime(record, self.datefmt)
        text = self.formatMessage(record)
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's message may quote what the owner wrote; its traceback and type do not.
            frames = "".join(traceback.format_tb(error.__traceback__))
            text += f"\n{frames}{type(error).__name__}"
        return without_secrets(text, self._settings)


@contextmanager
def redacted_logging(settings: Settings) -> Iterator[None]:
    """Sends the log to standard error: our own messages, and the libraries' warnings."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_RedactingFormatter(settings))
    root = logging.getLogger()
    earlier, root.handlers = root.handlers, [handler]
    logging.getLogger("dormouse").setLevel(logging.INFO)
    # httpx logs each address, which holds the token, and the Bot API library logs whole updates
    # that it cannot read.
    logging.getLogger("httpx").setLevel(logging.WARNING)
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        root.handlers = earlier
