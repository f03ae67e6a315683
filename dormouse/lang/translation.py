"""What the bot says, in the owner's language, from the gettext catalogues."""

import gettext
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO

from dormouse.lang.folders import ROOT, codes

# Not a context variable: a process serves one owner, and all its threads speak alike.
_speakers: list[Callable[[], str]] = [lambda: "en"]


@contextmanager
def speaking(language: Callable[[], str]) -> Iterator[None]:
    """`language` is asked for each message, since the owner may change it meanwhile."""
    _speakers.append(language)
    try:
        yield
    finally:
        _speakers.remove(language)


def spoken() -> str:
    """The code of the language now spoken. English outside `speaking`, or with no catalogue."""
    return code if (code := _speakers[-1]()) in codes() else "en"


def _(message: str) -> str:
    return catalogue(spoken()).gettext(message)


def ngettext(singular: str, plural: str, number: int) -> str:
    return catalogue(spoken()).ngettext(singular, plural, number)


def pgettext(context: str, message: str) -> str:
    """For a short message with two meanings, such as the verb and the adjective "Open"."""
    return catalogue(spoken()).pgettext(context, message)


def N_(message: str) -> str:
    """Marks a constant for the catalogues. Pass it to `_` where it is shown."""
    return message


@cache
def catalogue(code: str) -> gettext.NullTranslations:
    """Compiled when first used, so that a language's folder needs no build step."""
    file = ROOT / code / "messages.po"
    if not file.is_file():
        return gettext.NullTranslations()
    from babel.messages import mofile, pofile

    compiled = BytesIO()
    with file.open("rb") as source:
        mofile.write_mo(compiled, pofile.read_po(source))
    return gettext.GNUTranslations(BytesIO(compiled.getvalue()))
