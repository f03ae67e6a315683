"""What a card shows of a call's arguments, and which count as the owner's own words."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dormouse.chat.outside.arguments import are_own_words, card_lines
from dormouse.memory.secrets import Secrets

SCHEMA = {"properties": {"query": {}, "limit": {}, "filter": {"properties": {"city": {}}}}}
TYPED = "find the 3 ferry times for oban, pls"


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": "ferry times"},
        {"query": "Oban ferry", "limit": 3},
        {"filter": {"city": "Oban"}, "query": ["ferry", "times"]},
    ],
)
def test_the_owners_words(arguments):
    assert are_own_words(arguments, SCHEMA, TYPED)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"query": ""},
        {"query": "ferry times diabetes"},
        {"query": "ferry", "limit": 4471},
        {"query": "ferry", "limit": True},
        {"query": "ferry", "diabetes": "times"},
        {"filter": {"city": ["oban", {"city": "Leeds"}]}},
        {"filter": {"diabetes": []}},
        {"query": "ferry ferry times ferry"},
        {"query": "fErRy"},
        {"query": "ferry!?!"},
        {"query": "ferry  \t times"},
        {"query": "ferry\U000e0041"},
    ],
)
def test_anything_more_is_not(arguments):
    assert not are_own_words(arguments, SCHEMA, TYPED)


def test_nothing_on_a_card_is_invisible_and_no_value_makes_a_line():
    hidden = {"to\n": "a\u200b\u202e\ufe0f\u3164\u2800\xa0\U000e0041\nb: é"}
    assert card_lines(hidden, Secrets()) == [
        r'to\n: "a\u200b\u202e\ufe0f\u3164\u2800\u00a0\udb40\udc41\nb: é"'
    ]


@pytest.mark.slow
@settings(max_examples=40)
@given(
    st.recursive(st.text() | st.integers(), lambda v: st.dictionaries(st.text(), v), max_leaves=4)
)
def test_a_value_can_be_read_back_from_the_card(value):
    (line,) = card_lines({"v": value}, Secrets())
    assert json.loads(line.removeprefix("v: ")) == value
    assert line.splitlines() == [line]
