"""All file access to memory/: listing, path checks, the lock and atomic writes."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO

from dormouse.errors import RefusedError, StorageError, UnreadableError, storage_error
from dormouse.lang.encoding import decode, digest
from dormouse.lang.translation import _
from dormouse.memory.files import excluded
from dormouse.memory.files.lock import WriteLock
from dormouse.memory.files.walk import Found, Walker, is_day
from dormouse.memory.layout import is_tally
from dormouse.state import State
from dormouse.state.stores import FILES, OnForget

FORMAT = 3
METADATA = ".dormouse"
FORMAT_FILE = f"{METADATA}/format"
LINKED = "linked"
LARGEST_NOTE = 20 * 2**20
DAMAGED = ".damaged-"
"""Between the name of a file that was set aside and a digest of its content."""
LEFTOVER = re.compile(r"\.md(?:~|\.bak|\.orig|\.damaged-\w+)$")
"""The name of a copy that an editor, git or `set_aside` has left beside a note."""
TRASH = [
    store.path.removeprefix("memory/")
    for store in FILES
    if store.forget is OnForget.NOTES and store.path != "memory"
]

_IN_USE = "memory.used"

Stamp = tuple[int, int, int]
"""Modification time, size and change time: when these are the same, so is the file."""


@dataclass(frozen=True)
class Write:
    """One file's part in a commit. None means no file."""

    path: str
    before: bytes | None
    after: bytes | None


def format_in(format_file: bytes) -> int:
    """A folder that states no format was made by hand, and is read as the current one."""
    return max(map(int, re.findall(rb"(?m)^\D{0,3}(\d{1,9})\s*$", format_file)), default=FORMAT)


def set_aside_message(copy: str) -> str:
    return _(
        "{path} was damaged, so I kept it as {copy} and went on. If it lacks anything, import "
        "a backup. Then delete that copy."
    ).format(path=copy.partition(DAMAGED)[0], copy=copy)


