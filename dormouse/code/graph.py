"""Reading a repository's graph. The edit gate does so too, so this imports little."""

import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from zlib import adler32, crc32

SUFFIXES = (".py", ".go", ".rs", ".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
CALLS = ("calls", "creates")
_COLUMNS = "s.id, s.name, s.path, s.line, s.first, s.last, s.kind"


class Symbol(NamedTuple):
    id: int
    name: str
    path: str
    line: int
    """That of its name. `first` and `last` are those of the whole definition."""
    first: int
    last: int
    kind: str

    @property
    def word(self) -> str:
        return self.name.rpartition(".")[2]

    def describe(self) -> str:
        return f"{self.path}:{self.first}-{self.last} {self.name}"


class Link(NamedTuple):
    symbol: Symbol
    line: int
    guess: int
    """0, or else among how many symbols the guess is."""


def graph_file(home: Path, root: Path) -> Path:
    name = bytes(root)
    return home / "data" / "code" / f"{crc32(name):08x}{adler32(name):08x}.sqlite"


def root_file(home: Path, root: Path) -> Path:
    """It holds the repository's path, and outlasts a graph that `forget` drops."""
    return graph_file(home, root).with_suffix(".root")


def root_of(home: Path, file: Path) -> Path | None:
    """The innermost indexed repository around a file."""
    return next((up for up in file.parents if root_file(home, up).exists()), None)


def _dotted(name: str) -> str:
    """Also as Rust, JSDoc and Go write a method: `A::b`, `A#b` and `(*A).b`."""
    return re.sub(r"::|(?<=\w)#", ".", re.sub(r"\(\*?(\w+)\)", r"\1", name))


class Graph:
    def __init__(self, home: Path, root: Path, patience: float = 300) -> None:
        """`patience` is how many seconds to wait for another process that is writing."""
        self.home, self.root = home, root
        self.db = sqlite3.connect(graph_file(home, root), patience, isolation_level=None)
        self.db.execute("PRAGMA synchronous = OFF")  # a damaged graph is built again
        # The gate needs this table even with no graph. An empty `session` is an unused question.
        self.db.execute(
            "CREATE TABLE IF NOT EXISTS asked (path, session, opens, UNIQUE (path, session))"
        )
        self.remarks: list[str] = []
        """What the asker should be told beside the answer."""

    def close(self) -> None:
        self.db.close()

    def value(self, sql: str, *parameters: object) -> Any:
        row = self.db.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def symbols(self, condition: str, *parameters: object) -> list[Symbol]:
        sql = f"SELECT {_COLUMNS} FROM symbols s WHERE {condition} ORDER BY path, first, last DESC"
        return [Symbol(*row) for row in self.db.execute(sql, parameters)]

    def find(self, written: str, *, any_case: bool = False) -> list[Symbol]:
        """By the end of a dotted name or of a path, or as `path:name` or `path:line`."""
        written = re.sub(r"(?<=\w)\([^/]*\)$", "", written.strip().strip("`"))
        file, inner = (*re.split(":+", written, maxsplit=1), "")[:2]
        written, inner = _dotted(written), _dotted(inner)
        if file.endswith(SUFFIXES):
            whole = Path("/", file).resolve()  # a word of a query has lost its leading slash
            if whole.is_relative_to(self.root):
                file = whole.relative_to(self.root).as_posix()
            ending = f"/{file.removeprefix('./')}"
            rows = self.db.execute("SELECT path FROM files WHERE instr('/' || path, ?)", (ending,))
            paths = [path for (path,) in rows if f"/{path}".endswith(ending)]
            paths = [ending[1:]] if ending[1:] in paths else paths
            found = [symbol for path in paths for symbol in self.symbols("path = ?", path)]
            if (line := re.split("[-:]", inner)[0]).isdecimal():
                return [s for s in found if s.first <= int(line) <= s.last][-1:]
            if inner:
                return [s for s in found if s.name.endswith(f".{inner}")]
            if found:
                return [s for s in found if s.kind == "module"]
        fold = str.lower if any_case else str
        named = self.symbols("word = ?", written.rpartition(".")[2])
        return [s for s in named if fold(f".{s.name}").endswith(fold(f".{written}"))]

    def members(self, symbol: Symbol) -> list[Symbol]:
        """It and everything defined in it. A Go type may have methods elsewhere in its folder."""
        if symbol.kind == "module":
            return self.symbols("path = ?", symbol.path)
        folder = symbol.path[: symbol.path.rfind("/") + 1]
        near = "path >= ? AND path < ? || x'ff' AND substr(name || '.', 1, ?) = ?"
        return self.symbols(near, folder, folder, len(symbol.name) + 1, f"{symbol.name}.")

    def links(self, id: int, kinds: Iterable[str], *, incoming: bool) -> list[Link]:
        """One for each symbol at the other end, with guesses last."""
        here, there = ("target", "source") if incoming else ("source", "target")
        rows = self.db.execute(
            f"SELECT {_COLUMNS}, l.line, l.guess, l.kind FROM (SELECT * FROM links WHERE {here} = ?"
            f" LIMIT -1) l JOIN symbols s ON s.id = l.{there} ORDER BY l.guess, s.path, l.line",
            (id,),
        )
        found: dict[int, Link] = {}
        for *symbol, line, guess, kind in rows:
            if kind in kinds:
                found.setdefault(symbol[0], Link(Symbol(*symbol), line, guess))
        return list(found.values())

    def record_question(self, paths: Iterable[str]) -> None:
        """The agent has asked about these files, which is what the strict gate waits for."""
        rows: dict[Path, list[tuple[str, float]]] = {}
        for file in {self.root / path for path in paths}:
            root = root_of(self.home, file) or self.root  # the gate reads that one's graph
            rows.setdefault(root, []).append((file.relative_to(root).as_posix(), time.time()))
        for root, asked in rows.items():
            with closing(Graph(self.home, root)) as graph:
                graph.db.executemany("REPLACE INTO asked VALUES (?, '', ?)", asked)
