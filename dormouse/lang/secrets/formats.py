"""Secrets that their format gives away: keys, card numbers, and passwords and tokens in URLs."""

import re

from dormouse.lang.glossary import in_english

Span = tuple[int, int]

PLACEHOLDER = re.compile(r"\[secret(?::[^\]\n]{0,80})?\]")
BLANK, BLANK_CARD = "\0", "\1"
_PEM = re.compile(
    r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*-----|\Z))"
)
_KEY = re.compile(
    r"(?<![\w-])((?:sk|pk|rk|whsec)[-_](?=[\w-]{0,80}\d)[\w-]{16,}"
    r"|(?:gh[pousr]|github_pat|hf|npm|gsk)_\w{20,}|(?:glpat|pypi|xai)-[\w-]{20,}"
    r"|xox[abeprs]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}"
    r"|(?:eyJ[\w-]{8,}|SG)\.[\w-]{8,}\.[\w-]{8,}|(?:bot)?\d{6,12}:[\w-]{30,}"
    r"|(?<=Bearer )[\w.~+/-]{20,}=*)",
    re.ASCII,
)
_IN_URL = re.compile(r"://[^\s/:@]{0,200}:(?![$<{])([^\s/\0]{1,200})@")
_IN_ENV = re.compile(r"(?:PASSWORD|PASSWD|_PASS|_PWD|SECRET)=(\w[^\s\0(\[\"'`]*)(?![^\s\"'`])")
# The rest of a link, from a word that says that it lets its holder in.
_SIGN_IN = re.compile(
    r"https?://\S{0,200}?(?<![a-z])(?:reset|recover|password|(?:log|sign)[-_]?[io]n|magic|verif"
    r"|confirm|activat|o?auth(?!ors?\b)|invit|token|otp|sso|(?:api_?)?key=|secret=|pwd=|pass=)"
    r"(?P<rest>[^\s<>\"')\]]*)",
    re.IGNORECASE,
)
_LINK_TOKEN = re.compile(
    r"((?:(?<=token=)|(?<=[?&]code=)|(?<=otp=)|(?<=key=)|(?<=secret=)|(?<=password=)"
    r"|(?<=pwd=)|(?<=pass=))"
    r"[\w%+/=~.-]{3,}[\w=-]"
    # Elsewhere it has to look random, as the title of an article does not.
    r"|(?<=[/=#])(?!(?:\d+-)?[A-Za-z]+-[A-Za-z]+-|\d+(?![\w-]))(?=[\w%-]{0,80}(?:\d|[A-Z]{2}))"
    r"[\w%+~-][\w%+~.-]{10,}[\w-]=*)",
    re.ASCII,
)
_CARD = re.compile(
    r"(?<![\d.-])((?:[3-6]\d|2[2-7])\d\d([ -]?)\d{4}\2\d{4}\2\d{4}"
    r"|3[47]\d\d[ -]?\d{6}[ -]?\d{5})\b",
    re.ASCII,
)
# Every digit becomes 0 and every sign of a key an x, so that `in` can rule a pattern out.
_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_KEY_SIGNS = bytes(120 if chr(b).isalnum() or b in b"-_.~+/" else 32 for b in range(128)).ljust(256)


def blank_formats(text: str) -> tuple[str, list[Span]]:
    """`text` with these secrets and any placeholders overwritten, and the secrets' positions."""
    found: list[Span] = []

    def blank(match: re.Match[str]) -> str:
        if match.re is _CARD and not _is_card(match):
            return match[0]
        start, end = match.span(1)
        found.append((start, end))
        filler = (BLANK_CARD if match.re is _CARD else BLANK) * (end - start)
        return match.string[match.start() : start] + filler + match.string[end : match.end()]

    raw = text.encode(errors="replace")
    if "PRIVATE KEY" in text:
        text = _PEM.sub(blank, text)
    text = PLACEHOLDER.sub(lambda match: BLANK * len(match[0]), text)
    text = _IN_URL.sub(blank, text)
    if b"x" * 15 in raw.translate(_KEY_SIGNS):
        text = _KEY.sub(blank, text)
    if "=" in text:
        text = _IN_ENV.sub(blank, text)
    for link in _SIGN_IN.finditer(text):
        for token in _LINK_TOKEN.finditer(text, link.start("rest"), link.end()):
            found.append(token.span())
            text = text[: token.start()] + BLANK * len(token[0]) + text[token.end() :]
    if b"0" * 15 in raw.translate(_DIGITS, b" -"):
        text = _CARD.sub(blank, text)
    return text, found


def _is_card(number: re.Match[str]) -> bool:
    """It passes Luhn's check, or is called a card: a mistyped one still gives most of it away."""
    digits = [int(digit) for digit in reversed(number[1]) if digit.isdigit()]
    checksum = sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])
    label = number.string[max(0, number.start() - 30) : number.start()]
    return checksum % 10 == 0 or "card" in in_english(label).lower().split()
