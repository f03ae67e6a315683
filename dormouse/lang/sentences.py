"""Splitting text into sentences."""

import re

from dormouse.lang import folders

_ABBREVIATIONS = "".join(rf"(?<!\b{short}\.)" for short in folders.words("abbreviations"))

# A full stop does not end a sentence after an abbreviation or a list's number.
_END = re.compile(
    rf"""(?: [.!?…]
        {_ABBREVIATIONS} (?<!^\d\.) (?<!^\d\d\.)
        (?! (?<=\b[ap]\.m\.) \ +(?-i:[^A-Z]) )
        \s | [。！？\n]
    )""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)


def sentence_slices(text: str) -> list[str]:
    """The text cut after each sentence and line. Joined again, the slices are the whole text."""
    ends = [found.end() for found in _END.finditer(text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]


def sentences(text: str) -> list[str]:
    return [sentence for piece in sentence_slices(text) if (sentence := piece.strip())]
