"""Finding a structured answer in whatever a model wrote."""

import json
import re
from collections.abc import Iterator

from pydantic import ValidationError

from dormouse.llm.model import Schema, encodable

_OPENING = re.compile(r'\{\s*["}]|\[\s*\{')


class Malformed(ValueError):
    """The answer does not fit. The message quotes none of it."""


def parse(answer: str, schema: type[Schema]) -> Schema:
    """The first JSON object that fits: bare, in a code fence, or amid prose."""
    problem = "it holds no whole JSON object"
    known = set(schema.model_json_schema().get("properties", ()))
    for value in _outermost_values(answer.rpartition("</think>")[2]):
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


def _outermost_values(text: str) -> Iterator[object]:
    decoder, position = json.JSONDecoder(strict=False), 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            # What follows lies inside a broken value: a part must not pass for the whole.
            return
        yield value
