"""Plain-text formatting that reads the same in a terminal, on Telegram and to a model.

Days, numbers and lists are in the language now spoken. English does without Babel, which takes
75 ms to import.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import Literal

from dormouse.lang.encoding import one_line
from dormouse.lang.translation import _, spoken

# By CLDR skeleton, which names the fields and leaves their order and punctuation to the language.
_ENGLISH_DATES = {
    "MMMEd": "{0:%a} {0.day} {0:%b}",
    "yMMMEd": "{0:%a} {0.day} {0:%b} {0.year}",
    "MMMd": "{0.day} {0:%b}",
    "yMMMd": "{0.day} {0:%b} {0.year}",
    "MMMMd": "{0.day} {0:%B}",
    "yMMM": "{0:%b} {0.year}",
    "yMMMM": "{0:%B} {0.year}",
    "Ed": "{0:%a} {0.day}",
    "EHm": "{0:%a %H:%M}",
    "Hm": "{0:%H:%M}",
    "ccc": "{0:%a}",
    "cccc": "{0:%A}",
    "LLL": "{0:%b}",
    "LLLL": "{0:%B}",
}


def spoken_date(moment: date, fields: str) -> str:
    """`fields` is a key of `_ENGLISH_DATES`. A time of day is shown in its own zone."""
    english = _ENGLISH_DATES[fields]
    if (code := spoken()) == "en":
        return english.format(moment)
    from babel.dates import format_date, format_skeleton

    if len(set(fields)) == 1:  # a name by itself
        return format_date(moment, fields, code)
    return format_skeleton(fields, moment, locale=code)


def spoken_day(day: date, *, year: bool = False) -> str:
    """Such as "Tue 20 Jan"."""
    return spoken_date(day, "yMMMEd" if year else "MMMEd")


def spoken_number(number: float, decimals: int = 0) -> str:
    """Such as "1,234.50"."""
    if (code := spoken()) == "en":
        return f"{number:,.{decimals}f}"
    from babel.numbers import format_decimal

    return format_decimal(f"{number:.{decimals}f}", f"#,##0.{'0' * decimals}".rstrip("."), code)


def spoken_money(amount: float, currency: str = "USD") -> str:
    """Such as "$0.25". `currency` is an ISO 4217 code."""
    from babel.numbers import format_currency

    return format_currency(amount, currency, locale=spoken())


def spoken_list(items: Iterable[str], style: Literal["standard", "or"] = "standard") -> str:
    """Such as "a, b and c"."""
    if (code := spoken()) == "en":
        *first, last = [*items] or [""]
        return f"{', '.join(first)} {'or' if style == 'or' else 'and'} {last}" if first else last
    from babel.lists import format_list

    return format_list([*items], style, code)


def language_name(code: str, in_language: str = "en") -> str:
    """Empty if there is no language with that code."""
    from babel import Locale

    return str(Locale.parse(in_language).languages.get(code, ""))


def counted(number: int, noun: str) -> str:
    """English only: for the command line and for models. The bot uses `ngettext`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def shortened(text: str, most: int) -> str:
    """On one line, and ending in an ellipsis if it was cut."""
    text = one_line(text)
    return text if len(text) <= most else f"{text[: most - 1].rstrip()}…"


def quoted(text: str) -> str:
    return _("“{text}”").format(text=text)


def titled(title: str, items: Sequence[str]) -> list[str]:
    """A bulleted list under a title, or no lines if there are no items."""
    return ["", f"{title}:", *(f"- {item}" for item in items)] if items else []
