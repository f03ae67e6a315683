"""Finding the links in a message."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from dormouse.lang.translation import _

if TYPE_CHECKING:
    from linkify_it import LinkifyIt

# Chinese and Japanese put no space round a link.
_BOUNDARY = re.compile(r"[\s。，、！？；：（）「」]+|(?<=[^\0-\x7f])(?=https?://)")
_LONGEST_WORD = 4096


def links_in(text: str) -> list[str]:
    """Each link once, in order. One typed without a scheme is taken as https."""
    return list(dict.fromkeys(url for _, url in _matches(text)))


def without_links(text: str) -> str:
    for typed, _url in _matches(text):
        text = text.replace(typed, "", 1)
    return text.strip()


def unlinked(text: str, known: str) -> str:
    """Makes markdown code, which no chat turns into a link, of each address that `known` lacks."""
    for match in reversed(_finder().match(text) or ()):
        if match.raw not in known:
            text = f"{text[: match.index]}`{match.raw}`{text[match.last_index :]}"
    return text


def host_of(url: str) -> str:
    """For showing to the owner."""
    try:
        return (urlsplit(url).hostname or _("that link")).removeprefix("www.")
    except ValueError:
        return _("that link")


def _matches(text: str) -> Iterator[tuple[str, str]]:
    for word in _BOUNDARY.split(text):
        # Without a scheme, a path or "www", it is more often a file name or a typo: "ok.so".
        if len(word) <= _LONGEST_WORD and ("/" in word or "www." in word.lower()):
            for match in _finder().match(word) or ():
                yield match.raw, match.raw if match.schema else f"https://{match.raw}"


@cache
def _finder() -> "LinkifyIt":
    from linkify_it import LinkifyIt

    return LinkifyIt({"//": None, "mailto:": None}, {"fuzzy_link": True, "fuzzy_email": False})
