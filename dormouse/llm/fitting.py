"""Fitting a reply's messages and tools into the model's context."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.tools import ToolDefinition

from dormouse.llm.model import Turn, encodable, prompt

RESULT_CHARS = 8_000
_MESSAGE_TOKENS = 10  # around each message in a chat template
_WRAPPER_TOKENS = 20  # around each tool's definition
# The tools' results, and then the last turn, are each cut to no less than this share at first.
_LEAST_SHARE = 0.2

_ASCII_TOKEN = re.compile(r"[A-Za-z]{1,5}|[!-/:-@\[-`{-~]{1,2}|[0-9\n]| (?=[ 0-9])")
_TOKENS_PER_OTHER_BYTE = 0.6
_TAG_LINE = re.compile(r"^</?[a-z]+\b[^<>\n]{0,200}>$", re.MULTILINE)
_MOST_TAGS = 6
_OMISSION = "[… left out here, to fit the model's context …]"


def estimate_tokens(text: str) -> int:
    """A count for any tokenizer, which errs high on English. Digits and other scripts cost more."""
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return len(_ASCII_TOKEN.findall(text)) + int(other_bytes * _TOKENS_PER_OTHER_BYTE)


def cut_to_fit(text: str, tokens: float, *, head_share: float) -> str:
    """`text` without its middle. Tags on lines of their own stay, so that blocks still close."""
    kept, cut = len(text), text
    while kept and (size := estimate_tokens(cut)) > tokens:
        kept = int(kept * min(0.95, max(tokens, 0) / size))
        start = int(kept * head_share)
        end = len(text) - (kept - start)
        tags = [tag for tag in _TAG_LINE.finditer(text) if tag.end() > start and tag.start() < end]
        if tags:
            start, end = min(start, tags[0].start()), max(end, tags[-1].end())
        middle = [_OMISSION, *(tag[0] for tag in tags[-_MOST_TAGS:])]
        cut = "\n".join([text[:start], *middle, text[end:]]).strip()
    return cut


def fit_messages(
    system: str, turns: Sequence[Turn], rounds: Sequence[ModelMessage], room: int, *, native: bool
) -> tuple[str, list[ModelMessage]]:
    """Cut, in this order: the oldest turns, tools' results, the last turn, the system text.

    `rounds` are the tool calls so far and their results. The last turn keeps mostly its end,
    which is what the owner wrote.
    """
    last, least = turns[-1].text, int(room * _LEAST_SHARE)
    work = [_round(each, math.inf, native) for each in rounds]

    def excess() -> int:
        return size_of(system, [message(Turn("user", last)), *work]) - room

    if (over := excess()) > 0:
        sizes = [estimate_tokens(text) for each in rounds for text in _results(each).values()]
        limit = _common_limit(sizes, max(least, sum(sizes) - over))
        work = [_round(each, limit, native) for each in rounds]
    if (over := excess()) > 0:
        last = cut_to_fit(last, max(least, estimate_tokens(last) - over), head_share=0.3)
    if (over := excess()) > 0:
        system = cut_to_fit(system, estimate_tokens(system) - over, head_share=0.6)

    history, spare = [message(turn) for turn in turns[:-1]], -excess()
    sizes = [_message_tokens(each) for each in history]
    while history and sum(sizes) > spare:
        del history[:2], sizes[:2]
    return system, [*history, message(Turn("user", last)), *work]


def fit_tools(
    tools: Sequence[ToolDefinition], room: int, *, native: bool
) -> tuple[list[ToolDefinition], str]:
    """The definitions to send, and what the system text must say of tools.

    The last tools lose their long descriptions first. If all are short and still too many, the
    last are left out.
    """
    size = _tool_tokens if native else lambda tool: estimate_tokens(signatures([tool]))
    shown, sizes = list(tools), [size(tool) for tool in tools]
    for n in reversed(range(len(shown))):
        if sum(sizes) > room:
            shown[n] = _shortened(shown[n])
            sizes[n] = size(shown[n])
    while sum(sizes) > room:
        del shown[-1], sizes[-1]
    notes = [prompt("missing_tools")] if len(shown) < len(tools) else []
    if shown and not native:
        return [], "\n\n".join([prompt("tools_in_words", tools=signatures(shown)), *notes])
    return shown, "".join(notes)


def size_of(
    system: str, messages: Sequence[ModelMessage], tools: Sequence[ToolDefinition] = ()
) -> int:
    sizes = [*map(_message_tokens, messages), *map(_tool_tokens, tools)]
    return estimate_tokens(system) + _MESSAGE_TOKENS + sum(sizes)


def message(turn: Turn) -> ModelMessage:
    if turn.role == "assistant":
        return ModelResponse([TextPart(turn.text)])
    return ModelRequest([UserPromptPart(turn.text)])


def text_of(response: ModelResponse) -> str:
    return "".join(part.content for part in response.parts if isinstance(part, TextPart)).strip()


def arguments_of(call: ToolCallPart) -> str:
    """As the model wrote them, valid or not."""
    return call.args if isinstance(call.args, str) and call.args else json.dumps(call.args or {})


def signatures(tools: Sequence[ToolDefinition]) -> str:
    """Short, since models that need their tools in words do worse with long descriptions."""
    lines = []
    for tool in map(_shortened, tools):
        schema = tool.parameters_json_schema
        required = schema.get("required", ())
        arguments = (name if name in required else f"{name}?" for name in schema["properties"])
        lines.append(f"- {tool.name}({', '.join(arguments)}): {tool.description}")
    return "\n".join(lines)


def _results(each: ModelMessage) -> dict[tuple[str, str], str]:
    """By the tool's name and the call's id."""
    return {
        (part.tool_name, part.tool_call_id): _result(part)
        for part in each.parts
        if isinstance(part, ToolReturnPart)
    }


def _result(part: ToolReturnPart) -> str:
    text = encodable(part.model_response_str())
    if part.outcome != "success":
        # After an unknown name, pydantic-ai lists every tool, even those that are not shown.
        text = text.partition(" Available tools: ")[0]
    return text[:RESULT_CHARS]


def _round(each: ModelMessage, result_tokens: float, native: bool) -> ModelMessage:
    """A message of a tool round as it is sent: in words, unless the model has tool calling."""
    if isinstance(each, ModelResponse):
        if native or not each.tool_calls:
            return each
        return message(Turn("assistant", "\n".join(map(_in_words, each.tool_calls))))
    results = [
        ToolReturnPart(name, cut_to_fit(text, result_tokens, head_share=0.85), call_id)
        for (name, call_id), text in _results(each).items()
    ]
    if not results:
        return message(Turn("user", "\n".join(str(getattr(p, "content", "")) for p in each.parts)))
    if native:
        return ModelRequest(results)
    # In a user turn, a result that closed its own tag could pass for the owner's words.
    joined = "\n".join(str(result.content) for result in results)
    joined = joined.replace("</tool_response", "&lt;/tool_response")
    return message(Turn("user", prompt("tool_results", results=joined)))


def _in_words(call: ToolCallPart) -> str:
    name = json.dumps(call.tool_name)
    return f'<tool_call>{{"name": {name}, "arguments": {arguments_of(call)}}}</tool_call>'


def _message_tokens(message: ModelMessage) -> int:
    texts = (
        _in_words(part) if isinstance(part, ToolCallPart) else str(getattr(part, "content", ""))
        for part in message.parts
    )
    return sum(estimate_tokens(text) + _MESSAGE_TOKENS for text in texts)


def _tool_tokens(tool: ToolDefinition) -> int:
    parts = [tool.name, tool.description, tool.parameters_json_schema]
    text = json.dumps(parts, separators=(",", ":"), ensure_ascii=False)
    return estimate_tokens(text) + _WRAPPER_TOKENS


def _shortened(tool: ToolDefinition) -> ToolDefinition:
    """The first paragraph of the description, and the arguments' names and types."""
    schema = {k: v for k, v in tool.parameters_json_schema.items() if k != "additionalProperties"}
    schema["properties"] = {
        name: {k: v for k, v in argument.items() if k not in ("description", "default")}
        if isinstance(argument, dict)
        else argument
        for name, argument in schema.get("properties", {}).items()
    }
    summary = " ".join((tool.description or "").partition("\n\n")[0].split())
    return replace(tool, description=summary, parameters_json_schema=schema)


def _common_limit(sizes: Sequence[int], total: int) -> int:
    """The limit on each size that brings their sum to `total`, so that short ones stay whole."""
    for n, size in enumerate(sorted(sizes)):
        if size > (share := total // (len(sizes) - n)):
            return share
        total -= size
    return max(sizes, default=0)
