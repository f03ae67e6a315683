"""A file, a folder or a zip as a list of entries to read. Nothing is unpacked to disk."""

import io
import os
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, TextIO

from dormouse.archive.exports import MANIFEST, ZIP_FAULTS
from dormouse.errors import UnreadableError
from dormouse.lang.encoding import Encoding, decode, encoding_of, storable
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import N_, _
from dormouse.memory.files import excluded
from dormouse.transfer.importers.records import Skipped

MOST_ENTRIES = 200_000
MOST_DEPTH = 32
MOST_UNPACKED_BYTES = 16 * 1024**3
# Text packs about tenfold. Far beyond that, a large member is padding.
_MOST_PACKING = 500
_CHUNK_BYTES = 64 * 1024
_SAMPLE_BYTES = 4 * _CHUNK_BYTES
_SMALL_BYTES = 32 * 1024**2
_OUR_DOT_FOLDERS = (".dormouse", ".private")
_NOT_THE_OWNERS = ("__MACOSX", "node_modules")


@dataclass(frozen=True)
class SourceFile:
    path: PurePosixPath
    """Relative and without "..", so that it cannot lead out of a folder."""
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read(self.size + 1)

    @cached_property
    def encoding(self) -> Encoding | None:
        """None if it is not text. Plain ASCII says nothing, so the rest is sampled."""
        with self.open() as stream:
            sample = stream.read(_CHUNK_BYTES)
            if b"\0" not in sample:  # in UTF-16, a line does not end at one byte
                sample += stream.readline(_CHUNK_BYTES)
                while len(sample) < _SAMPLE_BYTES and (chunk := stream.read(_CHUNK_BYTES)):
                    chunk += stream.readline(_CHUNK_BYTES)
                    sample += b"" if chunk.isascii() else chunk
        try:
            return encoding_of(sample)
        except UnreadableError:
            return None

    def text(self) -> TextIO:
        """Decoded as it is read. If it is not text, the reader of its format says what is wrong."""
        encoding, stream = self.encoding or Encoding(), self.open()
        stream.read(len(encoding.bom))
        return io.TextIOWrapper(stream, encoding.name, "replace")

    def opening(self, chars: int) -> str:
        with self.text() as text:
            return text.read(chars).lstrip()


@dataclass(frozen=True)
class ImportSource:
    name: str
    entries: list[SourceFile]
    skipped: list[Skipped]
    is_one_file: bool = False
    hidden: list[SourceFile] = field(default_factory=list)
    """Dormouse's own dot folders, which only the restoring of an export reads."""
    templates: set[PurePosixPath] = field(default_factory=set)
    """Where the Obsidian vaults in it keep their templates."""


@contextmanager
def open_source(path: Path) -> Iterator[ImportSource]:
    if path.is_dir():
        yield _folder(path)
        return
    if not path.is_file():
        raise UnreadableError(
            _("There is no file or folder at {path}. Check the path.").format(path=path)
        )
    with path.open("rb") as file:
        is_zip = file.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    if not is_zip or path.suffix.lower() == ".docx":
        entry = SourceFile(PurePosixPath(path.name), path.stat().st_size, partial(_binary, path))
        yield ImportSource(path.name, [entry], [], is_one_file=True)
        return
    try:
        with zipfile.ZipFile(path) as archive:
            yield _archive(path.name, archive)
    except (*ZIP_FAULTS, NotImplementedError) as error:
        problem = _(
            "{name} is a damaged or unusual zip. Download it again, or unpack it and import "
            "the folder."
        )
        raise UnreadableError(problem.format(name=path.name)) from error


