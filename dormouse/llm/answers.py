"""Reading the text that a model wrote: its thinking, a structured answer, or unparsed calls."""

import ast
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from dormouse.llm.model import Schema, encodable, prompt

_NAMES = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad)"
# After the XML forms: Magistral, Kimi, Gemma, gpt-oss, OpenThinker and Command.
_OPENING = re.compile(
    rf"(?:<{_NAMES}>|\[THINK\]|◁think▷|<\|channel>thought|<\|channel\|>analysis"
    r"|<\|begin_of_thought\|>|<\|START_THINKING\|>)",
    re.IGNORECASE,
)
# With no closing tag, one in the middle of a sentence is being talked about.
_OPEN_THINKING = re.compile(rf"(?<![\w,] ){_OPENING.pattern}", re.IGNORECASE)
_CLOSING = re.compile(
    rf"</{_NAMES}>|\[/THINK\]|◁/think▷|<channel\|>|<\|channel\|>final<\|message\|>"
    r"|<\|end_of_thought\|>|<\|END_THINKING\|>",
    re.IGNORECASE,
)
_ANSWER_TAGS = re.compile(
    r"^(?:<answer>|<\|begin_of_solution\|>|<\|START_RESPONSE\|>)"
    r"|(?:</answer>|<\|end_of_solution\|>|<\|END_RESPONSE\|>|<\|return\|>)$"
)
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)

_JSON_OPENING = re.compile(r'\{\s*["}]|\[\s*\{')

