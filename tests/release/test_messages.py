"""The catalogues have every message that the source marks, and each translation fits its place."""

import ast
import re
from string import Formatter

import pytest
from babel.messages import Message

from dormouse.bot import handlers
from dormouse.lang import folders
from dormouse.lang.translation import _, speaking
from tests.release import messages

pytestmark = pytest.mark.slow

# What the owner must type as it stands: commands, options, variables and `code`.
TYPED = re.compile(
    r"(?<![\w/}:.])/[a-z]+|--[a-z][a-z-]+|\b[A-Z]+(?:_[A-Z]+)+|`dormouse [a-z-]+", re.ASCII
)


@pytest.fixture(scope="module")
def marked():
    return messages.template()


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def fields(text):
    return {parts[1:] for parts in Formatter().parse(text) if parts[1] is not None}


def fault(message, plurals):
    """Why a translation cannot be used, or None."""
    english, translations = forms(message.id)[-1], forms(message.string or "")
    if message.fuzzy or not all(map(str.strip, translations)):
        return "not translated"
    if len(translations) != (plurals if message.pluralizable else 1):
        return "wrong number of plural forms"
    for text in translations:
        try:
            if fields(text) != fields(english):
                return "other fields"
        except ValueError:
            return "a stray brace"
        if set(TYPED.findall(text)) != set(TYPED.findall(english)):
            return "other commands or options"
    return None


@pytest.mark.parametrize(
    ("message", "found"),
    [
        (Message("Send /undo {id}", "发送/undo {id}"), None),
        (Message("Send /undo {id}", ""), "not translated"),
        (Message("Send /undo {id}", "Sende /undo {id}", flags=["fuzzy"]), "not translated"),
        (Message("Send /undo {id}", "Sende /undo {Nummer}"), "other fields"),
        (Message("Send /undo {id}", "Sende /undo {id"), "a stray brace"),
        (Message("Send /undo {id}", "Sende /zurück {id}"), "other commands or options"),
        (Message(("{n} day", "{n} days"), ("{n} Tag",)), "wrong number of plural forms"),
        (Message(("{n} day", "{n} days"), ("ein Tag", "{n} Tage")), "other fields"),
    ],
)
def test_a_translation_that_does_not_fit_is_found(message, found):
    assert fault(message, plurals=2) == found


@pytest.mark.parametrize("code", messages.translated_codes())
def test_a_catalogue_is_whole_and_current(code, marked):
    catalogue = messages.read(code)
    have, want = ({(m.context, m.id) for m in each if m.id} for each in (catalogue, marked))
    assert have == want and not catalogue.obsolete, "Run `make messages`, and translate."
    faults = {m.id: fault(m, catalogue.num_plurals) for m in catalogue if m.id}
    assert {id: why for id, why in faults.items() if why} == {}


@pytest.mark.parametrize("code", folders.codes())
def test_the_menu_and_the_placeholders_are_within_telegrams_limits(code):
    with speaking(lambda: code):
        assert all(1 <= len(description) <= 256 for _name, description in handlers.menu())
        assert all(len(_(text)) <= 64 for text in ("tomorrow at 10", "It is…", "Sign in"))


def test_only_whole_literal_messages_are_marked():
    """Anything else is missing from the catalogues, or has the owner's text for a template."""
    built = []
    for path, _lines, call in messages.calls():
        texts = messages.texts_of(call)
        choices = [text.body for text in texts if isinstance(text, ast.IfExp)]
        if getattr(call.func, "attr", "") == "format":
            texts = [call.func.value]
        glued = any(isinstance(text, ast.JoinedStr | ast.BinOp) for text in texts)
        if glued or any(isinstance(text, ast.Constant | ast.JoinedStr) for text in choices):
            built.append(f"{path}:{call.lineno}")
    assert built == []


def test_every_message_names_its_fields_alike_in_both_forms(marked):
    for message in filter(lambda message: message.id, marked):
        one, *other = map(fields, forms(message.id))
        assert all(name.isidentifier() for name, *_rest in one), message.id
        assert other in ([], [one]), message.id
