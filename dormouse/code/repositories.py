"""Opening a repository's graph, up to date, and noticing the notes that this leaves stale."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from dormouse.code import mentions, sources
from dormouse.code.graph import Graph, graph_file, root_file
from dormouse.errors import NotFoundError, RefusedError, StorageError
from dormouse.lang.format import counted

NO_INDEX = "No code is indexed yet. Call memory_index(path), or run `dormouse code index DIR`."
_PACKAGES = ("tree_sitter", "pathspec")
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def indexed(home: Path) -> list[Path]:
    """The repositories that still exist, the one indexed last first."""
    files = sorted((home / "data" / "code").glob("*.root"), key=lambda f: -f.stat().st_mtime_ns)
    return [root for file in files if (root := Path(file.read_text("utf-8", "replace"))).is_dir()]


def holding(home: Path, path: Path) -> Path | None:
    """The innermost indexed repository that has this path."""
    around = [root for root in indexed(home) if path.resolve().is_relative_to(root)]
    return max(around, default=None)


def likeliest_first(home: Path) -> list[Path]:
    """For an agent, which names no repository: the one that it runs in, then the others."""
    here = holding(home, Path.cwd())
    return sorted(indexed(home), key=lambda root: root != here)


@contextmanager
def opened(home: Path, folder: Path) -> Iterator[Graph]:
    """Builds the graph if there is none."""
    root = folder.expanduser().resolve()
    if not root.is_dir():
        raise NotFoundError(f"{folder} is not a folder. Give the repository's own folder.")
    if root.is_relative_to((home / "memory").resolve()) or Path.home().is_relative_to(root):
        raise RefusedError(f"{root} is not a repository. Give the folder of one project.")
    file = graph_file(home, root)
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        try:
            graph = _refreshed(home, root)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in _DAMAGED:
                raise
            file.unlink()
            graph = _refreshed(home, root)
        with closing(graph):
            yield graph
    except sqlite3.DatabaseError as error:
        raise StorageError(f"Cannot use {file}: {error}. Delete it, and ask again.") from error


def summary(graph: Graph) -> tuple[dict[str, int], list[str]]:
    """What `code index` reports. It also makes this repository the one indexed last."""
    root_file(graph.home, graph.root).touch()
    states = dict(graph.db.execute("SELECT state, count(*) FROM files GROUP BY state"))
    counts = {
        "files": states.get("parsed", 0) + states.get("broken", 0),
        "symbols": graph.value("SELECT count(*) FROM symbols WHERE kind != 'module'"),
        "with_syntax_errors": states.get("broken", 0),
        **{state: states.get(state, 0) for state in ("generated", "oversize", "unreadable")},
    }
    skipped = [f"{n} {state}" for state, n in list(counts.items())[3:] if n]
    files, symbols = counted(counts["files"], "file"), counted(counts["symbols"], "symbol")
    lines = [f"Indexed {graph.root}: {files}, {symbols}."]
    lines += [f"Skipped files: {', '.join(skipped)}."] if skipped else []
    if broken := counts["with_syntax_errors"]:
        lines.append(f"Read past syntax errors in {counted(broken, 'file')}.")
    return counts, lines


def _refreshed(home: Path, root: Path) -> Graph:
    from dormouse.code import index

    file, notes = graph_file(home, root), mentions.current(home)
    graph = Graph(home, root)
    try:
        if graph.value("PRAGMA user_version") not in (0, index.version()):
            graph.close()
            file.unlink()
            graph = Graph(home, root)
        graph.db.execute("PRAGMA cache_size = -200000")
        graph.db.execute("BEGIN IMMEDIATE")
        if not graph.value("PRAGMA user_version"):
            index.build(graph)
        _anchor(graph, notes)  # a note may have been saved, and its symbol renamed, since last time
        graph.db.execute("REPLACE INTO vars VALUES ('branch', ?)", (_branch(root),))
        index.refresh(graph)
        if verdicts := _anchor(graph, notes):
            from dormouse.code.notes import mark

            graph.remarks += mark(home, verdicts)
        graph.db.execute("COMMIT")
    except BaseException:
        graph.close()
        raise
    if not root_file(home, root).exists():
        root_file(home, root).write_text(str(root), "utf-8", "replace")
    return graph


def _anchor(graph: Graph, notes: list[mentions.Mention]) -> dict[str, list[str]]:
    """Record which names in facts exist on this branch.

    Returns the names that each fact has newly lost, and none for a stale fact that has all again.
    """
    verdicts, branch = {}, graph.value("SELECT value FROM vars WHERE name = 'branch'")
    paths = dict(graph.db.execute("SELECT mention, path FROM anchors WHERE branch = ?", (branch,)))
    for note in (note for note in notes if note.id):
        gone, is_whole, has_returned = [], True, False
        for name in note.names:
            key = sources.id_of(note.id, name)
            before, now = paths.get(key), next((s.path for s in graph.find(name)), "")
            is_whole &= bool(now) or before is None
            has_returned |= bool(now) and before == ""
            if before and not now and _is_gone(graph, name, before):
                gone.append(name)
                # On other branches too, so that a fact which is then approved is not marked again.
                graph.db.execute("DELETE FROM anchors WHERE mention = ?", (key,))
            if name in gone or now not in ("", before):
                graph.db.execute("REPLACE INTO anchors VALUES (?, ?, ?)", (key, branch, now))
        if gone if note.status == "current" else has_returned and is_whole:
            verdicts[note.id] = gone
    return verdicts


def _is_gone(graph: Graph, name: str, path: str) -> bool:
    """Not if its file is only unreadable for now, or the note may be about another repository."""
    state = graph.value("SELECT state FROM files WHERE path = ?", path)
    if state != "parsed" and (graph.root / path).exists():
        return False
    for root in indexed(graph.home):
        if root != graph.root and graph_file(graph.home, root).exists():
            with suppress(sqlite3.DatabaseError), closing(Graph(graph.home, root, 1)) as other:
                if other.find(name):
                    return False
    return True


def _branch(root: Path) -> str:
    if not (git := sources.git_folder(root)):
        return ""
    with suppress(OSError):
        if git.is_file():
            git = git.parent / git.read_text("utf-8", "replace").removeprefix("gitdir:").strip()
        return (git / "HEAD").read_text("utf-8", "replace")
    return ""
