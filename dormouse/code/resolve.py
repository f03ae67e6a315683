"""From one file's uses to edges, by working out what each expression may be."""

from collections.abc import Callable, Iterable, Iterator
from posixpath import splitext
from typing import NamedTuple
from zlib import crc32

from dormouse.code.extract import ATTACHED, Chain, Outline, Use
from dormouse.code.languages import IMPLICIT, LANGUAGES, Layout

Edge = tuple[str, int, int | None, str | None, int, bool]
"""Kind, source, target (or else a name), line, and whether it is a guess."""
Target = tuple[str, int | None, str | None, bool]
"""An edge without its source and line."""

_DEEPEST = 30
_SYMBOLS = ("class", "function", "variable")
PATHS = 1
"""Stands for the scope in a dependency on which files there are."""


class Value(NamedTuple):
    kind: str
    """A scope's kind, `instance`, or one of those below."""
    path: str = ""
    id: int = 0
    nesting: int = 0
    """How many collections deep it is: 1 for a list of them."""


Values = tuple[Value, ...]
_UNKNOWN, _OUTSIDE, _OPEN = Value("unknown"), Value("outside"), Value("open")
_CONSTANTS = {f"<{v.kind}>": (v,) for v in (_UNKNOWN, _OUTSIDE, _OPEN, Value("none"))}


def dependency(scope: int, name: str) -> int:
    return scope ^ crc32(name.encode())


def _written(chain: Chain) -> str:
    first, rest = str(chain[0]).removeprefix("@"), [step for step in chain[1:] if step[0] != "<"]
    return ".".join([first.removesuffix(".") if rest else first, *rest])


