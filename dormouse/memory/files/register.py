"""A set of ids in a file under memory/.dormouse/, one a line. It holds no text."""

import re
from collections.abc import Iterable

from dormouse.memory.files.tree import METADATA, Stamp, Tree, Write


class Register:
    def __init__(self, tree: Tree, name: str) -> None:
        self._tree = tree
        self._path = f"{METADATA}/{name}"
        self._cached: tuple[Stamp | None, frozenset[str]] = (None, frozenset())

    def ids(self) -> frozenset[str]:
        stamp = self._tree.stamp(self._path)
        if stamp != self._cached[0]:
            self._cached = (stamp, ids_in(self._tree.read_bytes(self._path) or b""))
        return self._cached[1]

    def __contains__(self, id: str) -> bool:
        return id in self.ids()

    def adding(self, ids: Iterable[str]) -> Write:
        """The write that would add `ids`, to go into a commit."""
        before = self._tree.read_bytes(self._path)
        new = "".join(f"{id}\n" for id in sorted(set(ids) - self.ids())).encode()
        kept = before.rstrip() + b"\n" if before else b""
        return Write(self._path, before, kept + new if new else before)

    def add(self, ids: Iterable[str]) -> None:
        with self._tree.lock():
            write = self.adding(ids)
            if write.after != write.before:
                self._tree.write(write.path, write.after)


def ids_in(data: bytes) -> frozenset[str]:
    """Ignores NULs and invalid bytes, so that a damaged file keeps the ids that remain."""
    return frozenset(re.findall(r"[^\s\0]+", data.decode("utf-8-sig", "ignore")))
