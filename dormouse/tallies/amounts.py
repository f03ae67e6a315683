"""Amounts as they are written: finding them in a text, showing them and converting their units."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regex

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
_SMALLER_UNIT = {"st": 14, "h": 60}  # "12st 4" and "1h 30"
_LONGEST_IN_MINUTES = 99  # "45m" is minutes, and "800m" is metres
_AMOUNT = regex.compile(
    r"""(?<![\w.:/\#@=]|\d[,-]|\w-)
    (?: (?P<whole>\L<wholes>)
      | (?:(?P<before>\L<currencies>)\ ?)?
        (?P<number> \d{1,3}(?:,\d{3})+(?:\.\d+)? | \d{1,3}(?:\.\d{3})+,\d\d
                  | \d{1,9}(?:\.\d+|,\d\d?)? | \L<numbers>\b )
        (?:/(?P<second>\d{1,3}))?
        (?:\ ?(?P<thousand>\L<thousands>)\b)?
        (?: \ ?(?P<large>st|stone|hrs?|h|hours?)\ ?(?P<small>\d\d?)(?:\ ?(?:lbs?|mins?|minutes|m))?
          | [\ -]?(?P<after>\L<units>) | (?P<pence>p) | x )?
    )(?![\w/]|[.,:-]\d)""",
    regex.VERBOSE | regex.IGNORECASE,
    wholes=WORDS["amounts"],
    currencies=[spelling for spelling, unit in _UNITS.items() if unit in WORDS["currencies"]],
    numbers=WORDS["numbers"],
    thousands=WORDS["thousand"],
    units=_UNITS,
)
_TIMES_AFTER = re.compile(r" ?[x×] ?(\d{1,2})(?![\w]|[.,]\d)", re.IGNORECASE)
_TIMES_BEFORE = re.compile(r"(?<![\w.,])(\d{1,2}) ?[x×] ?$", re.IGNORECASE)
_EACH = re.compile(rf" (?:{'|'.join(WORDS['each'])})\b", re.IGNORECASE)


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


def amounts_in(text: str) -> Iterator[WrittenAmount]:
    for found in _AMOUNT.finditer(text):
        if found["whole"]:
            digits, unit = WORDS["amounts"][found["whole"].casefold()].split()
            yield WrittenAmount(*found.span(), float(digits), unit)
            continue
        number = WORDS["numbers"].get(found["number"].casefold()) or read_number(found["number"])
        spellings = [found[name].casefold() for name in ("after", "large", "before") if found[name]]
        units = [unit_named(spelling) for spelling in spellings]
        unit = next(filter(is_money, units), units[0] if units else "")
        if found["thousand"]:
            number, unit = (number * 1000, unit) if unit else (number, "k")
        elif found["pence"]:
            number, unit = number / 100, "GBP"
        elif found["small"]:
            number += int(found["small"]) / _SMALLER_UNIT[unit]
        elif spellings[:1] == ["m"] and is_money(unit):
            number *= 1_000_000
        elif spellings == ["m"] and number <= _LONGEST_IN_MINUTES:
            unit = "min"
        second = float(found["second"]) if found["second"] else None
        yield WrittenAmount(*found.span(), round(number, 4), unit, second)


def quantity_of(price: WrittenAmount, what: str, text: str) -> WrittenAmount | None:
    """How many were bought at that price: the 3 of "beer 5 x3" and of "3 beers at 5 each"."""
    if times := _TIMES_AFTER.match(text, price.end) or _TIMES_BEFORE.search(text, 0, price.start):
        return WrittenAmount(*times.span(1), float(times[1]), "")
    earlier = list(amounts_in(text[: price.start]))
    is_for_one = _EACH.match(text, price.end) or text[: price.start].endswith((" at ", " @ "))
    if not (earlier and what and is_for_one):
        return None
    count = earlier[-1]
    # It must count the thing itself: in "4 of us had dinner, 20 each" the owner paid 20.
    following = text[count.start : price.start].lower().split()[1:3]
    is_counted = any(word.startswith(what.split()[0]) for word in following)
    return count if is_counted and count.unit in ("", *WORDS["bought"]) else None


def read_number(digits: str) -> float:
    """A comma before the last one or two digits is a decimal comma."""
    if re.search(r",\d\d?$", digits):
        return float(digits.replace(".", "").replace(",", "."))
    return float(digits.replace(",", ""))


def unit_named(spelling: str) -> str:
    return str(_UNITS.get(spelling.lower(), spelling))


def is_money(unit: str) -> bool:
    return unit == MONEY or unit in WORDS["currencies"]


def shown(number: float, unit: str) -> str:
    """Such as £12.50 or 8.2 km."""
    digits = f"{abs(number):,.2f}"
    digits = digits.removesuffix(".00") if is_money(unit) else digits.rstrip("0").rstrip(".")
    minus = "-" if number < 0 else ""
    sign = "".join(WORDS["currencies"].get(unit, ())[:1])
    if sign and not sign.isalpha():
        return f"{minus}{sign.upper()}{digits}"
    return f"{minus}{digits} {'' if unit == MONEY else unit}".strip()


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

    return UnitRegistry()