class Resolver:
    """For one file. Nothing is shared between files, so their order cannot change the result."""

    def __init__(
        self,
        path: str,
        layout: Layout,
        outline_of: Callable[[str], Outline],
        attaching: Callable[[str], list[str]],
    ) -> None:
        """`attaching` gives the files that define a "Type.member" outside its type."""
        self._path, self.language, self._layout = path, LANGUAGES[splitext(path)[1]], layout
        self._outline_of, self._attaching = outline_of, attaching
        self._asked: set[tuple[int, str]] = set()
        self._bindings: dict[tuple[int, str], Values] = {}
        self._members: dict[tuple[int, str], Values] = {}
        self._modules: dict[tuple[str, str], Values] = {}
        self._lineages: dict[int, Values] = {}
        self._depth = 0
        layout.asked.clear()

    def dependencies(self) -> set[int]:
        """Every binding and path that was looked for, found or not."""
        paths = ((PATHS, ending) for ending in self._layout.asked)
        return {dependency(*asked) for asked in (*self._asked, *paths)}

    def edges(self, uses: Iterable[Use]) -> Iterator[Edge]:
        outline = self._outline_of(self._path)
        inner = (names for scope, names in outline.bindings.items() if scope != outline.module)
        local = set().union(*inner)
        known: dict[tuple[str, int, Chain], list[Target]] = {}
        referred = set()
        for kind, source, scope, chain, line in uses:
            # Most names mean the same all over a file, so they are worked out once.
            key = (kind, scope if chain[0] in local else outline.module, chain)
            if key not in known:
                known[key] = list(self.targets(*key))
            for link, target, name, guess in known[key]:
                if link == "references":  # one for each symbol is enough
                    if target == source or (source, target) in referred:
                        continue
                    referred.add((source, target))
                yield link, source, target, name, line, guess
        yield from self._inheritance()

    def targets(self, kind: str, scope: int, chain: Chain) -> Iterator[Target]:
        named: list[Value] = []
        values = self._evaluate(self._path, scope, chain, named)
        if kind == "calls":
            yield from self._callees(chain, values)
            named += [value for value in values if value.kind == "variable"]
        elif kind == "references":
            named += values
        elif found := [value for value in values if value.id]:
            yield from ((kind, v.id, None, False) for v in found if v.kind != "instance")
        else:
            yield "unresolved", None, _written(chain), False
        for value in named:
            if value.kind in _SYMBOLS:
                yield "references", value.id, None, False

    def _callees(self, chain: Chain, values: Values) -> Iterator[Target]:
        targets = set()
        for value in values:
            if value.kind == "class" and not value.nesting:
                made = self._member(value, self.language.constructor)
                if constructor := next((one for one in made if one.kind == "function"), None):
                    yield "creates", value.id, None, False
                targets.add((constructor or value).id)
            elif value.kind == "function" and self._outline_of(value.path).scopes[value.id][2]:
                targets.add(value.id)
        for id in targets:
            yield "calls", id, None, len(targets) > 1 or _UNKNOWN in values
        is_open = _UNKNOWN in values or _OPEN in values or not (targets or _OUTSIDE in values)
        if is_open and isinstance(name := chain[-1], str) and name[0] not in "<@":
            yield "named", None, name if len(chain) == 1 else f".{name}", True

    def _inheritance(self) -> Iterator[Edge]:
        outline = self._outline_of(self._path)
        for names in outline.bindings.values():
            for name, bindings in names.items():
                member = name.rpartition(".")[2]
                if member == "<base>":
                    for inner, chain in bindings:
                        bases = self._classes(self._evaluate(self._path, inner, chain))
                        for heir in self._classes(self._name(self._path, inner, "<class>")):
                            for base in bases:
                                if base != heir:
                                    yield "extends", heir.id, base.id, None, 0, False
        for id, (parent, kind, name) in outline.scopes.items():
            is_member = parent and outline.scopes[parent][1] == "class"
            is_member = is_member or "<class>" in outline.bindings.get(id, ())
            if kind == "function" and is_member and name != self.language.constructor:
                for owner in self._classes(self._name(self._path, id, "<class>")):
                    for base in self._lineage(owner)[1:]:
                        for value in self._own(base, name):
                            if value.kind == "function" and value.id != id:
                                yield "overrides", id, value.id, None, 0, False

    def _evaluate(
        self, path: str, scope: int, chain: Chain, named: list[Value] | None = None
    ) -> Values:
        """`named` collects what is passed on the way, such as `Config` in `Config.load`."""
        start = chain[0]
        if isinstance(start, int):
            values: Values = (Value(self._outline_of(path).scopes[start][1], path, start),)
        elif start[0] == "@":
            missing = _UNKNOWN if start.startswith("@.") else _OUTSIDE
            values = self._import(path, start[1:]) or (missing,)
        else:
            values = _CONSTANTS.get(start) or self._name(path, scope, start)
        for step in chain[1:]:
            if named is not None and step[0] != "<":
                named += values
            if len(values) == 1:
                values = self._step(values[0], step) or (_UNKNOWN,)
            else:
                found = [new for value in values for new in self._step(value, step)]
                if values[0].kind == "variable" and step[0] != "<":
                    found = [*self._member(values[0], step)] or found  # as in `app.use = …`
                values = tuple(dict.fromkeys(found)) or (_UNKNOWN,)
        return values

    def _step(self, value: Value, step: str) -> Values:
        kind, path, id, nesting = value
        if kind == "unknown":
            return (value,)
        if step == "<many>":
            return (Value(kind, path, id, nesting + 1),) if kind != "variable" else ()
        if step == "<item>":
            if nesting:
                return (Value(kind, path, id, nesting - 1),)
            return (value,) if kind in ("class", "function") else ()  # with type arguments
        if step == "<new>":
            is_type = kind in ("class", "function")
            return (Value("instance", path, id, nesting) if is_type else value,)
        if step == "<default>":
            return (*self._bound(path, id, "default"), value) if id else (value,)
        if nesting or kind == "outside":
            return (_UNKNOWN if step == "<call>" else _OUTSIDE,)
        if step == "<call>":
            if kind == "class":
                return (Value("instance", path, id),)
            return self._bound(path, id, "<return>") if kind == "function" else ()
        if step == "<get>":  # a property is used like a variable
            return (
                Value("variable", path, id),
                *(self._bound(path, id, "<return>") or (_UNKNOWN,)),
            )
        if step == "<super>":
            return (Value("super", path, id),)
        return self._member(value, step) if id else ()

    def _name(self, path: str, scope: int, name: str) -> Values:
        """What a bare name means in a scope."""
        outline, inner = self._outline_of(path), scope
        while scope:
            parent, kind, _ = outline.scopes[scope]
            if kind == "module":
                found = self._member(Value(kind, path, scope), name)
            elif kind != "class" or scope == inner or name == "<class>":
                found = self._bound(path, scope, name)
            else:
                found = ()
            if found:
                return found
            scope = parent
        package = self._bound(path, outline.module, "<package>")
        found = tuple(v for file in package for v in self._bound(file.path, file.id, name))
        return found or (_UNKNOWN if name == "<class>" else _OUTSIDE,)

    def _bound(self, path: str, scope: int, name: str) -> Values:
        """Empty too while it is being worked out, so in `x = x` the second is the outer one."""
        key = (scope, name)
        if path != self._path:
            self._asked.add(key)
        if key in self._bindings:
            return self._bindings[key]
        names = self._outline_of(path).bindings.get(scope)
        if not names or name not in names:
            return ()
        if self._depth > _DEEPEST:
            return (_UNKNOWN,)
        self._bindings[key] = ()
        self._depth += 1
        found = [v for inner, chain in names[name] for v in self._evaluate(path, inner, chain)]
        self._depth -= 1
        self._bindings[key] = values = tuple(dict.fromkeys(found))
        return values

    def _member(self, value: Value, name: str) -> Values:
        if value.kind != "module":
            for owner in self._lineage(value)[1 if value.kind == "super" else 0 :]:
                if found := self._own(owner, name):
                    return found
            return ()
        path, key = value.path, (value.id, name)
        if found := self._bound(path, value.id, name):
            return found
        if key not in self._members:
            self._members[key] = ()
            others = (v for v in self._bound(path, value.id, "*") if v.id)
            self._depth += 1
            found = tuple(dict.fromkeys(v for other in others for v in self._member(other, name)))
            self._depth -= 1
            self._members[key] = found or self._import(path, IMPLICIT + name)
        return self._members[key]

    def _own(self, owner: Value, name: str) -> Values:
        """A member that is not inherited: in the type's body, or attached to it anywhere."""
        if owner.kind == "class" and (found := self._bound(owner.path, owner.id, name)):
            return found
        if self.language.family == "python":
            return ()
        if (key := (owner.id, name)) not in self._members:
            self._members[key] = ()
            full = f"{self._outline_of(owner.path).scopes[owner.id][2]}.{name}"
            self._asked.add((ATTACHED, full))
            self._members[key] = tuple(
                value
                for path in self._attaching(full)
                for scope, chain in self._outline_of(path).bindings[ATTACHED][full]
                if owner in self._bound(path, scope, "<class>")
                for value in self._evaluate(path, scope, chain)
            )
        return self._members[key]

    def _lineage(self, value: Value) -> Values:
        """A type and its ancestors, in the order in which members are looked for."""
        if value.id not in self._lineages:
            own = Value(self._outline_of(value.path).scopes[value.id][1], value.path, value.id)
            self._lineages[value.id] = (own,)
            bases = self._classes(self._own(own, "<base>"))
            self._depth += 1
            above = [one for base in bases for one in self._lineage(base) if one != own]
            self._depth -= 1
            # An ancestor that two bases share comes after both.
            self._lineages[value.id] = (own, *reversed(dict.fromkeys(reversed(above))))
        return self._lineages[value.id]

    def _classes(self, values: Values) -> list[Value]:
        """An instance stands for its class: Go inherits by embedding one."""
        types = (v for v in values if v.kind in ("class", "instance") and not v.nesting)
        return [Value("class", value.path, value.id) for value in types]

    def _import(self, path: str, spec: str) -> Values:
        if (path, spec) not in self._modules:
            files = [path] if spec == "<self>" else self._layout.imported(self.language, path, spec)
            found = tuple(Value("module", file, self._outline_of(file).module) for file in files)
            self._modules[path, spec] = found
        return self._modules[path, spec]
