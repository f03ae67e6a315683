"""All file access to memory/: listing, path checks, the lock and atomic writes."""

import hashlib
import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dormouse.errors import RefusedError, StorageError, UnreadableError, storage_error
from dormouse.state import State
from dormouse.text.encoding import decode

FORMAT = 1
METADATA = ".dormouse"
JOURNAL = "episodic"
LINKED = "linked"
LARGEST_NOTE = 20 * 2**20
DEEPEST = 32

Stamp = tuple[int, int, int]
"""Modification time, size and change time: when these are the same, so is the file."""

_Found = tuple[str, os.DirEntry[str]]
_DAY = re.compile(rf"{JOURNAL}/\d{{4}}-\d\d-\d\d\.md")
_UNUSABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff\\]")
_SYNC_CONFLICT = re.compile(r"\.sync-conflict-|conflicted copy|\(conflict[ )]", re.IGNORECASE)


@dataclass(frozen=True)
class Write:
    """One file's part in a commit. None means no file."""

    path: str
    before: bytes | None
    after: bytes | None


def is_day(path: str) -> bool:
    return bool(_DAY.fullmatch(path))


class Tree:
    """Paths are relative to memory/, with forward slashes. A linked folder is under linked/."""

    def __init__(self, root: Path, state: State, linked: Sequence[Path] = ()) -> None:
        self.root = root
        self.problems: dict[str, str] = {}
        """Files that were skipped, each with the reason."""
        self.linked: dict[str, Path] = {}
        for folder in linked:
            name = f"{LINKED}/{folder.name.lstrip('.')}"
            name += f"-{len(self.linked) + 1}" if name in self.linked else ""
            self.linked[name] = folder.expanduser()
        self._state = state
        self._day_names: frozenset[str] = frozenset()
        self._thread_lock = threading.RLock()
        self._file_lock = FileLock(state.path.with_name("memory.lock"))
        self._check_format()
        # Finish an interrupted commit. If that fails, reads work and the next write reports it.
        with suppress(StorageError), self.lock():
            pass

    def note_files(self) -> dict[str, Stamp]:
        """Every markdown file but the journal's days."""
        found = dict(_stamped(self._walk(self.root, "")))
        for name, folder in self.linked.items():
            found.update(_stamped(self._walk(folder, f"{name}/")))
        return found

    def journal_files(self) -> dict[str, Stamp]:
        return dict(_stamped(self._days()))

    def journal_paths(self) -> list[str]:
        """The same files, without the cost of examining each."""
        return [path for path, _ in self._days()]

    def stamp(self, path: str) -> Stamp | None:
        try:
            return _stamp(self._file(path).stat())
        except (OSError, RefusedError):
            return None

    def read_bytes(self, path: str) -> bytes | None:
        file = self._file(path)
        try:
            if not is_day(path) and file.stat().st_size > LARGEST_NOTE:
                raise UnreadableError(f"{path} is over {LARGEST_NOTE >> 20} MB. Split it.")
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
    def lock(self) -> Iterator[None]:
        """Keeps out other threads and processes. Take it before a transaction, never inside one."""
        with self._thread_lock, self._file_lock.acquire(poll_interval=0.005):
            if self._file_lock.lock_counter == 1:
                self._flush_unwritten()
            yield

    def write(self, path: str, content: bytes | None) -> None:
        """Replace or delete one file, atomically. Notes are edited through changes instead."""
        file = self._writable(path)
        with self.lock():
            try:
                _replace(file, content)
            except OSError as error:
                raise storage_error(file, error) from error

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
                self._state.notices.post(
                    f"overtaken {_digest(row['content'])}",
                    f"{path} was edited while I was changing it. I kept your version.",
                )
            # Metadata comes last, and is skipped after a conflict so that the next dream retries.
            elif now == row["expected"] and not (conflict and path.startswith(METADATA)):
                self.write(path, row["content"])
        if rows:
            with self._state.transaction() as db:
                db.execute("DELETE FROM unwritten")

    def _check_format(self) -> None:
        written = (self.read(f"{METADATA}/format") or "").strip()
        if not written:
            self.write(f"{METADATA}/format", f"{FORMAT}\n".encode())
        elif written != str(FORMAT):
            raise StorageError(
                f"{self.root} is in format {written[:20]}, from a newer Dormouse. Upgrade this one."
            )

    def _days(self) -> list[_Found]:
        folder, prefix = self.root / JOURNAL, f"{JOURNAL}/"
        listed = () if folder.is_symlink() else self._listed(folder, prefix)
        return sorted((path, entry) for path, entry in listed if is_day(path) and entry.is_file())

    def _walk(self, folder: Path, prefix: str) -> Iterator[_Found]:
        if prefix == f"{JOURNAL}/" and self._holds_only_days(folder):
            return
        for path, entry in self._listed(folder, prefix):
            if is_day(path):
                continue
            if _UNUSABLE.search(path):
                self.problems[ascii(path)] = f"{path!a} has a name that I cannot use. Rename it."
            elif entry.is_dir():
                if path.count("/") < DEEPEST:
                    yield from self._walk(Path(entry.path), f"{path}/")
                else:
                    self.problems[path] = f"{path} is over {DEEPEST} folders deep. Move it up."
            elif entry.is_file() and path.lower().endswith((".md", ".markdown")):
                if _SYNC_CONFLICT.search(entry.name):
                    self.problems[path] = f"{path} is a sync conflict. Merge it, then delete it."
                else:
                    yield path, entry

    def _listed(self, folder: Path, prefix: str) -> list[_Found]:
        """No link is followed: one inside the tree could still lead to .private, or in a circle."""
        try:
            with os.scandir(folder) as listing:
                entries = [e for e in listing if not (e.name.startswith(".") or e.is_symlink())]
        except OSError as error:
            if prefix.rstrip("/") in self.linked or not isinstance(error, FileNotFoundError):
                self.problems[prefix] = f"{folder} cannot be read: {error.strerror}."
            return []
        self.problems.pop(prefix, None)
        return [(prefix + entry.name, entry) for entry in entries]

    def _holds_only_days(self, journal: Path) -> bool:
        """A fast check that saves examining years of journal files on every turn."""
        try:
            names = set(os.listdir(journal))  # noqa: PTH208 (no Path is made for each)
        except OSError:
            return False
        self._day_names |= {name for name in names - self._day_names if is_day(f"{JOURNAL}/{name}")}
        return names <= self._day_names

    def _file(self, path: str) -> Path:
        parts, root = path.split("/"), self.root
        if self.is_linked(path):
            parts, root = parts[2:], self.linked["/".join(parts[:2])]
        file = str(root)  # a hot path, and joining Paths is slow
        for depth, part in enumerate(parts):
            hidden = part.startswith(".") and (depth, part, root) != (0, METADATA, self.root)
            if hidden or not part or re.search(r"[\\\0]", part) or os.path.splitdrive(part)[0]:
                raise RefusedError(f"{path!r} is not a path inside memory/. Use a plain name.")
            file += os.sep + part
            if os.path.islink(file):  # noqa: PTH114 (Path.is_symlink raises on an overlong name)
                raise RefusedError(f"{path} is behind a link, and I follow none. Use a real file.")
        return Path(file)

    def _writable(self, path: str) -> Path:
        if self.is_linked(path):
            raise RefusedError(f"{path} is in a linked folder, which I never write. Edit it there.")
        return self._file(path)


def _stamped(found: Iterable[_Found]) -> Iterator[tuple[str, Stamp]]:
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
        raise StorageError(f"Cannot write into {folder}. Make it a writable folder.")


def _replace(file: Path, content: bytes | None) -> None:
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
            stream.write(content)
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
