"""The code graph against the calls that six projects' own tests make, and its speed.

Run `make bench-code`. Downloads, traces and jedi's answers are kept in the folder that is given.
"""

import argparse
import ast
import json
import os
import random
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from dormouse.code import questions, repositories
from dormouse.code.extract import grammar
from dormouse.code.languages import LANGUAGES

TUNED_ON = ("click==8.1.8", "jinja2==3.1.6", "pyjwt==2.10.1", "tomlkit==0.13.2")
HELD_OUT = ("marshmallow==3.26.1", "h11==0.16.0")
TEST_NEEDS = ("simplejson", "trio")
JEDI_SAMPLE = 1000  # lines with a call, in each project
LARGE = ("sklearn", "rich", "pydantic", "spacy", "matplotlib", "scipy")
LINES = 500_000


def download(release: str, cache: Path) -> Path:
    folder = cache / release.replace("==", "-")
    if not folder.exists():
        with tempfile.TemporaryDirectory() as temporary:
            name = release.partition("==")[0]
            pip("download", "--no-deps", "--no-binary", name, "--dest", temporary, release)
            with tarfile.open(next(Path(temporary).glob("*.tar.gz"))) as archive:
                archive.extractall(temporary, filter="data")
            shutil.move(next(p for p in Path(temporary).iterdir() if p.is_dir()), folder)
    return folder


