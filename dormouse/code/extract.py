"""One file's symbols, bindings and uses, read through its language's query.

queries/README.md describes what a query may capture. Nothing here looks at another file.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from functools import cache
from importlib import import_module
from itertools import accumulate, pairwise
from pathlib import Path
from posixpath import dirname
from typing import Any, NamedTuple

import tree_sitter
from tree_sitter import Node

from dormouse.code.graph import Symbol
from dormouse.code.languages import Language, module_name
from dormouse.code.sources import id_of

Chain = tuple[Any, ...]
"""An expression: a name, an "@import" or a definition's id, then members and <steps>."""
Use = tuple[str, int, int, Chain, int]
"""The kind of edge, the symbol and scope that it is in, what it names, and its line."""
Match = dict[str, Any]
"""A pattern's captures, each a list of nodes, together with its settings."""

UNKNOWN: Chain = ("<unknown>",)
ATTACHED = 0
"""The scope of "Type.member", for members that are defined outside their type."""
_LONGEST_CHAIN = 24
_DOTTED = re.compile(rb"(?!\d)[\w$\x80-\xff]+(?:\.[\w\x80-\xff]+)*")
_TOP = re.compile(
    rb"^(?:@.*\n)*(?:async|def|class|func|fn|pub|impl|function|export)\b", re.MULTILINE
)
_PATH_BACKWARDS = re.compile(rb"\((\w+(?:(?:\.|::)\w+)*)([.:]?)")
_SIMPLE = re.compile(
    r"^\(?\((?P<type>\w+) (?:(?P<of>\w+): )?\(_\) @of"
    r"(?: (?P<member>\w+): \(_\) @member)?\) @expression"
    r'(?: \(#set! then "(?P<then>[^"]+)"\)\))?$',
    re.MULTILINE,
)
_ROLES = {
    "definition",
    "expression",
    "bind",
    "call",
    "reference",
    "import",
    "prefixed",
    "package",
    "used",
}


class Outline(NamedTuple):
    """What other files can depend on. It has no line numbers, so most edits leave it as it was."""

    module: int
    scopes: dict[int, tuple[int, str, str]]
    """The parent, kind and name of each."""
    bindings: dict[int, dict[str, list[tuple[int, Chain]]]]
    """By scope and name: the expressions assigned, each with the scope that it is written in."""


class Extracted(NamedTuple):
    outline: Outline
    symbols: list[Symbol]
    uses: list[Use]
    has_errors: bool


def extract(path: str, language: Language, source: bytes) -> Extracted:
    return _Extractor(path, language, source).result()


@cache
def grammar(language: Language) -> tree_sitter.Language:
    package, function = language.grammar.split(".")
    return tree_sitter.Language(getattr(import_module(package), function)())


@cache
def _query(language: Language) -> tuple[tree_sitter.Query, list[Match], dict[str, list[Match]]]:
    """With each pattern's settings, and by node type the simple patterns that were taken out.

    Most expressions are never needed, so reading their fields on demand is much the quicker way.
    """
    files = (Path(__file__).with_name("queries") / f"{name}.scm" for name in language.queries)
    text = "".join(file.read_text("utf-8") for file in files)
    simple = defaultdict(list)
    for found in _SIMPLE.finditer(text):
        simple[found["type"]].append(
            {**found.groupdict(), "then": (*(found["then"] or "").split(),)}
        )
    query = tree_sitter.Query(grammar(language), _SIMPLE.sub("", text))
    settings: list[Match] = [dict(query.pattern_settings(n)) for n in range(query.pattern_count)]
    settings = [{**s, "then": tuple(s["then"].split())} if "then" in s else s for s in settings]
    return query, settings, dict(simple)


def _parse(language: Language, source: bytes) -> list[Node]:
    """After an error each top-level definition is parsed apart, or it could swallow the next."""
    parser = tree_sitter.Parser(grammar(language))
    if not (root := parser.parse(source).root_node).has_error:
        return [root]
    roots, row = [], 0
    for start, end in pairwise([0, *(m.start() for m in _TOP.finditer(source, 1)), len(source)]):
        first, row = row, row + source.count(b"\n", start, end)
        parser.included_ranges = [tree_sitter.Range((first, 0), (row + 1, 0), start, end)]
        roots.append(parser.parse(source).root_node)
    return roots


