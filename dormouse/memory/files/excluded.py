"""Markdown files that are not notes: sync conflicts, and Obsidian's templates and drawings."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

from dormouse.memory import layout
from dormouse.memory.files.walk import is_day

# Syncthing, and Dropbox or Nextcloud, say so in the name.
_LABELLED = re.compile(
    r"\.sync-conflict-[^/]*(?=\.\w+$)| ?\([^()/]*(?:conflicted copy|\bconflict\b)[^/]*\)", re.I
)
# iCloud's "a 2", Google Drive's "a (1)", OneDrive's "a-LAPTOP" and a file manager's "a copy".
_NUMBERED = re.compile(
    r"(?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? [Cc]opy(?: \d+)?|-[A-Z][^/.]*)(?=\.\w+$)"
)
_TITLE = re.compile(r"^(?:name:|title:|#) +(.*?)\s*$", re.MULTILINE)
_STORED_ID = re.compile(r" \^[fm][0-9a-f]{12}\b")
_NOT_CONTENT = re.compile(r"\s*$|#|---|\w+:")

TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/daily-notes.json": "template",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
"""The files in which a vault names its templates, and the key in each."""

_USUAL_FOLDER = re.compile(r"[\W\d_]*templates?", re.IGNORECASE)


def labelled_original(path: str) -> str | None:
    """The file that `path` is a copy of, if its name says that it is a conflict."""
    original = _LABELLED.sub("", path, 1)
    return original if original != path else None


def possible_originals(path: str) -> list[str]:
    """The files that `path` might be a copy of, by its name. `is_copy` decides."""
    starts = range(path.rfind("/") + 2, len(path)) if _NUMBERED.search(path) else ()
    found = (_NUMBERED.match(path, start) for start in starts)
    return [path[: suffix.start()] + path[suffix.end() :] for suffix in found if suffix]


def is_copy(original_path: str, original: str, copy: str) -> bool:
    """The text decides, since "chapter 2" beside "chapter" is a note of its own."""
    if set(_STORED_ID.findall(original)) & set(_STORED_ID.findall(copy)):
        return True
    if is_day(original_path):
        return bool(_STORED_ID.search(copy))
    if original_path == layout.INDEX or layout.type_of(original_path) in (layout.PERSON, "profile"):
        titles = [_TITLE.findall(text)[:1] for text in (original, copy)]
        return not all(titles) or titles[0] == titles[1]
    ours, theirs = (
        {line.strip() for line in text.splitlines() if not _NOT_CONTENT.match(line)}
        for text in (original, copy)
    )
    return 2 * len(ours & theirs) >= max(min(len(ours), len(theirs)), 1)


def template_paths(read: Callable[[str], bytes]) -> set[PurePosixPath]:
    """The folders and files that a vault's settings name. `read` gives a file of the vault."""
    paths = set()
    for file, key in TEMPLATE_SETTINGS.items():
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            if path := json.loads(read(file))[key].strip("/ "):
                paths |= {PurePosixPath(path), PurePosixPath(f"{path}.md")}
    return paths


def is_template(path: PurePosixPath, configured: set[PurePosixPath]) -> bool:
    named = not configured.isdisjoint([path, *path.parents])
    return named or any(map(_USUAL_FOLDER.fullmatch, path.parts[:-1]))


def is_drawing(path: PurePosixPath) -> bool:
    return path.name.lower().endswith(".excalidraw.md")
