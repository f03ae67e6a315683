"""A limit or a goal for each day, week, month or year, such as "coffee under 40 a month"."""

import re
from dataclasses import dataclass

import numpy as np

from dormouse.lang.translation import N_, _
from dormouse.memory import Fact, NoteLookup, layout
from dormouse.tallies.amounts import (
    MONEY,
    WORDS,
    are_convertible,
    converted,
    is_money,
    named,
    shown,
)
from dormouse.tallies.records import row_of, row_text
from dormouse.tallies.totals import PERIODS, Selection

_TERMS = re.compile(rf"\|\s*at (most|least) (?:an?|per) ({'|'.join(PERIODS)})\s*$", re.IGNORECASE)
_RATES = {
    "day": N_("{amount} a day"),
    "week": N_("{amount} a week"),
    "month": N_("{amount} a month"),
    "year": N_("{amount} a year"),
}
# By whether it is a limit, and whether it is passed.
_STANDINGS = {
    (True, True): N_("{what}: {amount}, over your limit of {target}."),
    (True, False): N_("{what}: {amount}, within your limit of {target}."),
    (False, True): N_("{what}: {amount}, reaching your goal of {target}."),
    (False, False): N_("{what}: {amount}, short of your goal of {target}."),
}


@dataclass(frozen=True)
class TallyTarget:
    what: str
    amount: float
    unit: str
    is_limit: bool
    per: str

    @classmethod
    def of(cls, fact: Fact) -> "TallyTarget | None":
        row, terms = row_of(fact), _TERMS.search(fact.text)
        if not (row and row.amount and terms):
            return None
        is_limit = terms[1].lower() == "most"
        return cls(row.thing.what, row.amount, row.thing.unit, is_limit, terms[2].lower())

    @property
    def text(self) -> str:
        """As it is written in the file."""
        bound = "at most" if self.is_limit else "at least"
        return f"{row_text(self.what, self.amount, self.unit)} | {bound} a {self.per}"

    @property
    def description(self) -> str:
        line = _("{what} at most {target}") if self.is_limit else _("{what} at least {target}")
        return line.format(what=named(self.what), target=self._rate(self.unit))

    @property
    def words(self) -> str:
        """What selects its records."""
        return f"{self.what} {WORDS['spending'][0]}" if is_money(self.unit) else self.what

    def progress(self, selection: Selection) -> tuple[float, str]:
        """The amount so far, and its unit. With no currency named, it is the commonest one."""
        for series in (series for series in selection.series if not series.is_reading):
            if are_convertible(series.unit, self.unit):
                total = converted(np.array([series.total]), series.unit, self.unit)[0]
                return round(float(total), 4), self.unit
            if self.unit == MONEY and is_money(series.unit):
                return series.total, series.unit
        return 0, self.unit

    def is_passed_by(self, amount: float) -> bool:
        return amount > self.amount if self.is_limit else amount >= self.amount

    def standing(self, selection: Selection) -> str:
        amount, unit = self.progress(selection)
        line, what = _(_STANDINGS[self.is_limit, self.is_passed_by(amount)]), named(self.what)
        return line.format(
            what=what.capitalize(), amount=shown(amount, unit), target=self._rate(unit)
        )

    def _rate(self, unit: str) -> str:
        return _(_RATES[self.per]).format(amount=shown(self.amount, unit))


def targets(notes: NoteLookup) -> dict[Fact, TallyTarget]:
    note = notes.get(layout.TARGETS.path)
    current = (fact for fact in (note.facts if note else ()) if fact.status == "current")
    return {fact: target for fact in current if (target := TallyTarget.of(fact))}
