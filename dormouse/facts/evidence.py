"""Whether a message supports a proposed fact."""

import re
from datetime import date

from dormouse import dates
from dormouse.facts.existing import is_denial
from dormouse.facts.grammar.patterns import is_a, mentions, stems
from dormouse.memory import Message
from dormouse.text.words import fold

_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_UNSURE = "might|maybe|perhaps|possibly|not sure|thinking (?:of|about)|considering"


def is_quoted(quote: str, text: str) -> bool:
    """Whether these words stand in the text. Case, spacing and curly quotes do not count."""
    wanted = _plain(quote).strip(" .\"'")
    return bool(stems(wanted)) and wanted in _plain(text)


def same_words(one: str, other: str) -> bool:
    first, second = stems(one), stems(other)
    return 2 * len(first & second) > min(len(first), len(second))


def unsupported(text: str, quote: str, message: Message, context: str = "") -> str | None:
    """How a fact goes beyond its quote, if it does.

    `context` has the words that the quote may depend on: the question that it answers, and the
    name behind a "she".
    """
    around = f"{message.text} {context}"
    for day in _ISO_DAY.findall(text):
        if day not in around and not _is_meant(day, message):
            return "it has a date that the message does not give"
    text = _ISO_DAY.sub("", text)
    if specifics(text) - stems(around):
        return "it has a name or a number that the message does not"
    claimed = stems(text)
    if not claimed & stems(quote) or 2 * len(claimed & stems(around)) < len(claimed):
        return "the quote does not say that"
    if mentions(_UNSURE, f"{_lead_in(quote, message.text)} {quote}") and not mentions(
        _UNSURE, text
    ):
        return "the quote only considers it"
    denied = is_denial(f"{_lead_in(quote, message.text)} {quote}")
    if denied and not is_denial(text) and len(stems(quote) - claimed) <= 1:
        return "the quote says the opposite"
    return None


def specifics(text: str) -> frozenset[str]:
    """The names and numbers in a sentence, which no paraphrase can change."""
    tokens = re.findall(r"[^\W_]+", text)
    marked = [t for t in tokens[1:] if t[0].isupper()] + [t for t in tokens if t[0].isdigit()]
    return stems(" ".join(t for t in marked if not is_a("month", t) and not is_a("weekday", t)))


def _lead_in(quote: str, text: str) -> str:
    """The two words before a quote in its clause, where a "not" may have been cut off."""
    before = _plain(text).partition(_plain(quote).strip(" .\"'"))[0]
    return " ".join(re.split(r"[,.;:!?]", before)[-1].split()[-2:])


def _is_meant(written: str, message: Message) -> bool:
    try:
        day = date.fromisoformat(written)
    except ValueError:
        return False
    return day in dates.days_in(message.text, message.time)


def _plain(text: str) -> str:
    return fold(fold(text)).translate(str.maketrans("’‘“”", "''\"\""))