def pip(*arguments: str) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def trace(project: Path) -> dict:
    file, needs = project.with_name(f"{project.name}.trace.json"), project.with_name("needs")
    if not file.exists():
        if not needs.exists():
            pip("install", "--target", str(needs), *TEST_NEEDS)
        paths = [project / "src", project, needs, Path(__file__).parents[1]]
        environment = {"TRACE_ROOT": str(project), "TRACE_FILE": str(file)}
        environment |= {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        options = ["-q", "-p", "benchmarks.code_trace", "--continue-on-collection-errors"]
        ran = subprocess.run(
            [sys.executable, "-m", "pytest", *options, "-W", "ignore", "--tb=no"],
            cwd=project,
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )
        print(f"{project.name}: {ran.stdout.splitlines()[-1]}", file=sys.stderr)
    return json.loads(file.read_text())


class Truth:
    """What ran, read with Python's own parser. A place is a path and the line of a name."""

    def __init__(self, project: Path) -> None:
        traced = trace(project)
        self.ran = {tuple(line) for line in traced["lines"]}
        self.written = defaultdict(list)  # by a line: the name and column of each call there
        self.names, self.class_of, self.bases = {}, {}, defaultdict(set)
        starts, called_from = {}, defaultdict(set)
        for path in {path for path, _ in self.ran if path.endswith(".py")}:
            if not (project / path).exists():
                continue
            for node in ast.walk(ast.parse((project / path).read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                    self.names[path, node.lineno] = node.name
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    first = min(part.lineno for part in (node, *node.decorator_list))
                    starts[path, first] = (path, node.lineno)
                elif isinstance(node, ast.ClassDef):
                    self.class_of |= {(path, n.lineno): node.name for n in (node, *node.body)}
                    self.bases[node.name] |= {last_name(base) for base in node.bases}
                elif isinstance(node, ast.Call) and (name := last_name(node.func, False)):
                    line = (path, node.func.end_lineno)
                    self.written[line].append((name, node.func.end_col_offset - 1))
                    for reported in (node.lineno, node.func.end_lineno):
                        called_from[path, reported].add((line, name))
        self.real = defaultdict(set)  # by a line and a name: the functions that it reached
        for path, number, *start in traced["calls"]:
            if target := starts.get(tuple(start)):
                for line, name in called_from[path, number]:
                    if self.is_named(name, target):
                        self.real[line, name].add(target)

    def ancestors(self, name: str | None) -> set[str]:
        found = {name}
        while more := {base for one in found for base in self.bases.get(one, ())} - found:
            found |= more
        return found - {None}

    def is_named(self, name: str, target: tuple) -> bool:
        """Whether the target has that name, or is the constructor of the class that has."""
        own = self.names.get(target)
        is_constructor = own in ("__init__", "__new__")
        return own == name or (is_constructor and self.class_of.get(target) in self.ancestors(name))

    def stands_for(self, edge: tuple, reached: tuple) -> bool:
        """The function itself, one that it overrides, or a class that it constructs."""
        if edge == reached:
            return True
        name, owner = self.names.get(edge), self.class_of.get(edge)
        if name == owner:
            return self.is_named(name, reached)
        return name == self.names[reached] and owner in self.ancestors(self.class_of.get(reached))

    def score(self, edges: list[tuple], only: set | None = None) -> dict[str, tuple[int, int]]:
        """Each edge is its line, its target and whether it is a guess."""
        by_call, right, sure = defaultdict(list), 0, 0
        for line, target, guess in set(edges):
            names = {name for name, _ in self.written.get(line, ()) if self.is_named(name, target)}
            if line not in self.ran or not names or (only and line not in only):
                continue
            for name in names:
                by_call[line, name].append((target, guess))
            reached = {one for name in names for one in self.real.get((line, name), ())}
            # Making a class that has no constructor in the project leaves no trace to compare.
            is_class = self.names[target] == self.class_of.get(target)
            if not guess and (reached or not is_class):
                sure += 1
                right += any(self.stands_for(target, one) for one in reached)
        real = [
            (k, one) for k, ones in self.real.items() for one in ones if not only or k[0] in only
        ]
        hits = [[g for target, g in by_call[k] if self.stands_for(target, one)] for k, one in real]
        return {
            "found": (sum(map(bool, hits)), len(real)),
            "right": (right, sure),
            "covered": (sum(False in guesses for guesses in hits), len(real)),
        }


def last_name(node: ast.expr, through_brackets: bool = True) -> str | None:
    node = node.value if through_brackets and isinstance(node, ast.Subscript) else node
    return getattr(node, "attr", None) or getattr(node, "id", None)


def our_edges(project: Path) -> list[tuple]:
    with tempfile.TemporaryDirectory() as home, repositories.opened(Path(home), project) as graph:
        return [
            ((e["from"]["path"], e["line"]), (e["to"]["path"], e["to"]["line"]), e["guess"])
            for e in questions.edges(graph)
        ]


def jedi_edges(project: Path, truth: Truth, lines: list[tuple]) -> list[tuple]:
    """Where jedi infers more than one definition, each counts as a guess."""
    file = project.with_name(f"{project.name}.jedi.json")
    if not file.exists():
        import jedi

        found, scripts = [], {}
        within = jedi.Project(project, sys_path=[str(project / "src"), str(project), *sys.path])
        for path, number in sorted(lines):
            scripts[path] = scripts.get(path) or jedi.Script(path=project / path, project=within)
            for _, column in truth.written[path, number]:
                places = {
                    (str(name.module_path.relative_to(project)), name.line)
                    for name in scripts[path].infer(number, column)
                    if name.module_path and name.module_path.is_relative_to(project)
                }
                found += [((path, number), place, len(places) > 1) for place in places]
        file.write_text(json.dumps(found))
    return [(tuple(line), tuple(to), guess) for line, to, guess in json.loads(file.read_text())]


def accuracy(releases: tuple[str, ...], cache: Path, with_jedi: bool) -> None:
    for release in releases:
        project = download(release, cache)
        truth, ours = Truth(project), our_edges(project)
        rows = {"all calls": truth.score(ours)}
        if with_jedi:
            lines = sorted(truth.ran & truth.written.keys())
            sample = random.Random(0).sample(lines, min(JEDI_SAMPLE, len(lines)))
            rows["sample"] = truth.score(ours, {*sample})
            rows["sample, jedi"] = truth.score(jedi_edges(project, truth, sample), {*sample})
        for label, row in rows.items():
            figures = (
                f"{name} {part / whole:6.1%} of {whole:<5}" for name, (part, whole) in row.items()
            )
            print(f"{project.name:<20}{label:<14}", *figures)


def cpu_seconds(*arguments: object, given: str = "") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, input=given.encode(), stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def large_repository(root: Path) -> list[Path]:
    """Installed packages, copied until there are enough lines."""
    installed, files, lines = Path(sysconfig.get_path("purelib")), [], 0
    for file in (file for name in LARGE for file in sorted((installed / name).rglob("*.py"))):
        if lines < LINES:
            files.append(root / file.relative_to(installed))
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            lines += shutil.copy(file, files[-1]).read_bytes().count(b"\n")
    (root / ".gitignore").write_text("*.pyc\nbuild/\n")
    print(f"{len(files):,} files, {lines:,} lines")
    return files


def speed(folder: Path) -> None:
    from tree_sitter import Parser

    root = folder / "repository"
    files, parser = large_repository(root), Parser(grammar(LANGUAGES[".py"]))
    dormouse = [Path(sys.executable).with_name("dormouse"), "--home", folder / "home"]

    def parsing() -> float:
        started = time.process_time()
        for file in files:
            parser.parse(file.read_bytes())
        return time.process_time() - started

    # Parsed before and after each index, since a shared machine's speed drifts.
    parses, indexes = [parsing()], []
    for _ in range(3):
        shutil.rmtree(folder / "home/data/code", ignore_errors=True)
        indexes.append(cpu_seconds(*dormouse, "code", "index", root))
        parses.append(parsing())
    full, alone = statistics.mean(indexes), statistics.mean(parses)
    print(f"Full index: {full:.1f} s, {full / alone:.1f} times parsing alone ({alone:.1f} s)")

    cpu_seconds(
        *dormouse, "lessons", "add", "When changing `check_array`: keep sparse input sparse"
    )
    cpu_seconds(*dormouse, "code", "index", root)

    def query_after(file: Path, added: str, question: str) -> float:
        file.write_text(f"{file.read_text()}\n\n{added}\n")
        return cpu_seconds(*dormouse, "code", question, "check_X_y", "--repo", root) / full

    hub = root / "sklearn/utils/validation.py"
    for question in ("context", "impact"):
        changed = [hub, *random.Random(0).sample(files, 6)]
        shares = [query_after(file, f"def {question}(): len([])", question) for file in changed]
        typical = statistics.median(shares)
        print(
            f"{question} after one file changed: {typical:.3f} of that, at most {max(shares):.3f}"
        )
    share = query_after(hub, "def check_array(): ...", "context")
    print(f"After redefining check_array, which much of scikit-learn calls: {share:.3f}")

    edit = json.dumps({"tool_name": "Write", "tool_input": {"file_path": str(hub)}})
    rounds = [
        (cpu_seconds(*dormouse, "code", "gate", given=edit), cpu_seconds("-c", "pass"))
        for _ in range(21)
    ]
    gate, bare = map(statistics.median, zip(*rounds, strict=True))
    print(f"The gate: {1000 * gate:.0f} ms, {gate / bare:.1f} times `python -c pass`")
    cpu_seconds(*dormouse, "lessons", "add", "When calling `check_X_y`: pass the estimator")
    first = cpu_seconds(*dormouse, "code", "gate", given=edit)
    print(f"Its first run after a note changed: {1000 * first:.0f} ms, {first / bare:.0f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--only", choices=("tuned", "held-out", "speed"))
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for part, releases in (("tuned", TUNED_ON), ("held-out", HELD_OUT)):
        if options.only in (None, part):
            print(f"Projects, {part}:")
            accuracy(releases, options.cache.resolve(), with_jedi=part == "held-out")
    if options.only in (None, "speed"):
        with tempfile.TemporaryDirectory() as folder:
            speed(Path(folder).resolve())


if __name__ == "__main__":
    main()
