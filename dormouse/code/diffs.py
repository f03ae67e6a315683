"""The symbols that a unified diff touches, whether or not it has been applied yet."""

import marshal
from collections.abc import Iterator
from functools import partial
from os.path import isdir
from posixpath import dirname, normpath

from dormouse.code import sources
from dormouse.code.extract import extract
from dormouse.code.graph import Graph, Link, Symbol
from dormouse.code.languages import language_of
from dormouse.code.questions import DEEPEST, DEPTH, Answer, entry, is_test, reach, reached_entries
from dormouse.errors import UnreadableError
from dormouse.notes.links.diffs import Hunk, moves, read_hunks

_MOST_LISTED, _MOST_FOLLOWED = 100, 3000


def concerns(graph: Graph, diff: str) -> bool:
    return any(_is_known(graph, path) for paths, _ in _files(graph, diff) for path in paths)


def changes(graph: Graph, diff: str, depth: int = DEPTH) -> Answer:
    answer = Answer([f"Changes in {graph.root}."])
    touched: dict[int, Symbol] = {}
    present, orphans = [], []
    for paths, hunks in _files(graph, diff):
        for side, symbol in _touched(graph, paths, hunks, answer):
            if symbol.id not in touched:
                found = graph.symbols("id = ?", symbol.id)
                touched[symbol.id] = found[0] if found else symbol
                present += found
                if not found and side == 0 and symbol.kind in ("class", "function", "method"):
                    orphans += _callers_by_name(graph, symbol)
    start = [symbol for symbol in present if symbol.kind != "module"] or present
    reached = reach(graph, start, DEEPEST, answer, _MOST_FOLLOWED)
    further = reach(graph, orphans, DEEPEST - 1, answer, _MOST_FOLLOWED).values()
    for distance, link in (*((0, Link(symbol, 0, 1)) for symbol in orphans), *further):
        if link.symbol.id not in touched:
            reached.setdefault(link.symbol.id, (distance + 1, link._replace(guess=1)))
    answer.add("touched", [entry(symbol) for symbol in touched.values()], _MOST_LISTED)
    callers = (found for found in reached.values() if found[0] <= depth)
    answer.add("callers", reached_entries(callers), _MOST_LISTED)
    own = ((0, Link(symbol, 0, 0)) for symbol in present)
    tests = [found for found in (*own, *reached.values()) if is_test(found[1].symbol)]
    # A fixture or a helper stands for its file only if none of the file's tests was reached.
    covered = {link.symbol.path for _, link in tests if not _is_helper(link.symbol)}
    tests = [t for t in tests if not _is_helper(t[1].symbol) or t[1].symbol.path not in covered]
    answer.add("tests", reached_entries(tests), _MOST_LISTED)
    answer.lines += [] if touched else ["The diff touches no indexed code."]
    return answer.add_notes(graph, touched.values())


def _is_helper(symbol: Symbol) -> bool:
    """Only Python and Go tell a test by its name."""
    is_named = symbol.word.startswith(("test", "Test", "Benchmark", "Example", "Fuzz"))
    is_other = symbol.kind == "function" and symbol.path.endswith((".py", ".go")) and not is_named
    return is_other or symbol.kind == "variable"


