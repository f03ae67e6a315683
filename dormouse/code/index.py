"""Bringing a graph up to date: parse what changed, and resolve again what depended on it."""

import gc
import marshal
import sys
import time
from array import array
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from posixpath import basename, dirname
from zlib import crc32

from dormouse.code import sources
from dormouse.code.extract import ATTACHED, Extracted, Outline, extract
from dormouse.code.graph import Graph, Symbol
from dormouse.code.languages import Layout, endings, language_of
from dormouse.code.resolve import PATHS, Resolver, dependency
from dormouse.code.sources import id_of
from dormouse.errors import UnreadableError

_FOLDER = Path(__file__).parent
_CLOCK_TICK = 50_000_000  # nanoseconds in which a second write may leave a file's times unchanged
_USABLE = "state IN ('parsed', 'broken', 'manifest')"


@cache
def version() -> int:
    """Changes with whatever decides what a graph holds."""
    files = [_FOLDER / name for name in ("schema.sql", "extract.py", "resolve.py", "languages.py")]
    texts = [file.read_text("utf-8") for file in (*files, *sorted(_FOLDER.glob("queries/*.scm")))]
    return id_of(sys.version_info[:2], texts) % 2**31


def build(graph: Graph) -> None:
    """Inside the caller's transaction, which `executescript` would end."""
    statements = (_FOLDER / "schema.sql").read_text("utf-8").split(";\n")
    indexes = [statement for statement in statements if "CREATE INDEX" in statement]
    for statement in statements:
        if statement not in indexes:
            graph.db.execute(statement)
    refresh(graph)
    for statement in (*indexes, f"PRAGMA user_version = {version()}"):  # quicker once rows are in
        graph.db.execute(statement)


def refresh(graph: Graph) -> None:
    """The caller holds a transaction."""
    saved = graph.value("SELECT value FROM vars WHERE name = 'verdicts'")
    verdicts = marshal.loads(saved) if saved else {}
    before, stamps = dict(verdicts), sources.walk(graph.root, verdicts)
    if verdicts != before:
        graph.db.execute("REPLACE INTO vars VALUES ('verdicts', ?)", (marshal.dumps(verdicts),))
    known = dict(graph.db.execute("SELECT path, stamp FROM files"))
    changed = sorted(path for path in {*stamps, *known} if stamps.get(path) != known.get(path))
    if not changed:
        return
    gc.disable()  # millions of small objects and no cycles: collecting would double the time
    try:
        update = _Update(graph)
        for path in changed:
            update.read(path, stamps.get(path))
        update.resolve()
    finally:
        gc.enable()


def follow(graph: Graph, written: str) -> list[Symbol]:
    """What a name means that modules only import: an alias, or a package's public name."""
    if not all(map(str.isidentifier, chain := tuple(written.split(".")))):
        return []
    if chain[1:] and (paths := [s.path for s in graph.find(chain[0]) if s.kind == "module"]):
        chain = chain[1:]
    else:
        sql = "SELECT path FROM outlines WHERE instr(outline, ?)"
        paths = [path for (path,) in graph.db.execute(sql, (chain[0].encode(),))]
    resolver = _Update(graph).resolver
    found = (one for path in paths for one in resolver(path).targets("imports", id_of(path), chain))
    ids = {target for kind, target, *_ in found if kind == "imports"}
    return [symbol for id in ids for symbol in graph.symbols("id = ?", id)]


