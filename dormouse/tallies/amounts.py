"""Amounts as they are written: finding them in a text, showing them and converting their units."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regex

from dormouse.lang.format import spoken_number
from dormouse.lang.glossary import ENGLISH, UNSPACED, Glossary, glossary, glossary_for, understood
from dormouse.lang.translation import spoken
from dormouse.models.arrays import Floats

if TYPE_CHECKING:
    from pint import UnitRegistry

DATA = Path(__file__).with_name("data")
WORDS: dict[str, Any] = tomllib.loads((DATA / "english.toml").read_text("utf-8"))
MONEY = "money"
"""The unit of a price that was given with no currency, before the owner has ever named one."""

_UNITS = {
    spelling.lower(): unit
    for unit, spellings in (WORDS["currencies"] | WORDS["units"]).items()
    for spelling in filter(None, (unit, *spellings))
}
_GIVEN = {*WORDS["names"].values(), *WORDS["units"], WORDS["spending"][0]}
_GIVEN = {*_GIVEN, WORDS["weight"], WORDS["second_reading"]}
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SMALLER_UNIT = {"st": 14, "h": 60}  # "12st 4" and "1h 30"
_LONGEST_IN_MINUTES = 99  # "45m" is minutes, and "800m" is metres
_ENGLISH_NUMBER = r"""\d{1,3}(?:,\d{3})+(?:\.\d+)? | \d{1,3}(?:\.\d{3})+,\d\d
    | \d{1,9}(?:\.\d+|,\d\d?)? | \L<numbers>\b"""
# In a gloss a spelt number is marked, as in "#2 #1000 #500", and digits may be grouped by spaces.
_GLOSSED_NUMBER = r"""(?: \d{1,3}(?:\ \d{3})+(?:[.,]\d\d?)? | \d{1,9}(?:[.,]\d+)*
    | \#\d+ | \L<numbers>\b )
    (?:\ (?:and\ )?\#\d+ | (?<=\#\d*00)\ ?\d\b)*+ (?:\ point\ \#?\d+(?:\ \#1000+)?)?+"""
_CENTS = r"(?:\ \#?(?P<cents>\d\d?)(?:\ (?:dimes|cents)|(?=\ *(?:[,.!?;\n]|$))))?"
_AMOUNT = r"""(?<![\w.:/\#@=]|\d[,-]|\w-)
    (?: (?P<whole>\L<wholes>)
      | (?:(?P<before>\L<currencies>)\ ?)?
        (?P<number> NUMBER )
        (?:/(?P<second>\d{1,3}))?
        (?:\ ?(?P<thousand>\L<thousands>)\b)?
        (?: \ ?(?P<large>st|stone|hrs?|h|hours?)\ ?\#?(?P<small>\d\d?)
            (?:\ ?(?:lbs?|mins?|minutes|m))?
          | [\ -]?(?P<after>\L<units>) CENTS | (?P<pence>p) | x )?
    )(?![\w/]|[.,:-]\d|\ (?:dimes|cents))"""
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,])\d{3})(?:\1\d{3})*")
_TIMES_AFTER = re.compile(r" ?[x×] ?(\d{1,2})(?![\w]|[.,]\d)", re.IGNORECASE)
_TIMES_BEFORE = re.compile(r"(?<![\w.,])(\d{1,2}) ?[x×] ?$", re.IGNORECASE)
_EACH = re.compile(rf" ?(?:{'|'.join(WORDS['each'])})\b", re.IGNORECASE)


@dataclass(frozen=True)
class WrittenAmount:
    start: int
    end: int
    number: float
    unit: str
    """Empty if none is written. `k` alone may be kilometres or thousands."""
    second: float | None = None
    """The 80 of 120/80."""

    @property
    def may_be_hour(self) -> bool:
        """Such as 11 or 9.30."""
        hour, minutes = divmod(round(self.number * 100), 100)
        return not (self.unit or self.second) and 0 < hour < 24 and minutes in range(0, 60, 5)

    def value(self, *, paid: bool) -> tuple[float, str]:
        """The number and the unit, once it is known whether this is a price."""
        if self.unit == "k":
            return (self.number * 1000, MONEY) if paid else (self.number, "km")
        as_price = {"": MONEY, "lb": "GBP"}.get(self.unit, self.unit)
        return self.number, as_price if paid else self.unit


