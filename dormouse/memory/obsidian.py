"""The markdown files of an Obsidian vault that are not notes: templates and drawings."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/daily-notes.json": "template",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}
"""The files in which a vault names its templates, and the key in each."""

_USUAL_FOLDER = re.compile(r"[\W\d_]*templates?", re.IGNORECASE)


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
