"""Reading Dormouse's own export, which archive/exports.py writes."""

import base64
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from dormouse.archive.exports import MANIFEST, VERSION, VERSION_KEY
from dormouse.errors import UnreadableError
from dormouse.lang.translation import _
from dormouse.transfer.importers.json_stream import BrokenJson, walk
from dormouse.transfer.importers.sources import ImportSource, SourceFile, member_path

_OTHER_KEYS = ("id", "exported", "settings", "files")


@dataclass(frozen=True)
class Export:
    manifest: dict[str, Any]
    files: list[SourceFile]
    """Dot paths included, but none that leads out of the archive."""


def is_export(source: ImportSource) -> bool:
    return _manifest_in(source) is not None


@contextmanager
def open_export(source: ImportSource) -> Iterator[Export]:
    entry = _manifest_in(source)
    assert entry is not None
    if not source.is_one_file:
        manifest = _checked(source.name, _read(entry, None))
        root, files = entry.path.parent, [*source.entries, *source.hidden]
        inside = (file for file in files if file.path.is_relative_to(root))
        yield Export(
            manifest, [SourceFile(f.path.relative_to(root), f.size, f.open) for f in inside]
        )
        return
    # Read through once before anything is restored, so that a cut-off file restores nothing.
    with tempfile.TemporaryFile() as scratch, zipfile.ZipFile(scratch, "w") as archive:
        manifest = _checked(source.name, _read(entry, archive))
        members = ((member_path(member), member) for member in archive.infolist())
        yield Export(
            manifest,
            [SourceFile(p, m.file_size, partial(archive.open, m)) for p, m in members if p],
        )


def _damaged(name: str) -> UnreadableError:
    return UnreadableError(
        _("{name} is a Dormouse export, but is damaged. Export it again.").format(name=name)
    )


def _manifest_in(source: ImportSource) -> SourceFile | None:
    entries = source.entries
    if not source.is_one_file:
        entries = [e for e in entries if e.path.name == MANIFEST and len(e.path.parts) <= 2]
    return next(filter(_has_version, entries), None)


def _has_version(entry: SourceFile) -> bool:
    """An editor or `jq` may have reordered the keys, so each of an export's own is looked past."""
    first = re.match(r'\{\s*"(\w+)"', entry.opening(200))
    if not first or first[1] not in _OTHER_KEYS:
        return bool(first and first[1] == VERSION_KEY)
    with suppress(BrokenJson, UnreadableError):
        # The files are stepped through one by one, since together they may be over a record's size.
        for place, _value in walk(entry, lambda at: at in ((), ("files",))):
            if place[0] not in _OTHER_KEYS:
                return place[0] == VERSION_KEY
    return False


def _read(entry: SourceFile, files: zipfile.ZipFile | None) -> dict[str, Any]:
    manifest = {}
    try:
        for place, value in walk(entry, lambda at: not at or (at == ("files",) and bool(files))):
            match place, value:
                case (str(key),), _:
                    manifest[key] = value
                case _, {"path": str(path), "text": str(text)} if path and files:
                    files.writestr(path, text)
                case _, {"path": str(path), "base64": str(encoded)} if path and files:
                    files.writestr(path, base64.b64decode(encoded, validate=True))
                case _:
                    raise _damaged(entry.path.name)
    except (BrokenJson, ValueError) as error:
        raise _damaged(entry.path.name) from error
    return manifest


def _checked(name: str, manifest: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(version := manifest.get(VERSION_KEY), int) or version < 1:
        raise _damaged(name)
    if version > VERSION:
        raise UnreadableError(
            _("{name} was exported by a newer Dormouse. Upgrade this one.").format(name=name)
        )
    return manifest
