"""Words that negate a statement or an instruction, in English or any language with a folder."""

import re

from dormouse.lang.cues import every

_ENGLISH = re.compile(
    r"\b(?:not|no longer|no|never|cannot|(?:do|does|did|is|are|was|has|have|ca|wo)n['’]?t"
    r"|stop(?:ped)?|quit|gave up|avoid|skip|forget)\b|n['’]t\b",
    re.IGNORECASE,
)


def is_negated(text: str) -> bool:
    """Two negations cancel only in English: "never skip the tests" asks for them."""
    rest, count = _ENGLISH.subn(" ", text)
    return count % 2 == 1 or has_negation(rest)


def has_negation(text: str) -> bool:
    return bool(_ENGLISH.search(text)) or any(c.found("negation ending", text) for c in every())


def without_negation(text: str) -> str:
    for cues in every():
        text = cues.pattern("negation").sub(" ", text)
    return _ENGLISH.sub(" ", text)
