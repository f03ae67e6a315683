"""The arguments of an outside call: how a card shows them, and whether they are the owner's."""

import json
from collections.abc import Iterator
from typing import Any

import regex

from dormouse.chat.actions import CallTool
from dormouse.lang.translation import _
from dormouse.memory.secrets import PLACEHOLDER, Secrets

# Whatever draws nothing, or looks like a plain space. U+2800 is the blank braille cell.
_INVISIBLE = regex.compile(r"(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]")
_PUNCTUATION = ".,;:!?\"'()“”‘’"


def visible(text: str) -> str:
    return _INVISIBLE.sub(lambda found: json.dumps(found[0])[1:-1], text)


def named(call: CallTool) -> str:
    # Translators: this is the {call} of other messages.
    return _("{tool} on {server}").format(tool=visible(call.tool), server=call.server)


def written(value: object) -> str:
    """As JSON on one line, so that no value can pass for another argument or another call."""
    return visible(json.dumps(value, ensure_ascii=False))


def card_lines(arguments: dict[str, Any], secrets: Secrets) -> list[str]:
    sent = revealed(arguments, secrets)
    lines = [f"{written(key)[1:-1]}: {written(value)}" for key, value in sent.items()]
    if sent != arguments:
        lines.append(_("This sends a secret of yours, as shown."))
    return lines


def revealed(value: Any, secrets: Secrets) -> Any:
    """What is sent. A placeholder whose secret is unknown stays as it is."""
    match value:
        case str():
            return PLACEHOLDER.sub(lambda found: secrets.values.get(found[0], found[0]), value)
        case list():
            return [revealed(inner, secrets) for inner in value]
        case dict():
            return {key: revealed(inner, secrets) for key, inner in value.items()}
    return value


def are_own_words(arguments: dict[str, Any], schema: dict[str, Any], typed: str) -> bool:
    """Whether the owner typed every word, and as often. Anything more could carry memory out.

    A call without arguments has no word of the owner's, so nothing shows that they want it.
    """
    unused, words = typed.split(), list(_words(arguments, set(_declared(schema))))
    for word in words:
        source = next((own for own in unused if word in _spellings(own)), None)
        if source is None:
            return False
        unused.remove(source)
    return bool(words)


def _spellings(word: str) -> set[str]:
    forms = (word, word.strip(_PUNCTUATION), word.strip(_PUNCTUATION).removesuffix("'s"))
    return {case(form) for form in forms for case in (str, str.lower, str.title, str.upper)} - {""}


def _words(value: object, declared: set[str]) -> Iterator[str]:
    if isinstance(value, str):
        yield from value.split(" ")
    elif isinstance(value, list) and value:
        for inner in value:
            yield from _words(inner, declared)
    elif isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from () if key in declared else [key]
            yield from _words(inner, declared)
    else:
        yield json.dumps(value)


def _declared(schema: object) -> Iterator[str]:
    """The names of the properties, at any depth."""
    if isinstance(schema, dict):
        if isinstance(properties := schema.get("properties"), dict):
            yield from properties
        schema = list(schema.values())
    for inner in schema if isinstance(schema, list) else ():
        yield from _declared(inner)
