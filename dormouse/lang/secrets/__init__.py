"""Finding passwords, codes, card numbers and keys in text, so that they can be masked."""

import re

from dormouse.lang.glossary import glossary_for
from dormouse.lang.secrets.formats import PLACEHOLDER, Span, blank_formats
from dormouse.lang.secrets.tokens import passages_to_read, tokenise

__all__ = ["PLACEHOLDER", "Span", "spans"]

_AFTER_A_BACKTICK = re.compile(r"`\w\S*")


def spans(text: str, previous: str = "") -> list[Span]:
    """The secret values in `text`, sorted and disjoint. `previous` is the message before it."""
    text, found = blank_formats(text)
    for offset, passage, before in passages_to_read(text, previous):
        from dormouse.lang.secrets.tagger import tag  # NumPy is slow to import

        known = glossary_for(f"{before} {passage}")
        tagged = tag(tokenise(passage, before, known), known.code)
        found += [(offset + start, offset + end) for start, end in tagged]
    return _joined(text, sorted(found))


def _joined(text: str, found: list[Span]) -> list[Span]:
    """Overlapping spans as one. A backtick ends a token, but inside a word it is part of it."""
    joined: list[Span] = []
    for start, end in found:
        rest = _AFTER_A_BACKTICK.match(text, end)
        if not joined or start >= joined[-1][1]:
            joined.append((start, rest.end() if rest else end))
        elif end > joined[-1][1]:
            joined[-1] = joined[-1][0], end
    return joined