def _binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _folder(root: Path) -> ImportSource:
    entries: list[SourceFile] = []
    skipped: list[Skipped] = []

    def unreadable(error: OSError) -> None:
        skipped.append(Skipped(N_("cannot be read"), f"{error.filename} ({error.strerror})"))

    for folder, folders, files in os.walk(root, onerror=unreadable):
        inside = PurePosixPath(Path(folder).relative_to(root).as_posix())
        is_export = inside.name == "memory" and Path(folder, "..", MANIFEST).is_file()
        ours = (".obsidian", *_OUR_DOT_FOLDERS) if is_export else (".obsidian",)
        folders[:] = sorted(name for name in folders if name in ours or not _hidden(name))
        for name in sorted(name for name in [*files, *folders] if not _hidden(name)):
            file = Path(folder, name)
            try:
                found = file.lstat()
            except OSError as error:
                unreadable(error)
                continue
            if stat.S_ISREG(found.st_mode) and not os.access(file, os.R_OK):
                skipped.append(Skipped(N_("cannot be read"), f"{inside / name} (no permission)"))
            elif stat.S_ISREG(found.st_mode):
                entries.append(
                    SourceFile(_composed(inside / name), found.st_size, partial(_binary, file))
                )
            elif not stat.S_ISDIR(found.st_mode):
                skipped.append(
                    Skipped(N_("a link or a device, which is not followed"), str(inside / name))
                )
        _check_limits(root.name, len(entries), len(inside.parts))
    return _sorted_out(root.name, entries, skipped)


def _archive(name: str, archive: zipfile.ZipFile) -> ImportSource:
    members = [member for member in archive.infolist() if not member.is_dir()]
    _check_limits(name, len(members), max((m.filename.count("/") for m in members), default=0))
    unpacked = sum(member.file_size for member in members)
    packed = sum(member.compress_size for member in members)
    if unpacked > min(MOST_UNPACKED_BYTES, max(_SMALL_BYTES, _MOST_PACKING * packed)):
        raise UnreadableError(
            _(
                "{name} would unpack to {n} MB, past the limit of 16 GB or {times} times its size. "
                "Unpack what you need and import that."
            ).format(name=name, n=spoken_number(unpacked // 1024**2), times=_MOST_PACKING)
        )
    if any(member.flag_bits & 1 for member in members):
        raise UnreadableError(
            _("{name} has a password. Unpack it and import the folder.").format(name=name)
        )
    entries, skipped = [], []
    for member in members:
        path = member_path(member)
        if path is None:
            skipped.append(
                Skipped(N_("a link, or a path that leads out of the zip"), member.filename)
            )
        else:
            entries.append(SourceFile(path, member.file_size, partial(archive.open, member)))
    return _sorted_out(name, entries, skipped)


def _templates(entries: list[SourceFile]) -> set[PurePosixPath]:
    files = {entry.path: entry for entry in entries if ".obsidian" in entry.path.parts}
    vaults = {PurePosixPath(*path.parts[: path.parts.index(".obsidian")]) for path in files}
    return {
        vault / path
        for vault in vaults
        for path in excluded.template_paths(lambda file: files[vault / file].read())  # noqa: B023
    }


def _sorted_out(name: str, entries: list[SourceFile], skipped: list[Skipped]) -> ImportSource:
    shown = [entry for entry in entries if not any(map(_hidden, entry.path.parts))]
    ours = [entry for entry in entries if {*entry.path.parts} & {*_OUR_DOT_FOLDERS}]
    return ImportSource(name, shown, skipped, hidden=ours, templates=_templates(entries))


def member_path(member: zipfile.ZipInfo) -> PurePosixPath | None:
    """Where a member belongs, or None if that is not plainly inside the archive."""
    path = PurePosixPath(member.filename.replace("\\", "/"))
    escapes = (
        path.is_absolute() or ".." in path.parts or not path.parts or path.parts[0][1:2] == ":"
    )
    return None if escapes or stat.S_ISLNK(member.external_attr >> 16) else _composed(path)


def _composed(path: PurePosixPath) -> PurePosixPath:
    name = storable(str(path))
    with suppress(UnreadableError):
        name = decode(os.fsencode(path))
    return PurePosixPath(unicodedata.normalize("NFC", name))


def _hidden(name: str) -> bool:
    return name.startswith(".") or name in _NOT_THE_OWNERS


def _check_limits(name: str, entries: int, depth: int) -> None:
    if entries > MOST_ENTRIES:
        problem = _("{name} holds over {n} files. Import it in parts.")
        raise UnreadableError(problem.format(name=name, n=spoken_number(MOST_ENTRIES)))
    if depth > MOST_DEPTH:
        problem = _("{name} has folders nested over {n} deep. Import the inner folder.")
        raise UnreadableError(problem.format(name=name, n=MOST_DEPTH))
