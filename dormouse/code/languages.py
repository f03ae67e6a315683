"""The languages: each has a grammar, a query in queries/, and a rule from imports to files."""

import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from posixpath import basename, commonpath, dirname, join, normpath, splitext
from typing import NamedTuple

MANIFESTS = ("go.mod", "Cargo.toml", "package.json", "tsconfig.json", "jsconfig.json")
IMPLICIT = "::"
"""Before a name that a module does not define, and may have without importing it."""

_SCRIPTS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_RUST_ROOTS = ("mod.rs", "lib.rs", "main.rs")


def endings(path: str) -> Iterator[tuple[str, str]]:
    """Each ending of a path and of its folders, with the whole. A folder ends in a slash."""
    parts = re.findall(r"[^/]+/?", path)
    for last in range(len(parts), 0, -1):
        whole = "".join(parts[:last])
        yield from (("".join(parts[first:last]), whole) for first in range(last))


class Layout:
    """A repository's paths. `asked` collects the endings that answers have depended on."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self.root = root
        self.asked: set[str] = set()
        self._endings: dict[str, set[str]] = defaultdict(set)
        self._folders: dict[str, list[str]] = defaultdict(list)
        self._texts: dict[str, str] = {}
        self._imports: dict[object, tuple[list[str], set[str]]] = {}
        for path in sorted(paths):
            self._folders[dirname(path)].append(path)
            for ending, whole in endings(path):
                self._endings[ending].add(whole)

    def imported(self, language: "Language", importer: str, spec: str) -> list[str]:
        """The files of an import. Python's absolute ones are the same all over a folder."""
        is_shared = language.family == "python" and spec[:1].isalpha()
        if (key := (dirname(importer) if is_shared else importer, spec)) not in self._imports:
            earlier, self.asked = self.asked, set()
            self._imports[key] = language.modules(self, importer, spec), self.asked
            self.asked = earlier
        files, asked = self._imports[key]
        self.asked |= asked
        return files

    def ending(self, ending: str) -> list[str]:
        self.asked.add(ending)
        return sorted(self._endings.get(ending, ()))

    def first(self, paths: Iterable[str]) -> list[str]:
        """The first of them that exists, if any does."""
        for path in paths:
            path = normpath(path) + ("/" if path.endswith("/") else "")
            self.asked.add(path)
            if path in self._endings.get(path, ()):
                return [path]
        return []

    def nearest(self, path: str, *names: str) -> list[str]:
        """The closest file with one of these names, beside `path` or above it."""
        return self.first(str(up / name) for up in Path(path).parents for name in names)

    def inside(self, folder: str) -> list[str]:
        self.asked.add(f"{folder}/")
        return self._folders.get(folder, [])

    def declared(self, manifest: str, pattern: str) -> list[re.Match[str]]:
        if manifest not in self._texts:
            self._texts[manifest] = (self.root / manifest).read_text("utf-8", "replace")
        return list(re.finditer(pattern, self._texts[manifest], re.MULTILINE))

    def packages(self, manifest: str, pattern: str) -> dict[str, str]:
        """The folder of each such manifest, by the name that `pattern` finds in it."""
        found = self.ending(manifest)
        return {m[1]: dirname(path) for path in found for m in self.declared(path, pattern)[:1]}


def _python(layout: Layout, importer: str, spec: str) -> list[str]:
    if spec == "<fixtures>":
        return layout.nearest(importer, "conftest.py") if "test" in basename(importer) else []
    if spec.startswith(IMPLICIT):
        if basename(importer) != "__init__.py":
            return []
        spec = f".{spec.removeprefix(IMPLICIT)}"
    stem = spec.lstrip(".").replace(".", "/")
    top, _, rest = stem.partition("/")
    if dots := len(spec) - len(stem):
        stems = [join(dirname(importer), "../" * (dots - 1), stem)]
    elif top == layout.root.name and layout.first(["__init__.py"]):
        stems = [rest]
    else:
        is_standard = top in sys.stdlib_module_names
        roots = {
            root
            for form in (f"{top}/__init__.py", f"{top}.py", *([] if is_standard else [f"{top}/"]))
            for root in (path.removesuffix(form) for path in layout.ending(form))
            if not layout.first([f"{root}__init__.py"])
            # A package may be installed from anywhere. A lone file is found only from nearby.
            if importer.startswith(root) or root in ("src/", "lib/") or "__init__" in form
            if importer.startswith(root) or not is_standard
        }
        closest = sorted(roots, key=lambda r: (-len(commonpath([r, importer])), len(r), r))
        stems = [root + stem for root in closest]
    forms = ("/__init__.py", ".py", "/")
    found = layout.first(normpath(stem) + form for form in forms for stem in stems)
    return [f"{path}__init__.py" if path.endswith("/") else path for path in found]


