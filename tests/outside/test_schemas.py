"""A server's schema is sent only in a form that providers take."""

import pytest

from dormouse.chat.outside.offer import definition
from dormouse.connect import OutsideTool

DAY = {"$defs": {"Day": {"type": "string"}}, "properties": {"on": {"$ref": "#/$defs/Day"}}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "sent"),
    [
        (DAY, DAY),
        ({"properties": None}, {}),
        ({"anyOf": [{"required": ["a"]}]}, {}),
        ({"properties": {"a": {"type": "text"}}}, {"properties": {"a": {}}}),
        ({"properties": {"a": {"$ref": "#/$defs/Gone"}}}, {"properties": {"a": {}}}),
        ({"properties": {"title": {"title": "Title"}}}, {"properties": {"title": {}}}),
        ({"properties": {"a": {"description": "long " * 900}}}, {"properties": {"a": {}}}),
        ({"properties": {f"a{n}": {} for n in range(900)}}, {}),
    ],
)
def test_a_faulty_or_huge_schema_is_simplified(given, sent):
    _, schema = definition(OutsideTool("one", "tool", "", given, ""))
    assert schema == {"type": "object", "properties": {}, **sent}
