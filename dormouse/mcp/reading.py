"""The tools that change nothing. Their docstrings are what the model reads."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from dormouse.admin import stats
from dormouse.api import Memory
from dormouse.code import repositories, search
from dormouse.errors import NotFoundError
from dormouse.home import Home
from dormouse.mcp.code import Masked
from dormouse.notes import agents, lessons, review
from dormouse.notes.links import claims, links
from dormouse.notes.sharing import SharedHome

Query = Annotated[str, Field(description="A question or a few words, with names spelled out.")]


@dataclass(frozen=True)
class AgentReadTools:
    home: Home

    def memory_recall(self, query: Query) -> str:
        """Recall what bears on a message: dated facts, past conversation, lessons and code.

        Start here, before answering anything about the user, their people or their projects.
        """
        block = Memory(self.home).recall(query, for_agent=True).block
        return self._with_code(block or "Nothing stored bears on that.", search.recall, query)

    def memory_search(self, query: Query, limit: Annotated[int, Field(ge=1, le=50)] = 10) -> str:
        """One-line previews of the best matches, with ids for memory_fetch."""
        hits = Memory(self.home).search(query, limit, for_agent=True)
        lines = (f"{h.id} | {h.day or 'undated'} | {h.label} | {h.preview(query)}" for h in hits)
        found = "\n".join(lines) or "Nothing found."
        return f"{found}\n{self.home.recall.still_reading()}".strip()

    def memory_fetch(self, ids: Annotated[list[str], Field(min_length=1, max_length=10)]) -> str:
        """Read results in full by their ids. A fact comes with the words that it was drawn from."""
        found = []
        for id in ids:
            try:
                found.append("\n".join(agents.fetch(self.home, id).lines()))
            except NotFoundError as error:
                if len(ids) == 1:
                    raise
                found.append(str(error))
        return "\n\n".join(found)

    def memory_check(self, claim: Annotated[str, Field(description="One plain statement.")]) -> str:
        """The dated evidence for and against a claim, and whether the code it names exists."""
        evidence = claims.check(SharedHome(self.home), claim).lines()
        return self._with_code("\n".join(evidence), search.check, claim)

    def memory_links(
        self,
        view: Literal["context", "impact", "changes"],
        subject: Annotated[str, Field(description="A name; for `changes`, a unified diff.")],
        depth: Annotated[int, Field(ge=1, le=links.DEEPEST)] = links.DEPTH,
        outgoing: bool = False,
    ) -> str:
        """Follow the links between notes.

        `context`: everything around a person or project. `impact`: the notes that refer to it,
        or with `outgoing` those it refers to. `changes`: the notes that a diff of notes affects.
        """
        home = SharedHome(self.home)
        match view:
            case "context":
                lines = links.context(home, subject).lines()
            case "impact":
                lines = links.impact(home, subject, depth=depth, outgoing=outgoing).lines()
            case "changes":
                lines = links.changes(home, subject, depth=depth).lines()
        return "\n".join(lines)

    def memory_list(
        self,
        what: Literal["pending", "history", "lessons", "procedures", "stats"],
        limit: Annotated[int, Field(ge=1, le=500)] = 50,
    ) -> str:
        """List what waits for review, the latest changes, the lessons or procedures, or counts."""
        home = SharedHome(self.home)
        match what:
            case "stats":
                return "\n".join(stats.stats(home).lines())
            case "pending":
                lines = [item.describe() for item in review.pending(home)]
            case "history":
                lines = [entry.describe() for entry in review.history(home, limit + 1)]
            case "lessons":
                lines = [f"{lesson.id} {lesson.describe()}" for lesson in lessons.listed(home)]
            case "procedures":
                lines = [f"{steps.id} {steps.describe()}" for steps in lessons.procedures(home)]
        more = ["There are more: raise the limit to see them."] if len(lines) > limit else []
        return "\n".join([*(f"- {line}" for line in lines[:limit]), *more]) or "There are none."

    def _with_code(self, notes: str, look: Callable[[Home, str], list[str]], asked: str) -> str:
        code = look(self.home, asked) if repositories.is_installed() else []
        return Masked("\n".join([self.home.recall.secrets().mask(notes), *code]))
