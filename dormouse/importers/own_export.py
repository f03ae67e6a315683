"""Dormouse's own export: a manifest and a set of files, as a zip or as one JSON document."""

import base64
import json
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple

from dormouse.errors import UnreadableError
from dormouse.importers.json_stream import BrokenJson
from dormouse.importers.reading import ReadRequest
from dormouse.importers.sources import MANIFEST, ImportSource, SourceFile, member_path

VERSION = 2
_KEY = "dormouse_export"

_LARGEST_DEFLATED = 32 * 2**20  # larger files are media, which do not compress


class ExportedFile(NamedTuple):
    path: str
    size: int
    chunks: Iterable[bytes]


@dataclass(frozen=True)
class Export:
    manifest: dict[str, Any]
    files: list[SourceFile]
    """Dot paths included, but none that leads out of the archive."""


def write_zip(stream: IO[bytes], manifest: dict[str, Any], files: Iterable[ExportedFile]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, json.dumps({_KEY: VERSION, **manifest}, indent=2))
        for path, size, chunks in files:
            large = size > _LARGEST_DEFLATED and not path.endswith((".md", ".jsonl"))
            with archive.open(zipfile.ZipInfo(path) if large else path, "w") as member:
                member.writelines(chunks)


def write_json(stream: IO[bytes], manifest: dict[str, Any], files: Iterable[ExportedFile]) -> None:
    stream.write(json.dumps({_KEY: VERSION, **manifest})[:-1].encode() + b', "files": [')
    for number, (path, _, chunks) in enumerate(files):
        data = b"".join(chunks)
        try:
            file = {"path": path, "text": data.decode()}
        except UnicodeDecodeError:
            file = {"path": path, "base64": base64.b64encode(data).decode()}
        stream.write(
            (",\n" if number else "\n").encode() + json.dumps(file, ensure_ascii=False).encode()
        )
    stream.write(b"\n]}\n")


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
    return UnreadableError(f"{name} is a Dormouse export, but is damaged. Export it again.")


def _manifest_in(source: ImportSource) -> SourceFile | None:
    for entry in source.entries:
        if source.is_one_file or (entry.path.name == MANIFEST and len(entry.path.parts) <= 2):
            with entry.text() as text:
                if re.match(rf'\s*\{{\s*"{_KEY}"', text.read(200)):
                    return entry
    return None


def _read(entry: SourceFile, files: zipfile.ZipFile | None) -> dict[str, Any]:
    manifest = {}
    try:
        with ReadRequest(entry).json() as stream:
            for key in stream.keys():  # noqa: SIM118
                if key != "files" or files is None:
                    manifest[key] = stream.value()
                    continue
                for _ in stream.items():
                    match stream.value():
                        case {"path": str(path), "text": str(text)} if path:
                            files.writestr(path, text)
                        case {"path": str(path), "base64": str(encoded)} if path:
                            files.writestr(path, base64.b64decode(encoded, validate=True))
                        case _:
                            raise _damaged(entry.path.name)
    except (BrokenJson, ValueError) as error:
        raise _damaged(entry.path.name) from error
    return manifest


def _checked(name: str, manifest: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(version := manifest.get(_KEY), int) or version < 1:
        raise _damaged(name)
    if version > VERSION:
        raise UnreadableError(f"{name} was exported by a newer Dormouse. Upgrade this one.")
    return manifest
