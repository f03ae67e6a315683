"""The names of months, weekdays, units and near days in 200 languages, from dateparser's data."""

import re
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

from dormouse.lang.dates.words import MONTH_NAMES, WEEKDAY_NAMES

COMMON = 36
"""The most used languages. Beyond them, too many date words are other languages' plain words."""
NEAR = {
    -2: "the day before yesterday",
    -1: "yesterday",
    0: "today",
    1: "tomorrow",
    2: "the day after tomorrow",
}

Names = dict[str, set[str]]
"""Lower-case words, each with every English name that some language gives it."""


def most_used(count: int | None = None) -> tuple[str, ...]:
    """Their codes, without English."""
    return tuple(_data("languages_info").language_order[1:count])


@cache
def vocabulary(*languages: str) -> dict[str, Names]:
    """By kind: month, weekday, unit and near."""
    found: dict[str, Names] = {"month": {}, "weekday": {}, "unit": {}, "near": {}}
    units = ("minute", "hour", "day", "week", "month", "year")
    for language in languages:
        info = _data(f"date_translation_data/{language}").info
        for kind, names in (("month", MONTH_NAMES), ("weekday", WEEKDAY_NAMES), ("unit", units)):
            for name in map(str.lower, names):
                _add(found[kind], info.get(name, ()), name)
        for days, name in NEAR.items():
            key = f"in {days} day" if days > 0 else f"{-days} day ago"
            _add(found["near"], info.get("relative-type", {}).get(key, ()), name)
    return found


def named(names: Names, words: str) -> set[str]:
    """Stems count, since many languages inflect these words or glue others to them."""
    return {
        value
        for name, values in names.items()
        if (stem := name[:-1] if len(name) > 5 else name) in words
        if not name.isascii() or re.search(rf"\b{re.escape(stem)}\w{{0,2}}\b", words)
        for value in values
    }


def _add(names: Names, words: list[str], english: str) -> None:
    for word in words:
        # Short Latin forms such as "mar" and "so" are mostly other words.
        is_latin = max(word) < "\u0250"
        if len(word) > (3 if is_latin else 1) or word in ("mai", "mei", "maj"):
            names.setdefault(word.lower(), set()).add(english)


def _data(name: str) -> Any:
    """Loaded by its path, since importing dateparser takes a third of a second."""
    package = find_spec("dateparser")
    assert package and package.origin
    spec = spec_from_file_location(name, Path(package.origin).with_name("data") / f"{name}.py")
    assert spec and spec.loader
    spec.loader.exec_module(module := module_from_spec(spec))
    return module
