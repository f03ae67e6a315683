"""Listing the markdown files of a folder, with a reason for each one that is skipped."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dormouse.lang.translation import _

JOURNAL = "episodic"
DEEPEST = 32
UNUSABLE_NAME = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\\]")

Found = tuple[str, os.DirEntry[str]]
_DAY = re.compile(rf"{JOURNAL}/\d{{4}}-\d\d-\d\d\.md")
_EVICTED = re.compile(r"\.(.+\.md)\.icloud")


def is_day(path: str) -> bool:
    return bool(_DAY.fullmatch(path))


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


class Walker:
    def __init__(self, problems: dict[str, str]) -> None:
        """Each skipped path goes into `problems`, with a line for the owner."""
        self._problems = problems
        self._day_names: frozenset[str] = frozenset()

    def days(self, root: Path) -> list[Found]:
        folder = root / JOURNAL
        listed = () if folder.is_symlink() else self._listed(folder, f"{JOURNAL}/")
        return sorted((path, entry) for path, entry in listed if is_day(path) and entry.is_file())

    def notes(self, folder: Path, prefix: str = "") -> Iterator[Found]:
        if prefix == f"{JOURNAL}/" and self._holds_only_days(folder):
            return
        for path, entry in self._listed(folder, prefix):
            if is_day(path):
                continue
            if UNUSABLE_NAME.search(path):
                self._problems[ascii(path)] = _(
                    "{path} has a name that I cannot use. Rename it."
                ).format(path=ascii(path))
            elif not entry.is_dir():
                if entry.is_file() and is_markdown(path):
                    yield path, entry
            elif path.count("/") < DEEPEST:
                yield from self.notes(Path(entry.path), f"{path}/")
            else:
                self._problems[path] = _("{path} is over {n} folders deep. Move it up.").format(
                    path=path, n=DEEPEST
                )

    def _listed(self, folder: Path, prefix: str) -> list[Found]:
        """No symlink is followed: one could lead into .private, or in a circle."""
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self._problems[prefix] = _("{folder} cannot be read: {error}.").format(
                    folder=folder, error=error.strerror
                )
            return []
        self._problems.pop(prefix, None)
        found = []
        for entry in entries:
            path = prefix + entry.name
            if entry.name.startswith("."):
                if evicted := _EVICTED.fullmatch(entry.name):
                    path = prefix + evicted[1]
                    self._problems[path] = _(
                        "{path} is only in iCloud. Keep the folder downloaded."
                    ).format(path=path)
            elif entry.is_symlink():
                self._problems[path] = _(
                    "{path} is a symlink, which I do not follow. Put the real thing in its "
                    "place; to sync everything, make memory/ itself the symlink."
                ).format(path=path)
            else:
                found.append((path, entry))
        return found

    def _holds_only_days(self, journal: Path) -> bool:
        """A fast check that saves examining years of journal files on every turn."""
        try:
            names = set(os.listdir(journal))  # noqa: PTH208 (no Path is made for each)
        except OSError:
            return False
        self._day_names |= {name for name in names - self._day_names if is_day(f"{JOURNAL}/{name}")}
        return names <= self._day_names
