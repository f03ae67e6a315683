"""Which outside tools the model is shown: those nearest in meaning, within a budget of tokens."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from dormouse.connect import OutsideTool
from dormouse.errors import DormouseError
from dormouse.home import Home
from dormouse.lang.encoding import digest
from dormouse.lang.format import shortened
from dormouse.lang.words import terms

if TYPE_CHECKING:
    from dormouse.models.arrays import Floats

TOKENS = 1750
"""For the definitions. With find_tools, a request grows by less than 2,000."""
_ONE_TOOL_TOKENS = 700
_WRAPPER_TOKENS = 25
_DESCRIPTION_CHARS = 500
_LONGEST_NAME = 64  # that every provider takes
_NOT_AT_THE_TOP = ("$ref", "$schema", "allOf", "anyOf", "oneOf", "not", "enum")
_PROSE = ({"title"}, {"title", "description"})  # dropped in this order
_EARLIER_WEIGHT = 0.3
_NAME_WEIGHT = 0.25  # of the share of a name's words that the text has, beside a cosine

# By the embedder's name and the text.
_vectors: dict[tuple[str, str], "Floats"] = {}


def named(tools: Sequence[OutsideTool], taken: Collection[str]) -> dict[str, OutsideTool]:
    """By the name that the model sees: SERVER_TOOL, with a suffix if that cannot be used."""
    names: dict[str, OutsideTool] = {}
    for tool in tools:
        name = tool.full_name
        if len(name) > _LONGEST_NAME or name in taken or name in names:
            name = f"{name[: _LONGEST_NAME - 7]}_{digest(tool.server, tool.name, length=6)}"
        names[name] = tool
    return names


def definition(tool: OutsideTool) -> tuple[str, dict[str, Any]]:
    """The description and the schema. A large schema loses its prose, and then its detail."""
    return shortened(tool.description, _DESCRIPTION_CHARS), _schema(json.dumps(tool.schema))


def choose(
    home: Home, tools: dict[str, OutsideTool], text: str, before: str, *, searching: bool
) -> list[str]:
    """The names of the best that fit. `before` helps with a fragment such as "and tomorrow?"."""
    sizes = {name: _tokens([name, *definition(tool)]) for name, tool in tools.items()}
    if sum(sizes.values()) <= TOKENS and len({tool.accepted for tool in tools.values()}) < 2:
        return list(tools)
    ranked, chosen, room = _ranked(home, tools, text, before), [], TOKENS
    if tools[ranked[0]].accepted and not searching:
        # Any other description is outside text, and would make an allowed tool ask.
        ranked = [name for name in ranked if tools[name].accepted]
    for name in ranked:
        if sizes[name] <= room:
            chosen.append(name)
            room -= sizes[name]
    return chosen


def _ranked(home: Home, tools: dict[str, OutsideTool], text: str, before: str) -> list[str]:
    wanted, scores = set(terms(text.replace("_", " "))), {}
    for name, tool in tools.items():
        own = set(terms(re.sub(r"[_-]|(?<=[a-z])(?=[A-Z])", " ", name)))
        is_named = "_" in tool.name and tool.name in text
        scores[name] = 1.0 if is_named else _NAME_WEIGHT * len(own & wanted) / max(len(own), 1)
    with suppress(DormouseError):  # without an embedder, the names' words decide
        latest, earlier = home.recall.embed([text, before or text])
        asked = latest + _EARLIER_WEIGHT * earlier
        for name, tool in tools.items():
            about = f"{name.replace('_', ' ')}: {shortened(tool.description, 200)}"
            if (key := (home.embedder, about)) not in _vectors:
                (_vectors[key],) = home.recall.embed([about])
            scores[name] += float(_vectors[key] @ asked)
    return sorted(tools, key=lambda name: -scores[name])


@lru_cache(maxsize=2000)
def _schema(written: str) -> dict[str, Any]:
    """A provider refuses a whole request for one schema that it dislikes."""
    from jsonschema import Draft202012Validator as Validator

    whole = {k: v for k, v in json.loads(written).items() if k not in _NOT_AT_THE_TOP}
    whole = {"properties": {}, **whole, "type": "object"}
    forms = []
    if Validator(Validator.META_SCHEMA).is_valid(whole):
        references = {f"#/$defs/{name}" for name in whole.get("$defs", ())}
        forms = [_without(whole, keys, references) for keys in _PROSE]
    if isinstance(whole["properties"], dict):
        forms.append({"type": "object", "properties": {name: {} for name in whole["properties"]}})
    fitting = (form for form in forms if _tokens(form) <= _ONE_TOOL_TOKENS)
    return next(fitting, {"type": "object", "properties": {}})


def _without(schema: Any, keys: set[str], references: set[str]) -> Any:
    """Without those keywords, and without any $ref but `references`."""
    if isinstance(schema, list):
        return [_without(inner, keys, references) for inner in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _without(inner, keys, references)
        for key, inner in schema.items()
        # A property that is called "title" has a schema for its value, not a string.
        if not isinstance(inner, str) or (inner in references if key == "$ref" else key not in keys)
    }


def _tokens(value: object) -> int:
    from dormouse.llm.fitting import estimate_tokens

    text = json.dumps(value, ensure_ascii=False)
    return max(estimate_tokens(text), len(text.encode()) * 2 // 7) + _WRAPPER_TOKENS