# The markers of the chat templates in common use. These are never prose.
_MARKER = re.compile(
    r"<\|?(?:\w+:)?(?:tool[_▁ ]?calls?|tool_use|function_calls?|python_tag|invoke\b|function[=>])"
    r"|<｜tool▁call|\[TOOL_(?:CALLS|REQUEST)\]|<\|channel\|>commentary|<tools>",
    re.IGNORECASE,
)
_FENCE = r"(?:```\w*\s*)?"
_JSON_START = re.compile(
    rf'{_FENCE}(?:\[\s*)?\{{\s*"(?:name|tool|tool_calls?|function|type|id|arguments|parameters)"'
)
_BARE_CALL = re.compile(
    r'\[?\s*\{\s*"name"\s*:\s*"[\w.]+"\s*,\s*"(?:arguments|parameters)"\s*:\s*\{'
)
_NAME_WITHIN = 80
_XML_CALL = re.compile(r"<(?:function=|invoke name=)\"?([\w.]+)\"?>")
_XML_ARGUMENT = re.compile(r"<parameter(?:=| name=)\"?(\w+)\"?[^>]*>(.*?)</parameter>", re.DOTALL)
_GLM_ARGUMENT = re.compile(r"<arg_key>(\w+)</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL)
_UNFINISHED = re.compile(r"(?:[<◁][^>\n]{0,30}|\[[A-Z_]{0,15}|[\[{`][\s\[{`\"\w]{0,30})$")

Call = tuple[str, str]
"""A tool's name, and its arguments as JSON."""


def without_thinking(text: str) -> str:
    """The answer alone: empty while the thinking is still open."""
    masked = mask_code(text)
    answer, position = "", 0
    for closing in _CLOSING.finditer(masked):
        # With no opening tag, the chat template supplied it, and all the text so far is thinking.
        opening = _OPENING.search(masked, position, closing.start())
        answer = answer + text[position : opening.start()] if opening else ""
        position = closing.end()
    unclosed = _OPEN_THINKING.search(masked, position)
    answer += text[position : unclosed.start() if unclosed else None]
    return _ANSWER_TAGS.sub("", answer.strip()).strip()


def thinks_without_opening_tag(text: str) -> bool:
    masked = mask_code(text)
    closing = _CLOSING.search(masked)
    return closing is not None and not _OPENING.search(masked, 0, closing.start())


def mask_code(text: str) -> str:
    """Blank out markdown code, where a tag is being talked about. Positions stay the same."""
    return _CODE.sub(lambda code: "_" * len(code[0]), text)


class Malformed(ValueError):
    """The answer does not fit. The message quotes none of it."""


def schema_in_words(schema: dict[str, Any]) -> str:
    """The instruction to answer in this form, without the titles that only repeat names."""

    def untitled(value: Any) -> Any:
        if isinstance(value, dict):
            kept = (
                item for item in value.items() if item[0] != "title" or type(item[1]) is not str
            )
            return {key: untitled(inner) for key, inner in kept}
        return list(map(untitled, value)) if isinstance(value, list) else value

    return prompt("answer_as_json", schema=json.dumps(untitled(schema), separators=(",", ":")))


def without_empty_strings(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema with a least length of 1 for each required string.

    A small model writes "" for a field that takes effort, such as a quote, if the form allows it.
    """
    schema = deepcopy(schema)
    for form in (schema, *schema.get("$defs", {}).values()):
        for name in form.get("required", ()):
            field = form["properties"][name]
            if field.get("type") == "string" and "enum" not in field:
                field.setdefault("minLength", 1)
    return schema


def parse(answer: str, schema: type[Schema]) -> Schema:
    """The first JSON object that fits: bare, in a code fence, or amid prose."""
    problem = "it holds no whole JSON object"
    known = set(schema.model_json_schema().get("properties", ()))
    for value in outermost_values(answer if _is_json(answer) else without_thinking(answer)):
        # Where every field has a default, any object would pass for "nothing to report".
        if not isinstance(value, dict) or (value and not known & value.keys()):
            problem = f"it is not an object with the keys {', '.join(sorted(known))}"
            continue
        try:
            return schema.model_validate_json(encodable(json.dumps(value, ensure_ascii=False)))
        except ValidationError as error:
            problem = "; ".join(
                f"{'.'.join(map(str, found['loc']))}: {found['msg']}"
                for found in error.errors()[:3]
            )
    raise Malformed(problem)


def _is_json(text: str) -> bool:
    """If it is, a thinking tag in it is part of a quoted message."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def outermost_values(text: str) -> Iterator[object]:
    """The JSON objects and lists of objects in `text`, up to the first broken one."""
    decoder, position = json.JSONDecoder(strict=False), 0
    while opening := _JSON_OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            # What follows lies inside a broken value: a part must not pass for the whole.
            return
        yield value


@dataclass(frozen=True)
class WrittenCalls:
    prose: str
    """What comes before the first call. What follows is dropped: it is an invented result."""
    calls: tuple[Call, ...] = ()
    unreadable: bool = False


def find_calls(text: str, tools: Collection[str]) -> WrittenCalls:
    """Without a marker, only text that names one of `tools` counts as a call."""
    starts = [*_marked(text, tools), *_unmarked(text, tools)]
    if not starts:
        return WrittenCalls(text)
    prose, rest = text[: min(starts)].strip(), text[min(starts) :]
    for read in (_xml_calls, _json_calls, _python_calls, _name_then_arguments):
        if calls := tuple(read(rest, tools)):
            return WrittenCalls(prose, calls)
    return WrittenCalls(prose, unreadable=True)


def safe_to_show(text: str, tools: Collection[str]) -> str:
    """The start of an unfinished answer, up to anything that may turn into a call or a tag."""
    suspects = [_JSON_START.search(text), _UNFINISHED.search(text)]
    starts = [*_marked(text, tools), *_unmarked(text, tools), *(s.start() for s in suspects if s)]
    last_line = text.rpartition("\n")[2]
    if "_" in last_line and any(tool.startswith(last_line) for tool in tools):
        starts.append(len(text) - len(last_line))
    return text[: min(starts, default=None)].strip()


def _marked(text: str, tools: Collection[str]) -> list[int]:
    """In markdown code, a marker counts only if one of the tools is named after it."""
    masked = mask_code(text)
    for found in _MARKER.finditer(text):
        start = found.start()
        fence = re.search(r"```\w*\s*$", text[:start])
        named = any(tool in text[start : start + _NAME_WITHIN] for tool in tools)
        if masked[start] == text[start] or (fence and named):
            return [fence.start() if fence else start]
    return []


def _unmarked(text: str, tools: Collection[str]) -> list[int]:
    if not tools:
        return []
    names = "|".join(map(re.escape, tools))
    starts = [0] if _BARE_CALL.match(text) else []  # even of a tool that does not exist
    named = re.compile(rf'"(?:name|tool|function)"\s*:\s*"(?:functions\.)?(?:{names})"')
    if (opening := _JSON_START.search(text)) and named.search(text, opening.start()):
        starts.append(opening.start())
    if tag := re.search(rf"<(?:{names})[ >/]", mask_code(text)):
        starts.append(tag.start())
    on_its_own_line = rf"^{_FENCE}(?:\[|print\()?(?:{names})(?:\((?:\)|\s*\w+\s*=|[\"'])|\s*\(?\{{)"
    if call := re.search(on_its_own_line, text, re.MULTILINE):
        starts.append(call.start())
    return starts


def _xml_calls(text: str, tools: Collection[str]) -> Iterator[Call]:
    """`<function=NAME><parameter=KEY>…`, or the same with `invoke`, or with JSON inside."""
    _, *pieces = _XML_CALL.split(text)
    for name, body in zip(pieces[::2], pieces[1::2], strict=True):
        if re.search(r"</(?:function|invoke)>", body):
            arguments = {key: value.strip() for key, value in _XML_ARGUMENT.findall(body)}
            as_json = next(outermost_values(body), None)
            yield name, json.dumps(arguments or as_json or {})


def _json_calls(text: str, tools: Collection[str]) -> Iterator[Call]:
    """`{"name": …, "arguments": …}`, alone, in a list or in OpenAI's wrapping."""

    def calls_in(value: object) -> Iterator[Call]:
        if isinstance(value, list):
            for item in value:
                yield from calls_in(item)
        elif isinstance(value, dict):
            name = value.get("name") or value.get("tool") or value.get("function")
            keys = [key for key in ("arguments", "parameters", "args", "input") if key in value]
            if isinstance(name, str) and (keys or name in tools):
                beside = {k: v for k, v in value.items() if v != name}
                arguments = value[keys[0]] if keys else beside
                written = arguments if isinstance(arguments, str) else json.dumps(arguments or {})
                yield name.removeprefix("functions."), written
            else:
                for key in ("function", "tool_call", "tool_calls"):
                    yield from calls_in(value.get(key))

    yield from calls_in(list(outermost_values(text)))


def _python_calls(text: str, tools: Collection[str]) -> Iterator[Call]:
    """`name(key="value")`. It is parsed, never evaluated."""
    code = re.sub(r"```\w*|</?\|?[\w|]+>", "\n", text).strip().partition("\n\n")[0]
    with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        calls = [
            (node.func.id, json.dumps({k.arg: ast.literal_eval(k.value) for k in node.keywords}))
            for node in ast.walk(ast.parse(code))
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
            if node.func.id in tools and not node.args
        ]
        yield from calls


def _name_then_arguments(text: str, tools: Collection[str]) -> Iterator[Call]:
    """Each tool's name, then a JSON object or `<arg_key>` pairs, whatever stands between."""
    position = 0
    pattern = re.compile(rf"\b({'|'.join(map(re.escape, tools))})\b[^{{]*?(?=\{{|<arg_key>)")
    while tools and (named := pattern.search(text, position)):
        if text[named.end()] == "{":
            try:
                arguments, position = json.JSONDecoder(strict=False).raw_decode(text, named.end())
            except (ValueError, RecursionError):
                return
        else:
            body = text[named.end() :].partition("</tool_call>")[0]
            arguments, position = dict(_GLM_ARGUMENT.findall(body)), named.end() + len(body)
        yield named[1], json.dumps(arguments)
