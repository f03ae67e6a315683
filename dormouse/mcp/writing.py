"""The tools that write. Their docstrings are what the model reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from mcp.server.mcpserver import Context
from pydantic import Field

from dormouse.home import Home
from dormouse.memory import Change
from dormouse.notes import agents, lessons

Trigger = Annotated[str, Field(description="The situation, such as: deploying the website.")]


@dataclass(frozen=True)
class AgentWriteTools:
    home: Home
    agent: str | None

    def memory_remember(
        self,
        ctx: Context,
        text: Annotated[str, Field(description="One sentence that stands on its own.")],
        trigger: Trigger = "",
        staged: Annotated[bool, Field(description="Leave it waiting for review.")] = False,
    ) -> str:
        """Save a lasting fact, marked as yours. No passwords or keys.

        With a `trigger` it is a lesson: `text` is the advice, recalled in that situation.
        """
        agent = self._name(ctx)
        if trigger.strip():
            return _learned(
                lessons.add(self.home, text, trigger=trigger, agent=agent, staged=staged)
            )
        return _done(agents.remember(self.home, agent, text, staged=staged))

    def memory_feedback(
        self,
        ctx: Context,
        id: str,
        verdict: Literal["useful", "wrong", "success", "failure"],
        query: Annotated[str, Field(description="For useful or wrong: what you searched.")] = "",
    ) -> str:
        """Say how something served you.

        `useful` or `wrong` lifts or lowers a search result for similar queries.
        `success` or `failure` counts the outcome of following a lesson.
        """
        if verdict in ("useful", "wrong"):
            agents.rate(self.home, query, id, useful=verdict == "useful")
            return "Noted."
        success = verdict == "success"
        return _learned(lessons.record(self.home, id, success=success, agent=self._name(ctx)))

    def memory_review(
        self,
        ctx: Context,
        action: Literal["promote", "reject", "flag"],
        id: str,
        reason: Annotated[str, Field(description="For a flag: why it seems wrong.")] = "",
    ) -> str:
        """Promote or reject something that you staged, or flag any fact that seems wrong.

        The owner settles everything else, and their facts stay in force until they do.
        """
        agent = self._name(ctx)
        if action == "flag":
            return _done(agents.flag(self.home, agent, id, reason.strip() or "It seems wrong"))
        settle = agents.promote if action == "promote" else agents.reject
        return _done(settle(self.home, agent, id))

    def memory_append_exchange(self, ctx: Context, user: str, reply: str) -> str:
        """Log what the user said and what you replied, so that it can be searched later."""
        return f"Logged in {agents.append_exchange(self.home, self._name(ctx), user, reply)}."

    def memory_ingest(
        self,
        ctx: Context,
        title: str,
        text: Annotated[str, Field(description="The content itself, not a path or an address.")],
    ) -> str:
        """Keep a document's text, so that it can be searched later."""
        return _done(agents.ingest(self.home, self._name(ctx), title, text))

    def memory_propose_procedure(self, ctx: Context, trigger: Trigger, steps: list[str]) -> str:
        """Propose steps for a recurring situation. They wait for the owner's approval."""
        return _done(lessons.propose_procedure(self.home, trigger, steps, agent=self._name(ctx)))

    def _name(self, ctx: Context) -> str:
        """Never an argument of a tool: the model must not choose whose folder it writes in."""
        client = ctx.session.client_params
        return self.agent or (client.client_info.name.strip() if client else "") or "agent"


def _done(changes: Sequence[Change]) -> str:
    lines = (
        f"{change.summary} ({', '.join([*(fact.id for fact in change.facts[:1]), change.path])})"
        for change in changes
    )
    return "\n".join(lines) or "Nothing changed: that is on record already."


def _learned(learned: lessons.Learned) -> str:
    return f"{learned.remark}\n{learned.lesson.id} {learned.lesson.describe()}"
