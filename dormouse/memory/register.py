"""A set of ids under memory/.dormouse/, one a line. It holds no text."""

from collections.abc import Iterable

from dormouse.memory.tree import METADATA, Stamp, Tree, Write


class Register:
    def __init__(self, tree: Tree, name: str) -> None:
        self._tree = tree
        self._path = f"{METADATA}/{name}"
        self._cached: tuple[Stamp | None, frozenset[str]] = (None, frozenset())

    def ids(self) -> frozenset[str]:
        stamp = self._tree.stamp(self._path)
        if stamp != self._cached[0]:
            self._cached = (stamp, frozenset((self._tree.read(self._path) or "").split()))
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