def _script(layout: Layout, importer: str, spec: str) -> list[str]:
    if spec.startswith(IMPLICIT):
        return []
    stems = [join(dirname(importer), spec)]
    if not spec.startswith("."):
        stems = []
        for config in layout.nearest(importer, "tsconfig.json", "jsconfig.json"):
            urls = [m[1] for m in layout.declared(config, r'"baseUrl"\s*:\s*"([^"]*)"')]
            base = join(dirname(config), *urls[:1])
            for alias in layout.declared(config, r'"([^"*]+)(\*?)"\s*:\s*\[\s*"([^"*]*)'):
                if spec == alias[1] or (alias[2] and spec.startswith(alias[1])):
                    stems.append(join(base, alias[3] + spec.removeprefix(alias[1])))
            stems += [join(base, spec)] if urls else []
        for name, folder in layout.packages("package.json", r'"name"\s*:\s*"([^"]+)"').items():
            if f"{spec}/".startswith(f"{name}/"):
                stems += [join(folder, part, spec[len(name) + 1 :]) for part in ("src", "", "lib")]
    for package in layout.first(f"{stem}/package.json" for stem in stems):
        mains = layout.declared(package, r'"main"\s*:\s*"([^"]+)"')
        stems += [join(dirname(package), main[1]) for main in mains]
    # TypeScript imports a .ts file by the name of the .js that it will become.
    bare = [re.sub(r"\.[cm]?[jt]sx?$", "", normpath(stem)) for stem in stems]
    forms = (f"{stem}{part}{end}" for stem in bare for part in ("", "/index") for end in _SCRIPTS)
    return layout.first([*map(normpath, stems), *forms])


def _go(layout: Layout, importer: str, spec: str) -> list[str]:
    folders = [dirname(importer)] if spec == "." else []
    for name, folder in sorted(layout.packages("go.mod", r"^module\s+(\S+)").items()):
        if f"{spec}/".startswith(f"{name}/"):
            folders = [join(folder, spec[len(name) + 1 :]).rstrip("/")]
    with_tests = spec == "." and importer.endswith("_test.go")
    files = (path for folder in folders for path in layout.inside(folder) if path.endswith(".go"))
    return [path for path in files if with_tests or not path.endswith("_test.go")]


def _rust(layout: Layout, importer: str, spec: str) -> list[str]:
    own = dirname(importer) if basename(importer) in _RUST_ROOTS else importer.removesuffix(".rs")
    if spec.startswith(IMPLICIT):
        crates = layout.packages("Cargo.toml", r'^name\s*=\s*"([^"]+)"').items()
        named = (folder for name, folder in crates if IMPLICIT + name.replace("-", "_") == spec)
        return layout.first(join(folder, "src/lib.rs") for folder in named)
    if spec == "crate":
        is_root = basename(importer) in _RUST_ROOTS[1:]
        return (not is_root and layout.nearest(importer, *_RUST_ROOTS[1:])) or [importer]
    if spec == "super":
        return layout.first([f"{dirname(own)}.rs", *(join(dirname(own), n) for n in _RUST_ROOTS)])
    folders = (own, dirname(importer))
    return layout.first(join(f, spec + form) for f in folders for form in (".rs", "/mod.rs"))


class Language(NamedTuple):
    family: str
    """Languages of one family can call each other."""
    grammar: str
    """The package, and the function of it that returns the grammar."""
    queries: tuple[str, ...]
    modules: Callable[[Layout, str, str], list[str]]
    """The files that an import in a file refers to."""
    constructor: str = ""


_JAVASCRIPT = Language(
    "script",
    "tree_sitter_javascript.language",
    ("script", "javascript", "jsx"),
    _script,
    "constructor",
)
_TYPESCRIPT = _JAVASCRIPT._replace(
    grammar="tree_sitter_typescript.language_typescript", queries=("script", "typescript")
)
LANGUAGES = {
    ".py": Language("python", "tree_sitter_python.language", ("python",), _python, "__init__"),
    ".go": Language("go", "tree_sitter_go.language", ("go",), _go),
    ".rs": Language("rust", "tree_sitter_rust.language", ("rust",), _rust),
    ".tsx": _TYPESCRIPT._replace(
        grammar="tree_sitter_typescript.language_tsx", queries=("script", "typescript", "jsx")
    ),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
}


def language_of(path: str) -> Language | None:
    return LANGUAGES.get(splitext(path)[1])


def module_name(path: str) -> str:
    """Dotted, and without the parts that an import would not name."""
    stem = re.sub(r"/__init__\.py$|/(?:mod|lib)\.rs$|\.\w+$", "", path)
    return stem.removeprefix("src/").replace("/", ".")
