"""What can be asked of a graph: its calls, a symbol's context and impact, and a diff's."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from dormouse.code import mentions
from dormouse.code.graph import CALLS, Graph, Link, Symbol
from dormouse.errors import NotFoundError, RefusedError
from dormouse.lang.format import shortened, titled

Direction = Literal["up", "down", "both"]
DEPTH, DEEPEST = 3, 8
LIMIT = 50
_MOST_REACHED = 200
_MOST_NOTES = 20
_MOST_CANDIDATES = 20
_WIDEST_GUESS = 3  # a guess among more symbols than this is listed, but not followed further
_DEPENDS_ON = (*CALLS, "extends")
_AFFECTS = (*_DEPENDS_ON, "references", "overrides")
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|spec)[/_.](?!.*conftest)|[._](?:test|spec)s?\.\w+$"
)


@dataclass
class Answer:
    """Titled lists, as JSON and as lines. Each is cut to a limit, and the answer says so."""

    lines: list[str]
    json: dict[str, Any] = field(default_factory=dict)

    def add(self, key: str, items: Sequence[tuple[object, str]], limit: int) -> None:
        self.json[key] = [value for value, _ in items[:limit]]
        self.lines += titled(key.replace("_", " ").capitalize(), [t for _, t in items[:limit]])
        if len(items) > limit:
            self.cut(f"{len(items) - limit:,} more of {key} were cut.")

    def cut(self, remark: str) -> None:
        self.json.setdefault("cut", []).append(remark)
        self.lines.append(remark)

    def add_notes(self, graph: Graph, symbols: Iterable[Symbol]) -> "Answer":
        found = mentions.about(mentions.current(graph.home), symbols)
        keys = ("id", "text", "path", "status")
        items = [({key: getattr(note, key) for key in keys}, note.describe()) for note in found]
        self.add("notes", items, _MOST_NOTES)
        return self


def edges(graph: Graph) -> list[dict[str, Any]]:
    places = {s.id: {"name": s.name, "path": s.path, "line": s.line} for s in graph.symbols("1")}
    rows = graph.db.execute(
        "SELECT source, target, line, min(guess) FROM links"
        " WHERE kind = 'calls' AND target IN (SELECT id FROM symbols) GROUP BY 1, 2, 3"
    )
    order = {id: number for number, id in enumerate(places)}
    return [
        {"from": places[source], "to": places[target], "line": line, "guess": bool(guess)}
        for source, target, line, guess in sorted(
            rows, key=lambda r: (order[r[0]], r[2], order[r[1]])
        )
    ]


def choose(graph: Graph, written: str) -> list[Symbol]:
    """One symbol, with its overloads or other definitions in the same file."""
    from dormouse.code.index import follow

    found = graph.find(written) or graph.find(written, any_case=True) or follow(graph, written)
    for is_better in (
        lambda s: "." in written and s.name == written,
        lambda s: s.kind != "module",
        lambda s: s.kind != "variable",
        lambda s: not s.path.endswith(".d.ts"),
    ):
        found = list(filter(is_better, found)) or found
    if not found:
        raise NotFoundError(
            f"{graph.root} has no symbol or file {shortened(written, 80)}. "
            "Give the end of a dotted name or a path, or recall it by other words."
        )
    if len({(symbol.name, symbol.path) for symbol in found}) > 1:
        found = list({(symbol.name, symbol.path): symbol for symbol in found}.values())
        listed = [f"{s.name} ({s.path}:{s.line})" for s in found[:_MOST_CANDIDATES]]
        more = f" and {len(found) - len(listed):,} more" if len(found) > len(listed) else ""
        raise RefusedError(
            f"{written} is ambiguous: {', '.join(listed)}{more}. Give one name, or its path:line."
        )
    return found


def context(graph: Graph, written: str, limit: int = LIMIT) -> Answer:
    chosen = choose(graph, written)
    symbol = chosen[-1]  # the definition comes after its overloads
    answer = Answer([f"{symbol.describe()} ({symbol.kind}, in {graph.root})"])
    answer.json["symbol"] = entry(symbol, kind=symbol.kind, first=symbol.first, last=symbol.last)[0]
    in_file, holder = graph.symbols("path = ?", symbol.path), symbol.name.rpartition(".")[0]
    for key, kinds, incoming in (
        ("callers", CALLS, True),
        ("callees", CALLS, False),
        ("extends", ("extends", "overrides"), False),
        ("extended_by", ("extends", "overrides"), True),
        ("references", ("references", "imports"), True),
    ):
        links = [link for one in chosen for link in graph.links(one.id, kinds, incoming=incoming)]
        if symbol.kind == "module" and "imports" in kinds:  # to import a name is to import its file
            links += (k for s in in_file for k in graph.links(s.id, ["imports"], incoming=True))
            links = list({link.symbol: link for link in links}.values())
        answer.add(key, [_linked(link, incoming) for link in links], limit)
    siblings = [s for s in in_file if s.name.rpartition(".")[0] == holder and s not in chosen]
    siblings.sort(key=lambda s: s.kind == "variable")
    answer.add("siblings", [entry(s) for s in siblings if s.kind != "module"], limit)
    sql = "SELECT DISTINCT name FROM edges WHERE file = ? AND kind = 'unresolved' ORDER BY line"
    module = next(s for s in in_file if s.kind == "module")
    names = graph.db.execute(sql, (module.id,))
    answer.add("unresolved_imports", [(name, name) for (name,) in names], limit)
    return answer.add_notes(graph, graph.members(symbol))


def impact(graph: Graph, written: str, direction: Direction = "up", depth: int = DEPTH) -> Answer:
    chosen = choose(graph, written)
    start = graph.members(chosen[0])
    graph.record_question(symbol.path for symbol in chosen)
    subject = f"{chosen[-1].describe()} (in {graph.root})"
    answer = Answer([f"Impact of {subject}, {direction} to depth {depth}."])
    reached: dict[int, tuple[int, Link]] = {}
    for way in ("up", "down") if direction == "both" else (direction,):
        for id, found in reach(graph, start, depth, answer, _MOST_REACHED, up=way == "up").items():
            reached[id] = min(found, reached.get(id, found))
    answer.add("symbols", reached_entries(reached.values()), _MOST_REACHED)
    answer.lines += [] if reached else ["Nothing in the graph is linked to it that way."]
    return answer.add_notes(graph, start)


def reach(
    graph: Graph, start: Sequence[Symbol], depth: int, answer: Answer, most: int, *, up: bool = True
) -> dict[int, tuple[int, Link]]:
    """Breadth first, until there are `most`, guesses aside. What a guess leads to is a guess."""
    own = {symbol.id for symbol in start}
    reached: dict[int, tuple[int, Link]] = {}
    level, sure = [Link(symbol, 0, 0) for symbol in start], 0
    for distance in range(1, depth + 1):
        following = []
        for near in sorted(level, key=lambda link: link.guess):
            if distance > 1 and (len(reached) if near.guess else sure) > most:
                answer.cut(f"The search was cut short at depth {distance}.")
                break
            kinds = _AFFECTS if up else _DEPENDS_ON
            imports = ("imports",) if near.symbol.kind == "module" and distance == 1 else ()
            for link in graph.links(near.symbol.id, kinds + imports, incoming=up):
                link = link._replace(guess=max(link.guess, near.guess))
                known = reached.get(link.symbol.id)
                if link.symbol.id not in own and (not known or known[1].guess > link.guess == 0):
                    reached[link.symbol.id] = (distance, link)
                    sure += not link.guess
                    following += [link] if link.guess <= _WIDEST_GUESS else []
        level = following
    return reached


def reached_entries(reached: Iterable[tuple[int, Link]]) -> list[tuple[object, str]]:
    ordered = sorted(
        reached, key=lambda r: (r[1].guess > 0, r[0], r[1].symbol.path, r[1].symbol.line)
    )
    return [
        entry(link.symbol, depth=depth, **({"guess": True} if link.guess else {}))
        for depth, link in ordered
    ]


def is_test(symbol: Symbol) -> bool:
    """In JavaScript a test has no name, so it is the module that calls."""
    return bool(_TEST_FILE.search(symbol.path)) or ".tests." in symbol.name


def entry(symbol: Symbol, **more: object) -> tuple[object, str]:
    told = (key if value is True else f"{key} {value}" for key, value in more.items() if value)
    details = ", ".join(told).replace("_", " ")
    fields = {"name": symbol.name, "path": symbol.path, "line": symbol.line, **more}
    return fields, symbol.describe() + (f" ({details})" if details else "")


def _linked(link: Link, incoming: bool) -> tuple[object, str]:
    where = {"on_line": link.line} if incoming and link.line else {}
    return entry(link.symbol, **where, guess=bool(link.guess))