class _Update:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._db = graph, graph.db
        self._settled = cache(self._outline)  # only for resolving, once every file has been read
        self._parsed: set[str] = set()
        self._has_dependants = graph.value("SELECT 1 FROM dependencies")
        self._changes: set[int] = set()

    def read(self, path: str, stamp: str | None) -> None:
        """With no stamp, the file is gone."""
        state, source = self._source(path, stamp) if stamp else ("", b"")
        digest = id_of(state) ^ crc32(source) ^ len(source) << 32
        if stamp and abs(time.time_ns() - int(stamp.split()[1])) < _CLOCK_TICK:
            stamp = "read again"
        if digest == self._graph.value("SELECT digest FROM files WHERE path = ?", path):
            self._db.execute("UPDATE files SET stamp = ? WHERE path = ?", (stamp, path))
            return
        was_usable = self._graph.value(f"SELECT {_USABLE} FROM files WHERE path = ?", path)
        if bool(was_usable) != (state in ("parsed", "manifest")) or state == "manifest":
            names = (f"{dirname(path)}/", *(ending for ending, _ in endings(path)))
            self._changes |= {dependency(PATHS, name) for name in names}
        old = self._outline(path)
        if was_usable is not None:
            for table in ("files", "outlines", "dependencies", "attached", "symbols", "texts"):
                self._db.execute(f"DELETE FROM {table} WHERE path = ?", (path,))
            self._db.execute("DELETE FROM edges WHERE file = ?", (old.module,))
        if state == "parsed" and (language := language_of(path)):
            found = extract(path, language, source)
            self._store(path, language.family, found)
            state = "broken" if found.has_errors else state
        if stamp:
            self._db.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (path, stamp, digest, state))
        if self._has_dependants:
            self._changes.update(_differences(old, self._outline(path)))

    def resolve(self) -> None:
        rows = self._db.execute("SELECT path, hashes FROM dependencies") if self._changes else ()
        affected = {
            path for path, hashes in rows if not self._changes.isdisjoint(array("q", hashes))
        }
        for path in sorted(self._parsed | affected):
            resolver, module = self.resolver(path), id_of(path)
            uses = marshal.loads(
                self._graph.value("SELECT uses FROM outlines WHERE path = ?", path)
            )
            if path not in self._parsed:
                self._db.execute("DELETE FROM edges WHERE file = ?", (module,))
            edges = [(module, *edge, resolver.language.family) for edge in resolver.edges(uses)]
            self._db.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?, ?)", edges)
            hashes = array("q", resolver.dependencies()).tobytes()
            self._db.execute("REPLACE INTO dependencies VALUES (?, ?)", (path, hashes))
        self._settled.cache_clear()  # quicker than leaving the outlines to the collector

    def resolver(self, path: str) -> Resolver:
        return Resolver(path, self._layout, self._settled, self._attaching)

    @cached_property
    def _layout(self) -> Layout:
        paths = self._db.execute(f"SELECT path FROM files WHERE {_USABLE}")
        return Layout(self._graph.root, [path for (path,) in paths])

    def _source(self, path: str, stamp: str) -> tuple[str, bytes]:
        if int(stamp.split()[2]) > sources.LARGEST:
            return "oversize", b""
        try:
            source = sources.read(self._graph.root / path)
        except (OSError, UnreadableError):
            return "unreadable", b""
        if sources.is_generated(basename(path), source) and language_of(path):
            return "generated", b""
        return "parsed" if language_of(path) else "manifest", source

    def _store(self, path: str, family: str, found: Extracted) -> None:
        """Nothing of it stays in memory, where it would scatter the next files' syntax trees."""
        self._parsed.add(path)
        blobs = marshal.dumps(tuple(found.outline)), marshal.dumps(found.uses)
        self._db.execute("INSERT INTO outlines VALUES (?, ?, ?)", (path, *blobs))
        attached = [(name, path) for name in found.outline.bindings.get(ATTACHED, ())]
        self._db.executemany("INSERT INTO attached VALUES (?, ?)", attached)
        called = {"method": ".{}", "function": "{}", "class": "{}"}
        rows = [
            (*s, s.word, called[s.kind].format(s.word) if s.kind in called else None, family)
            for s in found.symbols
        ]
        self._db.executemany("INSERT INTO symbols VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def _outline(self, path: str) -> Outline:
        if blob := self._graph.value("SELECT outline FROM outlines WHERE path = ?", path):
            return Outline(*marshal.loads(blob))
        return Outline(id_of(path), {id_of(path): (0, "module", "")}, {})

    def _attaching(self, name: str) -> list[str]:
        rows = self._db.execute("SELECT path FROM attached WHERE name = ? ORDER BY path", (name,))
        return [path for (path,) in rows]


def _differences(old: Outline, new: Outline) -> Iterator[int]:
    for scope in old.bindings.keys() | new.bindings.keys():
        before, after = old.bindings.get(scope, {}), new.bindings.get(scope, {})
        if before != after:
            names = before.keys() | after.keys()
            yield from (dependency(scope, n) for n in names if before.get(n) != after.get(n))
