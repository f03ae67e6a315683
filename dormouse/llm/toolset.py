"""The tools of one reply: what the model is told of them, and running its calls."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pydantic_ai
from pydantic import ValidationError
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolDefinition

from dormouse.errors import DormouseError
from dormouse.llm.context import TOOLS_SHARE, estimate_tokens
from dormouse.llm.model import Tool, Turn, encodable, example_of, is_read_only, prompt

CALLS_PER_ROUND = 8
RESULT_CHARS = 8_000
_WRAPPER_TOKENS = 20  # around each definition in a chat template
_PLAIN_EXAMPLE = ("whats a good name for a goldfish", "How about Captain Bubbles?")

# Each turn brings the same tools, newly bound, and their schemas are slow to build.
_schemas: dict[object, tuple[ToolDefinition, Callable[[str], dict[str, Any]]]] = {}


@dataclass(frozen=True)
class ToolOffer:
    """The tools as one request carries them: as API definitions, or in the system text."""

    definitions: tuple[ToolDefinition, ...] = ()
    instructions: str = ""
    examples: tuple[Turn, ...] = ()

    @property
    def tokens(self) -> int:
        texts = [self.instructions, *(turn.text for turn in self.examples)]
        return sum(map(_tokens, self.definitions)) + sum(map(estimate_tokens, texts))


class Toolset:
    def __init__(self, tools: Sequence[Tool], *, by_example: bool) -> None:
        self._by_example = by_example
        self._tools = {tool.__name__: tool for tool in tools if example_of(tool) or not by_example}
        self.names = frozenset(self._tools)
        self.receipts: list[str] = []
        """The results of the calls that changed something."""

    def offer(self, prompt_tokens: int, *, native: bool) -> ToolOffer:
        """As much as fits the tools' share of the prompt.

        The last tools lose their long descriptions first. If all are short and still too many,
        the last are left out.
        """
        full = [_schema(tool)[0] for tool in self._tools.values()]
        if self._by_example and full:
            return self._examples(full)
        size = _tokens if native else lambda tool: estimate_tokens(_signature(tool))
        shown, room = list(full), int(prompt_tokens * TOOLS_SHARE)
        # Models whose template lacks tools are mostly small, and do worse with long descriptions.
        for n in reversed(range(len(shown))):
            if native and sum(map(size, shown)) <= room:
                break
            shown[n] = _shortened(shown[n])
        while sum(map(size, shown)) > room:
            shown.pop()
        notes = []
        if shown and not native:
            notes.append(prompt("tools_in_words", tools="\n".join(map(_signature, shown))))
        if len(shown) < len(full):
            notes.append(prompt("missing_tools"))
        return ToolOffer(tuple(shown) if native else (), "\n\n".join(notes))

    def run(self, calls: Sequence[ToolCallPart]) -> list[str]:
        results = [encodable(self._run(call))[:RESULT_CHARS] for call in calls[:CALLS_PER_ROUND]]
        return results + ["Not done: too many calls at once."] * (len(calls) - len(results))

    def _examples(self, tools: Sequence[ToolDefinition]) -> ToolOffer:
        turns = []
        for name, tool in self._tools.items():
            message, arguments = example_of(tool) or ("", {})
            call = json.dumps([{"name": name, "arguments": arguments}])
            turns += [Turn("user", message), Turn("assistant", f"<tool_call>{call}</tool_call>")]
        turns += [Turn("user", _PLAIN_EXAMPLE[0]), Turn("assistant", _PLAIN_EXAMPLE[1])]
        listed = "\n".join(_signature(_shortened(tool)) for tool in tools)
        return ToolOffer((), prompt("tools_by_example", tools=listed), tuple(turns))

    def _run(self, call: ToolCallPart) -> str:
        """A mistake is returned as the result, so that the model can correct or report it."""
        tool = self._tools.get(call.tool_name)
        if tool is None:
            return "Not done: there is no such tool."
        try:
            arguments = _schema(tool)[1](arguments_of(call))
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            return f"Not done: {'; '.join(problems)}"
        try:
            result = str(tool(**arguments))
        except DormouseError as error:
            return f"Not done: {error}"
        if not is_read_only(tool) and result not in self.receipts:
            self.receipts.append(result)
        return result


def arguments_of(call: ToolCallPart) -> str:
    """As the model wrote them, valid or not."""
    return call.args if isinstance(call.args, str) and call.args else json.dumps(call.args or {})


def _schema(tool: Tool) -> tuple[ToolDefinition, Callable[[str], dict[str, Any]]]:
    """The tool's definition, and the function that validates its arguments."""
    key = (tool.__qualname__, tool.__name__, tool.__doc__)
    if key not in _schemas:
        built = pydantic_ai.Tool(tool, takes_ctx=False)
        _schemas[key] = (built.tool_def, built.function_schema.validator.validate_json)
    return _schemas[key]


def _tokens(tool: ToolDefinition) -> int:
    parts = [tool.name, tool.description, tool.parameters_json_schema]
    text = json.dumps(parts, separators=(",", ":"), ensure_ascii=False)
    return estimate_tokens(text) + _WRAPPER_TOKENS


def _shortened(tool: ToolDefinition) -> ToolDefinition:
    """The first paragraph of the description, and the arguments' names and types."""
    schema = {k: v for k, v in tool.parameters_json_schema.items() if k != "additionalProperties"}
    schema["properties"] = {
        name: {k: v for k, v in argument.items() if k not in ("description", "default")}
        for name, argument in schema.get("properties", {}).items()
    }
    summary = " ".join((tool.description or "").partition("\n\n")[0].split())
    return replace(tool, description=summary, parameters_json_schema=schema)


def _signature(tool: ToolDefinition) -> str:
    schema = tool.parameters_json_schema
    required = schema.get("required", ())
    arguments = (name if name in required else f"{name}?" for name in schema["properties"])
    return f"- {tool.name}({', '.join(arguments)}): {tool.description}"
