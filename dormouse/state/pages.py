"""The files that `dormouse view` writes. Their paths are recorded, so that `forget` finds them."""

import json
import os
from pathlib import Path

from dormouse.errors import RefusedError, storage_error
from dormouse.state.database import State

OPENING = b"<!doctype html><!-- Written by dormouse view. dormouse forget deletes it. -->\n"
_PATHS = "pages"


def write_page(state: State, file: Path, page: bytes) -> None:
    """Atomically, and readable by its owner alone. Hold the tree's lock."""
    scratch = _scratch(file)
    try:
        for each in (file, scratch):
            if os.path.lexists(each) and _opening(each) not in (OPENING, b""):
                raise RefusedError(f"{each} exists and is not a page of mine. Name another file.")
        scratch.unlink(missing_ok=True)
        with os.fdopen(os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as out:
            state.set_value(_PATHS, json.dumps(sorted({*_paths(state), str(file)})))
            out.write(page)
        scratch.replace(file)
    except OSError as error:
        raise storage_error(file, error) from error


def remove_pages(state: State) -> list[str]:
    """Delete those that are still pages. Returns the paths of any that could not be deleted."""
    left = []
    for path in _paths(state):
        try:
            for file in (Path(path), _scratch(Path(path))):
                if _opening(file) == OPENING:
                    file.unlink()
        except OSError:
            left.append(path)
    state.set_value(_PATHS, json.dumps(left) if left else None)
    return left


def _paths(state: State) -> list[str]:
    return list(json.loads(state.value(_PATHS) or "[]"))


def _scratch(file: Path) -> Path:
    return file.with_name(f".{file.name}.part")


def _opening(file: Path) -> bytes | None:
    if not file.is_file():
        return None
    with file.open("rb") as opened:
        return opened.read(len(OPENING))
