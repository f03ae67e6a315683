"""The tools on the code graph. Their docstrings are what the model reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from dormouse.code import questions, repositories
from dormouse.code.graph import Graph
from dormouse.errors import NotFoundError, RefusedError
from dormouse.home import Home

Name = Annotated[str, Field(description="A dotted name or enough of its end, or a file's path.")]
Depth = Annotated[int, Field(ge=1, le=questions.DEEPEST)]


class Masked(str):
    """An answer whose notes are masked already.

    It is not searched for new secrets, since `path:12-40` is often taken for a password.
    """


@dataclass(frozen=True)
class AgentCodeTools:
    """They write only the graph, which is disposable, and the mark on a stale note."""

    home: Home

    def memory_index(self, path: Annotated[str, Field(description="Its top folder.")]) -> str:
        """Index a repository's code. Once is enough: every question picks up changed files."""
        with repositories.opened(self.home.settings.home, Path(path)) as graph:
            return Masked("\n".join([*repositories.summary(graph)[1], *graph.remarks]))

    def memory_symbol_context(
        self, fqn: Name, limit: Annotated[int, Field(ge=1, le=500)] = questions.LIMIT
    ) -> str:
        """A symbol's callers, callees, parents, subclasses, references, siblings and notes."""
        return self._ask(
            lambda graph: graph.find(fqn, any_case=True),
            lambda graph: questions.context(graph, fqn, limit),
        )

    def memory_impact(
        self, fqn: Name, direction: questions.Direction = "up", depth: Depth = questions.DEPTH
    ) -> str:
        """What depends on a symbol or file (up), or what it depends on (down), with its notes.

        Call it before editing.
        """
        return self._ask(
            lambda graph: graph.find(fqn, any_case=True),
            lambda graph: questions.impact(graph, fqn, direction, depth),
        )

    def memory_detect_changes(self, diff: str, depth: Depth = questions.DEPTH) -> str:
        """The symbols that a unified diff touches, their callers, the tests to run, and notes."""
        from dormouse.code import diffs

        return self._ask(
            lambda graph: diffs.concerns(graph, diff),
            lambda graph: diffs.changes(graph, diff, depth),
        )

    def _ask(self, has: Callable[[Graph], object], ask: Callable[[Graph], questions.Answer]) -> str:
        """In the first repository that `has` what is asked about, or else in the likeliest."""
        folder, remarks = self.home.settings.home, []
        roots = repositories.likeliest_first(folder)
        for number, root in enumerate([*roots, *roots[:1]]):
            with repositories.opened(folder, root) as graph:
                remarks += graph.remarks
                if number == len(roots) or has(graph):
                    try:
                        return Masked("\n".join([*ask(graph).lines, *remarks]))
                    except RefusedError as candidates:
                        return Masked(candidates)
        raise NotFoundError(repositories.NO_INDEX)
