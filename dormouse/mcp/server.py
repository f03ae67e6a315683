"""The server: its tools, resources and prompts, wired to one home."""

from collections.abc import Callable
from functools import wraps
from importlib import metadata
from importlib.resources import files
from inspect import cleandoc
from typing import ParamSpec

from mcp import MCPError
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import INVALID_PARAMS, ToolAnnotations

from dormouse.assistant import Home, agents
from dormouse.assistant.links import claims
from dormouse.assistant.notes import lessons
from dormouse.errors import DormouseError
from dormouse.mcp.reading import AgentReadTools
from dormouse.mcp.writing import AgentWriteTools
from dormouse.memory import mask

Arguments = ParamSpec("Arguments")

_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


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
    for tools, hints in (
        (AgentReadTools(home).tools(), _READS),
        (AgentWriteTools(home, agent).tools(), _WRITES),
    ):
        for tool in tools:
            server.add_tool(
                _guarded(tool, ToolError),
                description=" ".join(cleandoc(tool.__doc__ or "").split()),
                annotations=hints,
                structured_output=False,
            )
    _add_resources(server, home)
    _add_prompts(server, home)
    server.run()


def _add_resources(server: MCPServer, home: Home) -> None:
    def index() -> str:
        """One line for each note in the owner's memory."""
        return agents.index(home)

    def learned() -> str:
        """Every lesson, with its id and how following it has gone."""
        return AgentReadTools(home).memory_list("lessons", limit=500)

    for name, read in (("index", index), ("lessons", learned)):
        register = server.resource(f"dormouse://{name}", name=name, mime_type="text/markdown")
        register(_guarded(read, ResourceError))


def _add_prompts(server: MCPServer, home: Home) -> None:
    def nudge(intent: str) -> str:
        """The lessons that apply to what you are about to do."""
        found = [f"- {one.id} {one.describe()}" for one in lessons.applying(home, intent)]
        return _wording("nudge").format(intent=intent, lessons="\n".join(found) or "None applies.")

    def reflect() -> str:
        """Look back over this session, and save what will matter again."""
        return _wording("reflect")

    def grounding_check(claim: str) -> str:
        """Hold a claim against the stored evidence before relying on it."""
        evidence = "\n".join(claims.check(home, claim).lines())
        return _wording("grounding_check").format(claim=claim, evidence=evidence)

    prompts: list[Callable[..., str]] = [nudge, reflect, grounding_check]
    for prompt in prompts:
        server.prompt()(_guarded(prompt, lambda reason: MCPError(INVALID_PARAMS, reason)))


def _guarded(
    answer: Callable[Arguments, str], refusal: Callable[[str], Exception]
) -> Callable[Arguments, str]:
    """Wraps every tool: masks secrets, and passes on an error's cause and remedy."""

    @wraps(answer)
    def guarded(*arguments: Arguments.args, **named: Arguments.kwargs) -> str:
        try:
            return mask(answer(*arguments, **named))
        except DormouseError as error:
            raise refusal(mask(str(error))) from None

    return guarded


def _wording(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.md").read_text("utf-8").strip()