class _Extractor:
    def __init__(self, path: str, language: Language, source: bytes) -> None:
        self._path, self._source = path, source
        roots = _parse(language, source)
        self._has_errors = any(root.has_error for root in roots)
        self._expressions: dict[int, list[Match]] = defaultdict(list)
        self._matches: dict[str, list[Match]] = defaultdict(list)
        query, settings, self._simple = _query(language)
        by_pattern: dict[int, list[Match]] = defaultdict(list)
        for root in roots:
            for pattern, match in tree_sitter.QueryCursor(query).matches(root):
                by_pattern[pattern].append(match)
        for pattern, matches in sorted(by_pattern.items()):
            if settings[pattern]:
                for match in matches:
                    match |= settings[pattern]
            for role in matches[0].keys() & _ROLES:
                self._matches[role] += matches
        for match in self._matches["expression"]:
            self._expressions[match["expression"][0].id].append(match)

        self._module = module = id_of(path)
        self._outline = Outline(module, {module: (0, "module", "")}, {})
        self._ranks: dict[tuple[int, str], int] = {}
        self._chains: dict[int, list[Chain]] = {}
        self._starts, self._scopes = [0], [module]  # which scope each stretch of bytes is in
        self._within = {module: module}  # the symbol that each scope belongs to
        self._variables: list[tuple[int, int, int]] = []  # the bytes and id of each top-level one
        name, last = module_name(path), source.count(b"\n", 0, -1) + 1
        self._symbols = {module: Symbol(module, name, path, 1, 1, last, "module")}
        self._prefixes = {module: name}
        for match in self._matches["package"]:
            self._prefixes[module] = module_name(dirname(path)) or self._text(match["package"][0])

    def result(self) -> Extracted:
        self._define_scopes()
        for match in self._matches["bind"]:
            self._bind_match(match)
        self._variables.sort()
        return Extracted(self._outline, [*self._symbols.values()], self._uses(), self._has_errors)

    def _define_scopes(self) -> None:
        merged: dict[int, Match] = defaultdict(dict)
        for match in self._matches["definition"]:
            merged[match["definition"][0].id] |= match
        found = [(match["definition"][0], match) for match in merged.values() if "kind" in match]
        found.sort(key=lambda one: (one[0].start_byte, -one[0].end_byte))
        enclosing = [(self._module, len(self._source) + 1)]
        repeats: Counter[tuple[object, ...]] = Counter()

        def close(position: int) -> None:
            while enclosing[-1][1] <= position:
                self._starts.append(enclosing.pop()[1])
                self._scopes.append(enclosing[-1][0])

        for node, match in found:
            close(node.start_byte)
            parent, kind, name = enclosing[-1][0], match["kind"], self._name(match)
            # With no position in it, an id stays the same when lines move.
            repeats[key := (parent, kind, name, self._owner(match))] += 1
            id = id_of(key, repeats[key])
            enclosing.append((id, node.end_byte))
            self._starts.append(node.start_byte)
            self._scopes.append(id)
            self._outline.scopes[id] = (parent, kind, name)
            self._chains[node.id] = [(id,)]
            self._within[id] = id if name else self._within[parent]
            if kind == "class":
                self._bind(id, "<class>", id, [(id,)])
            if name:
                self._add_symbol(id, parent, kind, match.get("whole", [node])[0], match)
                self._attach(parent, id, name, [(id, *match.get("then", ()))], match)
        close(len(self._source))

    def _add_symbol(self, id: int, parent: int, kind: str, node: Node, match: Match) -> None:
        owner = self._owner(match)
        if kind == "function" and (owner or self._outline.scopes[parent][1] == "class"):
            kind = "method"
        kind = "namespace" if kind == "module" else kind
        parts = (self._prefixes[self._within[parent]], owner, self._name(match))
        self._prefixes[id] = name = ".".join(filter(None, parts))
        line = match.get("name", [node])[0].start_point[0] + 1
        first, last = min(line, node.start_point[0] + 1), node.end_point[0] + 1
        self._symbols[id] = Symbol(id, name, self._path, line, first, last, kind)

    def _bind_match(self, match: Match) -> None:
        node = match["bind"][0]
        scope = target = self._scope_at(node)
        while "in" in match and target and self._outline.scopes[target][1] != match["in"]:
            target = self._outline.scopes[target][0]
        if not target:
            return
        name, chains = self._name(match), self._value(match)
        if not name:  # an import that is known by the end of its path
            name = re.sub(r"[/.]v\d+$", "", chains[0][0][1:]).rpartition("/")[2].removeprefix("go-")
        if "symbol" in match and self._outline.scopes[target][1] in ("module", "class"):
            known = self._outline.bindings.get(target, {}).get(name, ())
            starts = [chain[0] for chain in (*chains, *(chain for _, chain in known))]
            if not any(start in self._symbols or str(start)[0] == "@" for start in starts):
                id = id_of(target, name)
                self._outline.scopes[id] = (target, "variable", name)
                self._add_symbol(id, target, "variable", node, match)
            if (id := id_of(target, name)) in self._symbols:
                chains = [(id,), *chains]
                if scope == self._module:
                    self._variables.append((node.start_byte, node.end_byte, id))
        self._attach(target, scope, name, chains, match)

    def _attach(self, target: int, scope: int, name: str, value: list[Chain], match: Match) -> None:
        if "owner" in match:
            self._bind(scope, "<class>", target, self._chains_of(match["owner"][0]))
            target, name = ATTACHED, f"{self._owner(match)}.{name}"
        self._bind(target, name, scope, value, int(match.get("rank", 0)))

    def _bind(self, target: int, name: str, scope: int, value: list[Chain], rank: int = 0) -> None:
        """Of one name's bindings only those of the highest rank count, such as declared types."""
        names = self._outline.bindings.setdefault(target, {})
        highest = self._ranks.get((target, name))
        if highest is None or rank > highest:
            names[name], self._ranks[target, name] = [(scope, chain) for chain in value], rank
        elif rank == highest:
            names[name] += [(scope, chain) for chain in value if (scope, chain) not in names[name]]

    def _uses(self) -> list[Use]:
        """Most repeat an earlier one's text, which is compared before any other work is done."""
        starts, scopes, source, within = self._starts, self._scopes, self._source, self._within
        module, variables = self._module, self._variables

        def outside_functions(at: int) -> int:
            """A variable depends on what its value uses, as in `Page = memo(() => title())`."""
            number = bisect_left(variables, (at + 1,)) - 1
            return variables[number][2] if number >= 0 and at < variables[number][1] else module

        lines = [0, *accumulate(map(len, source.splitlines(keepends=True)))]  # where each starts
        uses: list[Use] = []
        known: dict[bytes, list[Chain]] = {}
        called, referred = set(), set()
        for match in self._matches["import"]:
            scope, line = self._scope_at(match["import"][0]), match["import"][0].end_point[0] + 1
            uses += [("imports", within[scope], scope, chain, line) for chain in self._value(match)]
        for match in self._matches["used"]:
            scope, line = self._scope_at(match["name"][0]), match["name"][0].end_point[0] + 1
            outer = self._outline.scopes[scope][0]
            uses.append(("references", within[scope], outer, (self._name(match),), line))
        for match in self._matches["call"]:
            node = match["call"][0]
            called.add(span := (node.start_byte, node.end_byte))
            scope, text = scopes[bisect_right(starts, span[0]) - 1], source[span[0] : span[1]]
            chains = known.get(text) or known.setdefault(text, self._chains_of(node))
            user = outside_functions(span[0]) if within[scope] == module else within[scope]
            for chain in self._from_tokens(node) if "tokens" in match else chains:
                # Of a call on several lines, the line that has the name.
                uses.append(("calls", user, scope, chain, bisect_left(lines, span[1])))
        local = self._local_names()
        for match in self._matches["reference"]:
            node = match["reference"][0]
            start, end = span = node.start_byte, node.end_byte
            if (text := source[start:end]) in local or span in called:
                continue
            scope = scopes[bisect_right(starts, start) - 1]
            user = outside_functions(start) if within[scope] == module else within[scope]
            if (key := (user, scope, text)) not in referred:
                referred.add(key)
                for chain in known.get(text) or known.setdefault(text, self._chains_of(node)):
                    uses.append(("references", user, scope, chain, bisect_left(lines, end)))
        return uses

    def _from_tokens(self, name: Node) -> list[Chain]:
        """The path that ends in this name, where the grammar gives no expression."""
        backwards = self._source[max(name.end_byte - 200, 0) : name.end_byte + 1][::-1]
        if not (found := _PATH_BACKWARDS.match(backwards)):
            return []
        steps = tuple(re.split(r"\.|::", found[1][::-1].decode()))
        return [(*UNKNOWN, *steps) if found[2] else steps]

    def _local_names(self) -> set[bytes]:
        """Those that this file binds only to variables inside functions."""
        names = {name for bound in self._outline.bindings.values() for name in bound}
        symbols = (symbol.word for symbol in self._symbols.values())
        top = self._outline.bindings.get(self._module, {})
        imports = (self._name(match) for match in self._matches["import"])
        return {name.encode() for name in names.difference(symbols, top, imports)}

    def _value(self, match: Match, depth: int = 0) -> list[Chain]:
        steps: Chain = match.get("then", ())
        if "member" in match:
            steps = (self._text(match["member"][0]), *steps)
        if "module" in match:
            # An address may have a password or a token in it.
            spec = re.sub(r"(?<=//).*@|\?.*", "", self._text(match["module"][0]).strip("\"'`"))
            return [(f"@{spec}", *steps)]
        if "from" in match:
            return [(f"@{match['from']}", *steps)]
        if "of" not in match:
            return [steps or UNKNOWN]
        chains = [chain + steps for chain in self._chains_of(match["of"][0], depth + 1)]
        if "import" in match:
            at = match["import"][0].start_byte
            lists = [(m["prefixed"][0].byte_range, m["of"][0]) for m in self._matches["prefixed"]]
            for (start, end), prefix in sorted(lists, key=lambda one: one[0], reverse=True):
                if start <= at < end:
                    chains = [self._chains_of(prefix)[0] + chain for chain in chains]
        return chains

    def _chains_of(self, node: Node, depth: int = 0) -> list[Chain]:
        """More than one if the expression has alternatives."""
        if (id := node.id) in self._chains:
            return self._chains[id]
        found: list[Chain] = []
        if depth > _LONGEST_CHAIN:
            return [UNKNOWN]
        if matches := self._expressions.get(id):
            for match in [match for match in matches if "rank" in match] or matches:
                found += self._value(match, depth)
        elif dotted := _DOTTED.fullmatch(self._source, node.start_byte, node.end_byte):
            return [tuple(dotted[0].decode().split("."))]
        else:
            for pattern in self._simple.get(node.type, ()):
                steps = pattern["then"]
                if member := pattern["member"] and node.child_by_field_name(pattern["member"]):
                    steps = (self._text(member), *steps)
                field = pattern["of"]
                for inner in node.children_by_field_name(field) if field else node.named_children:
                    found += [chain + steps for chain in self._chains_of(inner, depth + 1)]
        return found[:_LONGEST_CHAIN] or [UNKNOWN]

    def _scope_at(self, node: Node) -> int:
        return self._scopes[bisect_right(self._starts, node.start_byte) - 1]

    def _name(self, match: Match) -> str:
        return self._text(match["name"][0]) if "name" in match else str(match.get("as", ""))

    def _owner(self, match: Match) -> str:
        if "owner" not in match:
            return ""
        names = [step for step in self._chains_of(match["owner"][0])[0] if str(step).isidentifier()]
        return str(names[-1]) if names else "impl"

    def _text(self, node: Node) -> str:
        """After a syntax error, the parser may supply a node that has no text."""
        return self._source[node.start_byte : node.end_byte].decode() or "?"
