"""Finding a structured answer in whatever a model wrote."""

import json
import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from pydantic import ValidationError

from dormouse.llm.model import Schema, encodable, prompt
from dormouse.llm.thinking import without_thinking

_OPENING = re.compile(r'\{\s*["}]|\[\s*\{')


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
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            # What follows lies inside a broken value: a part must not pass for the whole.
            return
        yield value