class Tree:
    """Paths are relative to memory/, with forward slashes. A linked folder is under linked/."""

    def __init__(
        self, root: Path, state: State, linked: Sequence[Path] = (), *, read_only: bool = False
    ) -> None:
        self.root = root
        self.read_only = read_only
        self.was_written = False
        """Whether this process has changed a note or the journal."""
        self.problems: dict[str, str] = {}
        """Files that were skipped, each with the reason."""
        self.linked: dict[str, Path] = {}
        for folder in linked:
            name = f"{LINKED}/{folder.name.lstrip('.')}"
            name += f"-{len(self.linked) + 1}" if name in self.linked else ""
            self.linked[name] = folder.expanduser()
        self._state = state
        self._walker = Walker(self.problems)
        self._lock = WriteLock(state.path.with_name("memory.lock"))
        self._is_copy: dict[tuple[str, Stamp, Stamp], bool] = {}
        # If this fails, reading still works and the next write reports the cause.
        with suppress(StorageError):
            self._prepare()
        if (format := self.format()) > FORMAT:
            raise StorageError(
                f"{root} is in format {format}, from a newer Dormouse. Upgrade this one."
            )

    def format(self) -> int:
        return format_in(self.read_bytes(FORMAT_FILE) or b"")

    def why_missing(self) -> str | None:
        """A line for the owner, if memory/ was in use and is now gone or empty."""
        if self.stamp(FORMAT_FILE) or self._has_content() or not self._state.value(_IN_USE):
            return None
        return _(
            "{folder} is gone or empty, so I remember nothing and save nothing. Reconnect its "
            "drive, or restore a backup with `dormouse import`. To start afresh, delete "
            "{parent} too."
        ).format(folder=self.root, parent=self._state.path.parent)

    def recreate(self) -> None:
        """Accept that memory/ is lost, and start an empty one for a restore."""
        if self.root.is_symlink() and not self.root.exists():
            problem = _("{folder} links to a missing folder. Reconnect or remove it.")
            raise StorageError(problem.format(folder=self.root))
        with self._state.transaction() as db:
            db.execute("DELETE FROM unwritten")
            self._state.set_value(_IN_USE, None)
            for notice in self._state.notices.standing():
                if str(self.root) in notice.text:
                    self._state.notices.clear(notice.key)
        self._prepare()

    def note_files(self) -> dict[str, Stamp]:
        """Every markdown file but the journal's days, the records and conflict copies."""
        files = self.markdown_files().items()
        return {p: stamp for p, stamp in files if not (is_tally(p) or self.original_of(p))}

    def tally_files(self) -> dict[str, Stamp]:
        found = self._walker.notes(self.root / "tallies", "tallies/")
        return dict(_stamped((path, entry) for path, entry in found if is_tally(path)))

    def conflict_copies(self) -> dict[str, str]:
        """Each copy that a sync tool made, with the path of its original."""
        return {path: of for path in self.markdown_files() if (of := self.original_of(path))}

    def original_of(self, path: str) -> str | None:
        """The file of which `path` is a conflict copy, if it is one."""
        alike = (other for other in excluded.possible_originals(path) if self._repeats(path, other))
        return excluded.labelled_original(path) or next(alike, None)

    def damaged_files(self) -> list[str]:
        """The files that `set_aside` has kept."""
        return self._matching(f"**/*.md{DAMAGED}*")

    def old_copies(self) -> list[str]:
        """Files that are never read as notes, but hold earlier versions of them."""
        trashed = (path for folder in TRASH for path in self._matching(f"{folder}/**/*.md"))
        return [*trashed, *filter(LEFTOVER.search, self._matching("**/*.md?*"))]

    def journal_files(self) -> dict[str, Stamp]:
        return dict(_stamped(self._walker.days(self.root)))

    def all_files(self) -> dict[str, Stamp]:
        """The days, the notes and their conflict copies."""
        return self.journal_files() | self.markdown_files()

    def journal_paths(self) -> list[str]:
        """The days, without the cost of examining each."""
        return [path for path, _ in self._walker.days(self.root)]

    def stamp(self, path: str) -> Stamp | None:
        try:
            return _stamp(self._file(path).stat())
        except (OSError, RefusedError):
            return None

    def read_bytes(self, path: str) -> bytes | None:
        file = self._file(path)
        try:
            if not is_day(path) and file.stat().st_size > LARGEST_NOTE:
                raise UnreadableError(
                    _("{path} is over {n} MB. Split it.").format(path=path, n=LARGEST_NOTE >> 20)
                )
            return file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise storage_error(file, error) from error

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        return None if data is None else decode(data, path)

    def is_linked(self, path: str) -> bool:
        return "/".join(path.split("/")[:2]) in self.linked

    @contextmanager
    def lock(self, timeout: float | None = None) -> Iterator[None]:
        """Keeps out other threads and processes. Take it before a transaction, never inside one."""
        with self._lock.held(timeout) as outermost:
            if outermost:
                if reason := self.why_missing():
                    raise StorageError(reason)
                self._flush_unwritten()
            yield

    def write(self, path: str, content: bytes | IO[bytes] | None) -> None:
        """Replace or delete one file, atomically. Notes are edited through changes instead."""
        file = self._writable(path)
        with self.lock():
            try:
                replace_file(file, content)
            except OSError as error:
                raise storage_error(file, error) from error
            self.was_written |= not path.startswith(METADATA)
            if path != FORMAT_FILE and not self._state.value(_IN_USE):
                self._state.set_value(_IN_USE, "1")

    def set_aside(self, path: str, replacement: bytes) -> None:
        """Replace a damaged file, and keep what it held beside it."""
        with self.lock():
            data = self.read_bytes(path) or b""
            self.write(copy := f"{path}{DAMAGED}{digest(data, length=6)}", data)
            self.write(path, replacement)
            self._state.notices.announce(set_aside_message(copy))

    @contextmanager
    def commit(self, writes: Sequence[Write]) -> Iterator[None]:
        """Write several files, and whatever the body writes to state.sqlite: all or none.

        The new contents go into the same transaction as the body's rows. Whoever next takes the
        lock copies them to their files, should this process die before it has.
        """
        with self.lock():
            writes = [write for write in writes if write.before != write.after]
            for write in writes:
                _check_folder(self._writable(write.path))
            with self._state.transaction() as db:
                db.executemany(
                    "INSERT INTO unwritten (path, expected, content) VALUES (?, ?, ?)",
                    [(w.path, _digest(w.before), w.after) for w in writes],
                )
                yield
            self._flush_unwritten()

    def remove_scratch_files(self) -> None:
        """Delete the half-written files that a killed process left behind."""
        with self.lock():
            for scratch in self.root.rglob(".dormouse-writing"):
                scratch.unlink()

    def _flush_unwritten(self) -> None:
        rows = self._state.rows("SELECT * FROM unwritten ORDER BY path LIKE '.%', rowid")
        conflict = False
        for row in rows:
            path, now = row["path"], _digest(self.read_bytes(row["path"]))
            if now not in (row["expected"], _digest(row["content"])):
                conflict = True
                told = _("{path} was edited while I was changing it. I kept your version.")
                self._state.notices.post(
                    f"overtaken {_digest(row['content'])}",
                    told.format(path=path),
                )
            # Metadata comes last, and is skipped after a conflict so that the next dream retries.
            elif now == row["expected"] and not (conflict and path.startswith(METADATA)):
                self.write(path, row["content"])
        if rows:
            with self._state.transaction() as db:
                db.execute("DELETE FROM unwritten")

    def _prepare(self) -> None:
        """Finish an interrupted commit, and mark a new folder. A reader never waits long for it."""
        if not self.stamp(FORMAT_FILE):
            self.write(FORMAT_FILE, f"{FORMAT}\n".encode())
        if self._state.rows("SELECT 1 FROM unwritten LIMIT 1"):
            with self.lock(timeout=1):
                pass
        if not self._state.value(_IN_USE) and self._has_content():
            self._state.set_value(_IN_USE, "1")

    def _matching(self, pattern: str) -> list[str]:
        found = (file.relative_to(self.root).as_posix() for file in self.root.glob(pattern))
        return sorted(path for path in found if self.stamp(path) and self._file(path).is_file())

    def _has_content(self) -> bool:
        return any(self.root.glob("[!.]*"))

    def markdown_files(self) -> dict[str, Stamp]:
        files = dict(_stamped(self._walker.notes(self.root)))
        for name, folder in self.linked.items():
            if not folder.is_dir():
                self.problems[f"{name}/"] = _(
                    "The linked folder {folder} is missing. Reconnect it."
                ).format(folder=folder)
            files.update(_stamped(self._vault(folder, f"{name}/")))
        return files

    def _vault(self, folder: Path, prefix: str) -> Iterator[Found]:
        """A linked folder's notes, without Obsidian's templates and drawings."""
        templates = excluded.template_paths(lambda file: (folder / file).read_bytes())
        for path, entry in self._walker.notes(folder, prefix):
            inner = PurePosixPath(path.removeprefix(prefix))
            if not (excluded.is_template(inner, templates) or excluded.is_drawing(inner)):
                yield path, entry

    def _repeats(self, path: str, original: str) -> bool:
        if not ((theirs := self.stamp(original)) and (ours := self.stamp(path))):
            return False
        if (path, ours, theirs) not in self._is_copy:
            try:
                texts = (self.read(original) or "", self.read(path) or "")
            except (UnreadableError, StorageError):
                return False
            self._is_copy[path, ours, theirs] = excluded.is_copy(original, *texts)
        return self._is_copy[path, ours, theirs]

    def _file(self, path: str) -> Path:
        parts, root = path.split("/"), self.root
        if self.is_linked(path):
            parts, root = parts[2:], self.linked["/".join(parts[:2])]
        file = str(root)  # a hot path, and joining Paths is slow
        for depth, part in enumerate(parts):
            is_ours = depth == 0 and root == self.root and part in (METADATA, *TRASH)
            hidden = part.startswith(".") and not is_ours
            if hidden or not part or re.search(r"[\\\0]", part) or os.path.splitdrive(part)[0]:
                problem = _("{path} is not a path inside memory/. Use a plain name.")
                raise RefusedError(problem.format(path=repr(path)))
            file += os.sep + part
            if os.path.islink(file):  # noqa: PTH114 (Path.is_symlink raises on an overlong name)
                problem = _("{path} is behind a link, and I follow none. Use a real file.")
                raise RefusedError(problem.format(path=path))
        return Path(file)

    def _writable(self, path: str) -> Path:
        if self.read_only:
            raise StorageError(f"{self.root} is open for a dry run, which changes nothing.")
        if self.is_linked(path):
            problem = _("{path} is in a linked folder, which I never write. Edit it there.")
            raise RefusedError(problem.format(path=path))
        return self._file(path)


