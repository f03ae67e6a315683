"""Splitting text into sentences."""

import re

# A full stop does not end a sentence after a title, "e.g.", a list's number or a German date.
_END = re.compile(
    r"""(?: [.!?…]
        (?<!\b[DM]r\.) (?<!\bMrs\.) (?<!\bMs\.) (?<!\bSt\.) (?<!\bProf\.) (?<!\be\.g\.)
        (?<!^\d\.) (?<!^\d\d\.) (?<!\bam\ \d\.) (?<!\bam\ \d\d\.)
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
