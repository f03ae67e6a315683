"""The server: its tools, resources and prompts, wired to one home."""

from collections.abc import Callable, Iterator
from functools import wraps
from importlib import metadata
from importlib.resources import files
from inspect import cleandoc
from typing import ParamSpec

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import INVALID_PARAMS, ToolAnnotations

from dormouse.chat.trust import Decision, Effect, Grounds, decide
from dormouse.code import mentions
from dormouse.code.repositories import indexed, is_installed
from dormouse.errors import DormouseError, RefusedError
from dormouse.home import Home
from dormouse.mcp.code import AgentCodeTools, Masked
from dormouse.mcp.reading import AgentReadTools
from dormouse.mcp.writing import AgentWriteTools
from dormouse.models.threads import in_background
from dormouse.notes import agents, lessons
from dormouse.notes.links import claims
from dormouse.notes.sharing import SharedHome

Arguments = ParamSpec("Arguments")

EFFECTS = {
    AgentReadTools: Effect.READS,
    AgentWriteTools: Effect.WRITES_ASIDE,
    AgentCodeTools: Effect.READS,
}
"""Each `memory_` method of these classes is a tool, with the effect of its class."""


def serve(home: Home, agent: str | None = None) -> None:
    """Answer on standard input and output until the client disconnects.

    Writes are filed under `agent`, or else under the name that the client gives for itself.
    """
    server = MCPServer(
        "dormouse",
        version=metadata.version("dormouse-bot"),
        instructions=_wording("instructions"),
        log_level="ERROR",  # below that, the SDK logs what tools were asked
    )
    # This process lives for days and is often killed, so it cannot back up as it closes.
    in_background(home.backups.make_if_due)
    for tool, effect in tools(home, agent):
        server.add_tool(
            _guarded(gated(tool, effect, home), ToolError, home),
            description=" ".join(cleandoc(tool.__doc__ or "").split()),
            annotations=ToolAnnotations(
                read_only_hint=effect is Effect.READS, destructive_hint=False, open_world_hint=False
            ),
            structured_output=False,
        )
    _add_resources(server, home)
    _add_prompts(server, home)
    server.run()


def tools(home: Home, agent: str | None) -> Iterator[tuple[Callable[..., str], Effect]]:
    code = [AgentCodeTools(home)] if is_installed() else []
    for group in (AgentReadTools(home), AgentWriteTools(home, agent), *code):
        for name in vars(type(group)):
            if name.startswith("memory_"):
                yield getattr(group, name), EFFECTS[type(group)]


def _add_resources(server: MCPServer, home: Home) -> None:
    def index() -> str:
        """One line for each note in the owner's memory."""
        return agents.index(home)

    def learned() -> str:
        """Every lesson, with its id and how following it has gone."""
        return AgentReadTools(home).memory_list("lessons", limit=500)

    for name, read in (("index", index), ("lessons", learned)):
        register = server.resource(f"dormouse://{name}", name=name, mime_type="text/markdown")
        register(_guarded(read, ResourceError, home))


def _add_prompts(server: MCPServer, home: Home) -> None:
    def nudge(intent: str) -> str:
        """The lessons that apply to what you are about to do."""
        found = [
            f"- {one.id} {one.describe()}" for one in lessons.applying(SharedHome(home), intent)
        ]
        return _wording("nudge").format(intent=intent, lessons="\n".join(found) or "None applies.")

    def reflect() -> str:
        """Look back over this session, and save what will matter again."""
        return _wording("reflect")

    def grounding_check(claim: str) -> str:
        """Hold a claim against the stored evidence before relying on it."""
        evidence = "\n".join(claims.check(SharedHome(home), claim).lines())
        return _wording("grounding_check").format(claim=claim, evidence=evidence)

    prompts: list[Callable[..., str]] = [nudge, reflect, grounding_check]
    for prompt in prompts:
        server.prompt()(_guarded(prompt, lambda reason: MCPError(INVALID_PARAMS, reason), home))


def gated(tool: Callable[Arguments, str], effect: Effect, home: Home) -> Callable[Arguments, str]:
    """An agent's words are outside text, and nobody is there to tap a card."""

    @wraps(tool)
    def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> str:
        if decide(effect, Grounds()) is Decision.CARD:
            raise RefusedError("That needs the owner's approval. Ask them to do it themselves.")
        answer = tool(*arguments, **named)
        if effect is not Effect.READS:
            in_background(home.backups.make_if_due)
            if indexed(home.settings.home):  # or the edit gate would have to, at the next edit
                mentions.current(home.settings.home)
        return answer

    return run


def _guarded(
    answer: Callable[Arguments, str], refusal: Callable[[str], Exception], home: Home
) -> Callable[Arguments, str]:
    """Wraps every tool: masks secrets, and passes on an error's cause and remedy."""

    @wraps(answer)
    def guarded(*arguments: Arguments.args, **named: Arguments.kwargs) -> str:
        try:
            text = answer(*arguments, **named)
            secrets = home.recall.secrets()
            return secrets.mask_known(str(text)) if isinstance(text, Masked) else secrets.mask(text)
        except DormouseError as error:
            raise refusal(home.recall.secrets().mask(str(error))) from None

    return guarded


def _wording(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.md").read_text("utf-8").strip()
