"""The errors that the owner sees. Each is one line: the thing, the cause and the remedy."""

import errno
from pathlib import Path

from dormouse.lang.translation import _


class DormouseError(Exception):
    """The root of every error that is meant for the owner's eyes."""


class SettingsError(DormouseError):
    """A setting, or config.toml itself, cannot be used."""


class StorageError(DormouseError):
    """The disk or a database refused."""


class UnreadableError(DormouseError):
    """A file is not text, or is past a limit."""


class RefusedError(DormouseError):
    """A request would break one of memory's rules, so nothing was changed."""


class NotFoundError(DormouseError):
    """No such fact, change, note or message."""


class ModelError(DormouseError):
    """A model cannot be had, or gave no usable answer."""


class WebError(DormouseError):
    """A page or a search could not be had. The text never quotes what a server sent."""


def storage_error(path: Path | str, error: OSError) -> StorageError:
    match error.errno:
        case errno.ENOSPC:
            remedy = _("Free some disk space and try again.")
        case errno.EROFS:
            remedy = _("Make the folder writable, or choose another with --home.")
        case errno.EACCES | errno.EPERM:
            remedy = _("Give this user access to it, or choose another folder with --home.")
        case _:
            remedy = _("Check the path and the disk, then try again.")
    problem = _("Cannot use {path}: {error}. {remedy}")
    return StorageError(problem.format(path=path, error=error.strerror or error, remedy=remedy))
