"""The names of months, weekdays and near days in other languages, from dateparser's data."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from dormouse.lang.dates.words import MONTH_NAMES, WEEKDAY_NAMES

COMMON = 36
"""The most used languages. Beyond them, too many date words are other languages' plain words."""

_NEAR = {"2 day ago": -2, "1 day ago": -1, "0 day ago": 0, "in 1 day": 1, "in 2 day": 2}


@dataclass(frozen=True)
class Vocabulary:
    """Lower-case words, each with every value that some language gives it."""

    months: dict[str, set[int]]
    weekdays: dict[str, set[int]]
    days_away: dict[str, set[int]]


@cache
def vocabulary(languages: int | None = None) -> Vocabulary:
    """For the first `languages` in order of use, or for all 200."""
    from dateparser.data import language_order

    found = Vocabulary({}, {}, {})
    for language in language_order[1:languages]:
        info = import_module(f"dateparser.data.date_translation_data.{language}").info
        for number, name in enumerate(MONTH_NAMES, 1):
            _add(found.months, info[name.lower()], number)
        for number, name in enumerate(WEEKDAY_NAMES):
            _add(found.weekdays, info[name.lower()], number)
        for name, days in _NEAR.items():
            _add(found.days_away, info.get("relative-type", {}).get(name, ()), days)
    return found


def _add(table: dict[str, set[int]], names: Iterable[str], value: int) -> None:
    for name in names:
        # Short Latin forms such as "mar" and "so" are mostly other words.
        if len(name) > 3 or (len(name) > 1 and not name.isascii()) or name in ("mai", "mei", "maj"):
            table.setdefault(name.lower(), set()).add(value)
