"""Which of a repository's files are source, and their text."""

import os
import re
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from dormouse.code.graph import SUFFIXES
from dormouse.code.languages import MANIFESTS
from dormouse.lang.encoding import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

LARGEST = 2**20
_LONGEST_USUAL_LINE = 300  # on average; minified code has longer ones
_DEPENDENCIES = ("node_modules", "__pycache__", "site-packages")
_GENERATED_NAME = re.compile(r"[.-]min\.js$|_pb2(?:_grpc)?\.py$|\.pb\.go$")
_GENERATED_HEADER = re.compile(
    rb'^\s*(?:#|//|/?\*|""").*(?:@generated|generated.*do not (?:edit|modify)'
    rb"|(?:file|code) (?:is|was) (?:auto\w*[- ]?)?generated)|^(?:#|//) *auto-?generated",
    re.IGNORECASE | re.MULTILINE,
)

Rules = tuple[tuple[str, bytes], ...]
"""Ignore files, innermost first: the folder that each applies to, and its text."""


def walk(root: Path, verdicts: dict[int, set[str]]) -> dict[str, str]:
    """The stamp of each source file and manifest. Links are not followed.

    `verdicts` keeps, for each folder, the names that its rules ignore, since matching is slow.
    """
    found, known = {}, dict(verdicts)
    verdicts.clear()
    waiting = [(str(root), _outer_rules(root))]
    while waiting:
        folder, rules = waiting.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing if entry.name.isprintable()}
            if "pyvenv.cfg" in entries and folder != str(root):
                continue
            if ".gitignore" in entries:
                rules = ((folder, Path(folder, ".gitignore").read_bytes()), *rules)
            names = sorted(filter(None, map(_wanted, entries.values())))
            key = id_of(folder, names, [(base, crc32(text)) for base, text in rules])
            if key not in known:
                known[key] = {name for name in names if _is_ignored(f"{folder}/{name}", rules)}
            verdicts[key] = known[key]
            for name in set(names) - known[key]:
                if name.endswith("/"):
                    waiting.append((f"{folder}/{name[:-1]}", rules))
                else:
                    stat = entries[name].stat()
                    stamp = f"{stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_size}"
                    found[f"{folder}/{name}"[len(str(root)) + 1 :]] = stamp
        except (PermissionError, FileNotFoundError, IsADirectoryError):
            continue
    return found


def id_of(*parts: object) -> int:
    return int.from_bytes(blake2b(repr(parts).encode(), digest_size=7).digest())


def read(file: Path) -> bytes:
    """As UTF-8, with every line ending in a newline alone."""
    data = file.read_bytes()
    data = data if data.isascii() and b"\0" not in data else decode(data, str(file)).encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def is_generated(path: str, source: bytes) -> bool:
    is_minified = len(source) > _LONGEST_USUAL_LINE * (source.count(b"\n") + 10)
    return is_minified or bool(
        _GENERATED_NAME.search(path) or _GENERATED_HEADER.search(source[:600])
    )


def git_folder(root: Path) -> Path | None:
    """The .git of the checkout that holds `root`. In a worktree it is a file."""
    return next((up / ".git" for up in (root, *root.parents) if (up / ".git").exists()), None)


def _wanted(entry: os.DirEntry[str]) -> str:
    if entry.is_dir(follow_symlinks=False):
        return "" if entry.name[0] == "." or entry.name in _DEPENDENCIES else f"{entry.name}/"
    is_source = entry.name.endswith(SUFFIXES) or entry.name in MANIFESTS
    return entry.name if is_source and entry.is_file(follow_symlinks=False) else ""


def _outer_rules(root: Path) -> Rules:
    """Those of the checkout around `root`, unless they ignore `root` itself."""
    if not (git := git_folder(root)):
        return ()
    files = [(up, up / ".gitignore") for up in root.parents if up.is_relative_to(git.parent)]
    files.append((git.parent, git / "info" / "exclude"))
    rules = tuple((str(folder), file.read_bytes()) for folder, file in files if file.is_file())
    return () if root != git.parent and _is_ignored(f"{root}/", rules) else rules


def _is_ignored(path: str, rules: Rules) -> bool:
    verdicts = (_spec(text).check_file(path[len(base) + 1 :]).include for base, text in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


@cache
def _spec(text: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            return GitIgnoreSpec.from_lines([line], backend="simple") is not None
        except (ValueError, re.error):  # git passes over such a line too
            return False

    lines = text.decode("utf-8-sig", "replace").splitlines()
    return GitIgnoreSpec.from_lines(filter(is_valid, lines), backend="simple")