def _touched(
    graph: Graph, paths: list[str], hunks: list[Hunk], answer: Answer
) -> Iterator[tuple[int, Symbol]]:
    """Before (0) and after (1) are both parsed: one is on disk, and the hunks give the other."""
    if not any(map(language_of, paths)):
        return
    on_disk = next((path for path in reversed(paths) if _is_known(graph, path)), None)
    text = sources.read(graph.root / on_disk).decode().split("\n") if on_disk else []
    text = [line.rstrip() for line in text]
    # If both sides fit, as when lines were only added or removed, the longer one is the evidence.
    sides = sorted((1, 0), key=lambda side: -sum(len(hunk.side(side)) for hunk in hunks))
    fitting = (s for s in sides if all(_place(hunk, s, text) is not None for hunk in hunks))
    if (side := next(fitting, None)) is None:
        if on_disk is None:
            return answer.cut(f"{paths[1]} is not indexed, and was left out.")
        answer.cut(f"The hunks of {on_disk} do not fit it, so their line numbers were trusted.")
        side = 1
    other: list[str] = []
    changed: tuple[list[int], list[int]] = ([], [])
    end = 0
    for hunk in hunks:
        place = _place(hunk, side, text)
        start = max(hunk.starts[side] - 1, 0) if place is None else place
        other += text[end:start]
        for number, at in ((side, start), (1 - side, len(other))):
            lines = enumerate(hunk.side(number), at + 1)
            changed[number].extend(n for n, (line, is_changed) in lines if is_changed and line)
        other += [line for line, _ in hunk.side(1 - side)]
        end = start + len(hunk.side(side))
    versions = {side: text, 1 - side: other + text[end:]}
    for number, path in enumerate(paths):
        if language := language_of(path):
            symbols = extract(path, language, "\n".join(versions[number]).encode()).symbols
            if paths[0] == paths[1]:
                symbols.sort(key=lambda s: (-s.first, s.last, s.kind == "module"))
                symbols = [
                    next((s for s in symbols if s.first <= n <= s.last), symbols[-1])
                    for n in changed[number]
                ]
            yield from ((number, symbol) for symbol in symbols)


def _place(hunk: Hunk, side: int, text: list[str]) -> int | None:
    """Where that side of the hunk is in the text, as near its stated line as possible."""
    lines = [line for line, _ in hunk.side(side)]
    stated = hunk.starts[side] - 1 if lines else hunk.starts[side]
    nearest = sorted(range(len(text) + 1), key=lambda at: abs(at - stated))
    return next((at for at in nearest if text[at : at + len(lines)] == lines), None)


def _files(graph: Graph, diff: str) -> Iterator[tuple[list[str], list[Hunk]]]:
    """Paths before and after, within the repository, which may be one folder of a checkout."""
    moved, files = moves(diff), read_hunks(diff)
    marks = {line[:1] for hunks in files.values() for hunk in hunks for line in hunk.lines}
    if any(files.values()) and marks.isdisjoint("+-"):
        raise UnreadableError(
            "No line of that diff starts with + or -. Give all of `git diff`, without --word-diff."
        )
    for names, hunks in files.items():
        # Unless git says that it moved, two names are copies of one file, as in `diff -u old new`.
        are_copies = all(names) and names[0] != names[1] and names not in moved
        options = [list(_readings(graph, name, are_copies)) for name in names]
        if are_copies:
            options = [sorted(options[1] + options[0], key=lambda path: -path.count("/"))] * 2
        yield [max(paths, key=partial(_likelihood, graph)) for paths in options], hunks


def _readings(graph: Graph, name: str, under_any_folder: bool) -> Iterator[str]:
    """The name, and what follows the repository's folder or a prefix of git's, such as `w/`."""
    parts = normpath(name).split("/") if name else [""]
    for start in range(len(parts)):
        above = "/".join(["", *parts[len(parts[0]) < 2 : start]])
        if under_any_folder or graph.root.as_posix().endswith(above):
            yield "/".join(parts[start:])


def _likelihood(graph: Graph, path: str) -> tuple[bool, bool]:
    """A file that is added or deleted may not be there, but its folder usually is."""
    return _is_known(graph, path), isdir(graph.root / dirname(path))  # noqa: PTH112 (never raises)


def _is_known(graph: Graph, path: str) -> bool:
    return bool(graph.value("SELECT 1 FROM outlines WHERE path = ?", path))


def _callers_by_name(graph: Graph, removed: Symbol) -> list[Symbol]:
    """Those that still use its name, on a line where no symbol of that name was found."""
    word, sql = removed.word, "SELECT uses FROM outlines WHERE instr(uses, ?)"
    resolved = "SELECT source, e.line FROM edges e JOIN symbols ON id = target WHERE word = ?"
    found = set(graph.db.execute(resolved, (word,)))
    ids = {
        source
        for (uses,) in graph.db.execute(sql, (word.encode(),))
        for kind, source, _, chain, line in marshal.loads(uses)
        if kind == "calls" and chain[-1] == word and (source, line) not in found
    }
    return [symbol for id in sorted(ids) for symbol in graph.symbols("id = ?", id)]
