"""The symbols that a unified diff touches, whether or not it has been applied yet."""

from collections.abc import Iterator
from contextlib import suppress
from posixpath import normpath

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from dormouse.code import sources
from dormouse.code.extract import extract
from dormouse.code.graph import Graph, Link, Symbol
from dormouse.code.languages import language_of
from dormouse.code.questions import DEEPEST, DEPTH, Answer, entry, is_test, reach, reached_entries
from dormouse.errors import UnreadableError

_MOST_LISTED = 100
_NO_FILE = "/dev/null"


def parse(diff: str) -> PatchSet:
    remedy = "Give the output of `git diff` or `diff -u`, without colours."
    try:
        patch = PatchSet(diff.replace("\r\n", "\n"))
    except UnidiffParseError as error:
        # Its message quotes a line of the diff, which may hold a key.
        raise UnreadableError(f"The diff has a broken hunk. {remedy}") from error
    if diff.strip() and not patch:
        raise UnreadableError(f"The text is not a unified diff. {remedy}")
    return patch


def files_known(graph: Graph, patch: PatchSet) -> int:
    return sum(any(_is_known(graph, path) for path in _paths(graph, file)) for file in patch)


def changes(graph: Graph, patch: PatchSet, depth: int = DEPTH) -> Answer:
    answer = Answer([f"Changes in {graph.root}."])
    touched = {symbol.id: symbol for file in patch for symbol in _touched(graph, file, answer)}
    present = [found for id in touched for found in graph.symbols("id = ?", id)]
    touched |= {symbol.id: symbol for symbol in present}
    # A symbol that is gone from the graph is still called by its name.
    orphans = [link for s in touched.values() if s not in present for link in _naming(graph, s)]
    start = [s for s in present if s.kind != "module" or len(present) == 1]
    reached = reach(graph, start, DEEPEST, answer)
    further = reach(graph, [link.symbol for link in orphans], DEEPEST - 1, answer)
    for distance, link in (*((0, link) for link in orphans), *further.values()):
        if link.symbol.id not in touched:
            reached.setdefault(link.symbol.id, (distance + 1, link._replace(guess=1)))
    answer.add("touched", [entry(symbol) for symbol in touched.values()], _MOST_LISTED)
    callers = (found for found in reached.values() if found[0] <= depth)
    answer.add("callers", reached_entries(callers), _MOST_LISTED)
    own = ((0, Link(symbol, 0, 0)) for symbol in present)
    tests = (found for found in (*own, *reached.values()) if is_test(found[1].symbol))
    answer.add("tests", reached_entries(tests), _MOST_LISTED)
    answer.lines += [] if touched else ["The diff touches no indexed code."]
    return answer.add_notes(graph, touched.values())


def _touched(graph: Graph, file: PatchedFile, answer: Answer) -> Iterator[Symbol]:
    """Both versions are parsed: the one on disk, and the other as the hunks make it."""
    paths = _paths(graph, file)
    on_disk = next((path for path in reversed(paths) if _is_known(graph, path)), None)
    text = sources.read(graph.root / on_disk).decode().split("\n") if on_disk else []
    if not any(map(language_of, paths)):
        return
    fits = [(_placed(file, text, side), side) for side in (1, 0)]
    # If both sides fit, as when lines were only added or removed, the longer one is the evidence.
    if file.removed > file.added:
        fits.reverse()
    starts, side = next(((s, side) for s, side in fits if s is not None), (None, 1))
    if starts is None:
        if on_disk is None:
            return answer.cut(f"{paths[1]} is not indexed, and was left out.")
        answer.cut(f"The hunks of {on_disk} do not fit it, so their line numbers were trusted.")
        starts = [max(hunk.target_start - 1, 0) for hunk in file]
    other: list[str] = []
    changed: tuple[list[int], list[int]] = ([], [])
    end = 0
    for hunk, start in zip(file, starts, strict=True):
        other += text[end:start]
        for number, at in ((side, start), (1 - side, len(other))):
            lines = enumerate(_side(hunk, number), at + 1)
            changed[number].extend(n for n, (line, is_new) in lines if is_new and line.strip())
        other += [line for line, _ in _side(hunk, 1 - side)]
        end = start + len(_side(hunk, side))
    versions = {side: text, 1 - side: other + text[end:]}
    for number in (0, 1):
        path = paths[number]
        if language := language_of(path):
            symbols = extract(path, language, "\n".join(versions[number]).encode()).symbols
            if paths[0] != paths[1]:  # added, deleted or renamed
                yield from (s for s in symbols if path == on_disk or number == 0 or not on_disk)
            for line in changed[number] if paths[0] == paths[1] else ():
                around = [s for s in symbols if s.first <= line <= s.last]
                yield from sorted(around, key=lambda s: (s.first, -s.last))[-1:]


def _side(hunk: Hunk, side: int) -> list[tuple[str, bool]]:
    """The lines before (0) or after (1) the change, and whether each is changed."""
    lines = hunk.target_lines() if side else hunk.source_lines()
    return [(line.value.rstrip("\r\n"), not line.is_context) for line in lines]


def _placed(file: PatchedFile, text: list[str], side: int) -> list[int] | None:
    """Where each hunk's side is in the text, as near its stated line as possible."""
    starts = []
    for hunk in file:
        lines = [line for line, _ in _side(hunk, side)]
        stated = (hunk.target_start if side else hunk.source_start) - bool(lines)
        nearest = sorted(range(len(text) + 1), key=lambda at: abs(at - stated))
        starts.append(next((at for at in nearest if text[at : at + len(lines)] == lines), -1))
    return None if -1 in starts else starts


def _paths(graph: Graph, file: PatchedFile) -> list[str]:
    """Before and after, relative to the repository, which may be a folder of a larger checkout."""
    paths = []
    for written in (file.source_file, file.target_file):
        if written.startswith('"'):  # git writes other alphabets as octal escapes
            with suppress(UnicodeError):
                written = written[1:-1].encode().decode("unicode_escape").encode("latin-1").decode()
        parts = normpath(written).split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts))]
        inside = [e for n, e in enumerate(endings) if n < 2 or parts[n - 1] == graph.root.name]
        known = (path for path in reversed(inside) if _is_known(graph, path))
        paths.append("" if written == _NO_FILE else next(known, inside[-1]))
    return paths


def _is_known(graph: Graph, path: str) -> bool:
    return bool(graph.value("SELECT 1 FROM outlines WHERE path = ?", path))


def _naming(graph: Graph, symbol: Symbol) -> list[Link]:
    calls = "SELECT source FROM edges WHERE name IN (?, ?)"
    bare = "" if symbol.kind == "method" else symbol.word
    callers = graph.symbols(f"id IN ({calls})", bare, f".{symbol.word}")
    return [] if symbol.kind in ("module", "variable") else [Link(s, 0, 1) for s in callers]
