"""The errors that the owner sees. Each is one line: the thing, the cause and the remedy."""

import errno
from pathlib import Path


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


class WebError(DormouseError):
    """A page or a search could not be had. The text never quotes what a server sent."""


_REMEDIES = {
    errno.ENOSPC: "Free some disk space and try again.",
    errno.EROFS: "Make the folder writable, or choose another with --home.",
    errno.EACCES: "Give this user access to it, or choose another folder with --home.",
    errno.EPERM: "Give this user access to it, or choose another folder with --home.",
}


def storage_error(path: Path | str, error: OSError) -> StorageError:
    remedy = _REMEDIES.get(error.errno or 0, "Check the path and the disk, then try again.")
    return StorageError(f"Cannot use {path}: {error.strerror or error}. {remedy}")
