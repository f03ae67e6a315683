"""Words that negate a statement or an instruction."""

import re

_NEGATION = re.compile(
    r"\b(?:not|no longer|no|never|cannot|(?:do|does|did|is|are|was|has|have|ca|wo)n['’]?t"
    r"|stop(?:ped)?|quit|gave up|avoid|skip|forget"
    r"|nicht|kein\w*|nie|pas|nunca|не|нет)\b|n['’]t\b|[不没]|ない|ません",
    re.IGNORECASE,
)


def is_negated(text: str) -> bool:
    """Two negations cancel: "never skip the tests" asks for them."""
    return len(_NEGATION.findall(text)) % 2 == 1


def has_negation(text: str) -> bool:
    return bool(_NEGATION.search(text))


def without_negation(text: str) -> str:
    return _NEGATION.sub(" ", text)
