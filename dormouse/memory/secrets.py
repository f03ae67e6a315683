"""Recognising keys, tokens, passwords and card numbers, so that they can be masked."""

import re

from dormouse.text.words import longest_word

MASK = "[secret]"

_TOKENS = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|(?<![\w-])(?:"
    r"(?:sk|pk|rk)[-_](?=[\w-]{0,80}\d)[\w-]{16,}"
    r"|(?:gh[pousr]|github_pat|hf|npm|gsk)_\w{20,}|(?:glpat|pypi|xai)-[\w-]{20,}"
    r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"
    r")|(?<!\d)\d{6,12}:[\w-]{30,}"
    r"|(?<=Bearer )[\w.~+/-]{20,}=*",
    re.ASCII,
)
_SHORTEST_TOKEN = 15
_IN_URL = re.compile(r"(://[^\s/:@]{1,200}:)[^\s/@]+(?=@)")
_LABELLED = re.compile(
    r"(?<![^\W_])(?P<lead>(?P<label>pass(?:word|phrase|code|wort)|passwd|pwd|pin(?: code| number)?"
    r"|(?:api|secret|access|private)[ _-]?(?:key|token)|token|secret|cvv|пароль|contraseña)"
    r"(?: (?:for|to|of|on) (?:[\w.'-]+ ){0,3}?[\w.'-]+)?"
    r"(?:[\"']?[ \t]*[:=][ \t]*|\s+(?:is|was|ist|es)(?: now)?:?\s+))"
    r"(?P<value>\"[^\"\n]{3,100}\"|'[^'\n]{3,100}'|\S{2,}[^\s.,;])(?P<more>[ \t]+\w)?",
    re.IGNORECASE,
)
_LABEL_PARTS = ("pass", "pwd", "pin", "key", "token", "secret", "cvv", "пароль", "contraseña")
_CARD_START = re.compile(r"[3-6]\d{3}")
_CARD = re.compile(r"(?<![\d.-])(?:[3-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d ?\d{6} ?\d{5})\b")
_REMARKS = {
    "wrong",
    "weak",
    "expired",
    "incorrect",
    "invalid",
    "required",
    "correct",
    "changed",
}


def mask(text: str) -> str:
    """An import masks every message, so each slow pattern has a quick test before it."""
    if longest_word(text) >= _SHORTEST_TOKEN or "PRIVATE KEY" in text:
        text = _TOKENS.sub(MASK, text)
    text = _IN_URL.sub(rf"\1{MASK}", text)
    folded = text.casefold()
    if any(part in folded for part in _LABEL_PARTS):
        text = _LABELLED.sub(_mask_labelled, text)
    if _CARD_START.search(text):
        text = _CARD.sub(lambda found: MASK if _luhn(found[0]) else found[0], text)
    return text


def has_secret(text: str) -> bool:
    return mask(text) != text


def _mask_labelled(found: re.Match[str]) -> str:
    """ "The password is hunter2" gives one away; "the secret is patience" does not."""
    label, value = found["label"].casefold(), found["value"]
    secret = value[0] in "\"'" or bool(re.search(r"[\d_@#$%^&*+=]|[a-z][A-Z]", value))
    if label.startswith("pass") or label in ("pwd", "пароль", "contraseña"):
        secret = secret or (not found["more"] and value.casefold().strip("!?") not in _REMARKS)
    return found["lead"] + MASK + (found["more"] or "") if secret else found[0]


def _luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0