def _stamped(found: Iterable[Found]) -> Iterator[tuple[str, Stamp]]:
    for path, entry in found:
        try:
            yield path, _stamp(entry.stat())
        except FileNotFoundError:  # deleted since it was listed
            continue


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_size, status.st_ctime_ns


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _check_folder(file: Path) -> None:
    """Check before committing: a commit that cannot finish would block all later writes."""
    folder = next(parent for parent in file.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise StorageError(
            _("Cannot write into {folder}. Make it a writable folder.").format(folder=folder)
        )


def replace_file(file: Path, content: bytes | IO[bytes] | None) -> None:
    """Atomically and durably. None deletes the file."""
    if content is None:
        file.unlink(missing_ok=True)
        # Remove emptied folders too, as their names may be private. The root is never empty.
        with suppress(OSError):
            os.removedirs(file.parent)
        return
    file.parent.mkdir(0o700, parents=True, exist_ok=True)
    scratch = file.with_name(".dormouse-writing")
    try:
        with scratch.open("wb") as stream:
            shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, stream)
            stream.flush()
            os.fsync(stream.fileno())
        scratch.chmod(file.stat().st_mode if file.exists() else 0o600)
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)
    if os.name == "posix":
        # The rename itself survives a power cut only once its folder is flushed.
        descriptor = os.open(file.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
