"""A limit or a goal for each day, week, month or year, such as "coffee under 40 a month"."""

import re
from dataclasses import dataclass

import numpy as np

from dormouse.memory import Fact, NoteLookup, layout
from dormouse.tallies.amounts import MONEY, WORDS, are_convertible, converted, is_money, shown
from dormouse.tallies.records import row_of, row_text
from dormouse.tallies.totals import PERIODS, Selection

_TERMS = re.compile(rf"\|\s*at (most|least) (?:an?|per) ({'|'.join(PERIODS)})\s*$", re.IGNORECASE)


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
        return f"{row_text(self.what, self.amount, self.unit)} | {self._bound} a {self.per}"

    @property
    def description(self) -> str:
        return f"{self.what} {self._bound} {shown(self.amount, self.unit)} a {self.per}"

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
        line = f"your {'limit' if self.is_limit else 'goal'} of {shown(self.amount, unit)}"
        passed, within = ("over", "within") if self.is_limit else ("reaching", "short of")
        state = passed if self.is_passed_by(amount) else within
        return f"{self.what.capitalize()}: {shown(amount, unit)}, {state} {line} a {self.per}."

    @property
    def _bound(self) -> str:
        return "at most" if self.is_limit else "at least"


def targets(notes: NoteLookup) -> dict[Fact, TallyTarget]:
    note = notes.get(layout.TARGETS.path)
    current = (fact for fact in (note.facts if note else ()) if fact.status == "current")
    return {fact: target for fact in current if (target := TallyTarget.of(fact))}