def amounts_in(text: str, known: Glossary | None = None) -> Iterator[WrittenAmount]:
    """One that could be read in two ways is left out. `known` is for a part of a message."""
    known = known or glossary_for(text)
    for found, start, end in known.matches(_pattern(is_glossed=known is not ENGLISH), text):
        if found["whole"]:
            digits, unit = WORDS["amounts"][found["whole"].casefold()].split()
            yield WrittenAmount(start, end, float(digits), unit)
            continue
        spellings = [found[name].casefold() for name in ("after", "large", "before") if found[name]]
        units = [unit_named(spelling) for spelling in spellings]
        unit = next(filter(is_money, units), units[0] if units else "")
        if "#" in (written := found["number"]) or " point " in written:
            number = _spelt(
                written, known.code, is_unspaced=bool(_UNSPACED.search(text, start, end))
            )
        else:
            number = WORDS["numbers"].get(written.casefold())
            number = number or read_number(written, known.code, is_measure=bool(_pint_name(unit)))
        if number is None:
            continue
        if found["thousand"]:
            number, unit = (number * 1000, unit) if unit else (number, "k")
        elif found["pence"]:
            number, unit = number / 100, "GBP"
        elif found["small"]:
            number += int(found["small"]) / _SMALLER_UNIT[unit]
        elif cents := found.groupdict().get("cents"):
            number += float(f"0.{cents:0>{2 if found[0].endswith('cents') else 1}}")
        elif spellings[:1] == ["m"] and is_money(unit):
            number *= 1_000_000
        elif spellings == ["m"] and number <= _LONGEST_IN_MINUTES:
            unit = "min"
        second = float(found["second"]) if found["second"] else None
        yield WrittenAmount(start, end, round(number, 4), unit, second)


@cache
def _pattern(*, is_glossed: bool) -> regex.Pattern[str]:
    number, cents = (_GLOSSED_NUMBER, _CENTS) if is_glossed else (_ENGLISH_NUMBER, "")
    return regex.compile(
        _AMOUNT.replace("NUMBER", number).replace("CENTS", cents),
        regex.VERBOSE | regex.IGNORECASE,
        wholes=WORDS["amounts"],
        currencies=[spelling for spelling, unit in _UNITS.items() if unit in WORDS["currencies"]],
        numbers=WORDS["numbers"],
        thousands=WORDS["thousand"],
        units=_UNITS,
    )


def quantity_of(price: WrittenAmount, what: str, text: str) -> WrittenAmount | None:
    """How many were bought at that price: the 3 of "beer 5 x3" and of "3 beers at 5 each"."""
    if times := _TIMES_AFTER.match(text, price.end) or _TIMES_BEFORE.search(text, 0, price.start):
        return WrittenAmount(*times.span(1), float(times[1]), "")
    known = glossary_for(text)
    earlier, english = list(amounts_in(text[: price.start], known)), known.translated
    is_for_one = english(text[: price.start]).rstrip().endswith((" at", " @", " each"))
    if not (earlier and what and (is_for_one or _EACH.match(english(text[price.end :])))):
        return None
    count = earlier[-1]
    # It must count the thing itself: in "4 of us had dinner, 20 each" the owner paid 20.
    following = english(text[count.start : price.start]).lower().split()[1:3]
    is_counted = any(word.startswith(english(what).split()[0]) for word in following)
    return count if is_counted and count.unit in ("", *WORDS["bought"]) else None


def read_number(digits: str, language: str = "en", *, is_measure: bool = True) -> float | None:
    """None if it is no number, or if 1.200 or 1,200 could be either of its values.

    Only a measure has three decimals, and only the language says which sign starts them.
    """
    digits = digits.replace(" ", "")
    if grouped := _GROUPED.fullmatch(digits):
        decimal, group = _signs(language)
        if (
            digits.count(grouped[1]) > 1
            or grouped[1] == group
            or not (is_measure or grouped[1] == decimal)
        ):
            return float(digits.replace(grouped[1], ""))
        return float(digits.replace(",", ".")) if is_measure and grouped[1] == decimal else None
    whole, *decimals = re.split(r"[.,](?=\d*$)", digits)
    is_number = whole.isdigit() or _GROUPED.fullmatch(whole)
    return float(".".join([re.sub("[.,]", "", whole), *decimals])) if is_number else None


def _signs(language: str) -> tuple[str, str]:
    """Its decimal sign and its sign between thousands. Neither is known without a glossary."""
    if language == "en" or language not in understood():
        return (".", ",") if language == "en" else ("", "")
    from babel.numbers import get_decimal_symbol, get_group_symbol

    return get_decimal_symbol(language), get_group_symbol(language)


def _spelt(written: str, language: str, *, is_unspaced: bool) -> float | None:
    """A power of ten multiplies the smaller parts before it, and any other part is added."""
    joined = re.sub(r"(?<=\d) (?=\d{3})", "", written).replace("#", "").replace(" point ", " 0.")
    parts: list[float] = []
    for word in joined.replace(" and ", " ").split():
        if (number := WORDS["numbers"].get(word) or read_number(word, language)) is None:
            return None
        if re.fullmatch("10+", word) and parts and parts[-1] < number:
            smaller = sum(part for part in parts if part < number)
            parts = [*(part for part in parts if part >= number), (smaller or 1) * number]
        elif parts and number >= 1 and parts[-1] % 10 ** len(word):
            return None  # "three fifty"
        else:
            parts.append(number)
    if is_unspaced and (short := re.search(r"\b(100+) ([1-9])$", joined)):
        parts[-1] *= int(short[1]) / 10  # "two thousand five" is 2,500 there
    return sum(parts)


def unit_named(spelling: str) -> str:
    return str(_UNITS.get(spelling.lower(), spelling))


def is_money(unit: str) -> bool:
    return unit == MONEY or unit in WORDS["currencies"]


def shown(number: float, unit: str) -> str:
    """Such as £12.50 or 8.2 km, in the language now spoken."""
    decimals = len(f"{abs(number):.2f}".rstrip("0").partition(".")[2])
    digits = spoken_number(abs(number), 2 if decimals and is_money(unit) else decimals)
    minus, sign = "-" if number < 0 else "", "".join(WORDS["currencies"].get(unit, ())[:1])
    if spoken() != "en":
        from babel.numbers import format_currency
        from babel.units import UnknownUnitError, format_unit

        if unit in WORDS["currencies"] and unit.isupper():
            return re.sub(r"[.,]00(?!\d)", "", format_currency(number, unit, locale=spoken()))
        with suppress(UnknownUnitError):
            return format_unit(minus + digits, f"-{_pint_name(unit)}", "short", locale=spoken())
    elif sign and not sign.isalpha():
        return f"{minus}{sign.upper()}{digits}"
    return f"{minus}{digits} {'' if unit == MONEY else named(unit)}".strip()


def named(what: str) -> str:
    """A name that code gave a record is stored in English, and shown in the language spoken."""
    own = glossary(spoken()).own
    return " ".join(own.get(word, word) if word in _GIVEN else word for word in what.split(" "))


def are_convertible(unit: str, other: str) -> bool:
    """Never true of two currencies."""
    names = _pint_name(unit), _pint_name(other)
    return unit == other or (all(names) and _registry().Unit(names[0]).is_compatible_with(names[1]))


def converted(numbers: Floats, unit: str, to: str) -> Floats:
    if unit == to:
        return numbers
    result: Floats = _registry().convert(numbers, _pint_name(unit), _pint_name(to))
    return result


def _pint_name(unit: str) -> str:
    return str(WORDS["units"].get(unit, [""])[0])


@cache
def _registry() -> "UnitRegistry[Any]":
    from pint import UnitRegistry  # half a second, and most totals have one unit

    registry: UnitRegistry[Any] = UnitRegistry()
    registry.load_definitions(WORDS["defined"])
    return registry
