"""The arithmetic over a selection of records, and its wording."""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np

from dormouse.lang.dates import Period
from dormouse.lang.format import spoken_number
from dormouse.lang.translation import _, ngettext
from dormouse.models.arrays import Floats, Integers
from dormouse.tallies.amounts import are_convertible, converted, is_money, named, shown
from dormouse.tallies.records import Row, Table

Interval = Literal["day", "week", "month"]
ALL_TIME = Period(date.min, date.max)
PERIODS = {"day": Period.day, "week": Period.week, "month": Period.month, "year": Period.year}

_NAMED = 8  # of the things that a total covers


@dataclass(frozen=True)
class Series:
    """The amounts that may be compared with each other, in one unit, oldest first."""

    unit: str
    name: str
    """What was measured or counted, where the unit alone does not say."""
    is_reading: bool
    days: Integers
    amounts: Floats

    @property
    def total(self) -> float:
        return round(float(self.amounts.sum()), 4)

    def by(self, interval: Interval) -> dict[date, float]:
        """The sum, or the mean of readings, by the first day of each interval that has any."""
        days, places = np.unique(self.days, return_inverse=True)
        firsts = [PERIODS[interval](date.fromordinal(day)).start.toordinal() for day in days]
        starts, places = np.unique(np.array(firsts)[places], return_inverse=True)
        sums = np.bincount(places, self.amounts)
        values = sums / np.bincount(places) if self.is_reading else sums
        return dict(zip(map(date.fromordinal, starts), values.round(4).tolist(), strict=True))

    def line(self) -> str:
        def at(place: int | np.integer) -> str:
            amount, day = shown(amounts[place], self.unit), date.fromordinal(self.days[place])
            return _("{record} on {day}").format(record=amount, day=day)

        amounts, name = self.amounts, named(self.name) or ("" if self.unit else _("how many"))
        kept = amounts if self.is_reading else np.where(amounts < 0, np.nan, amounts)
        if self.is_reading:
            parts = [_("latest {reading}").format(reading=at(-1))]
            if len(amounts) > 1:
                parts += [_("{trend} from {reading}").format(trend=self.trend(), reading=at(0))]
        else:
            refunds = -amounts[amounts < 0].sum()
            total = _("total {sum} after {refunds} refunded") if refunds else _("total {sum}")
            parts = [
                total.format(sum=shown(self.total, self.unit), refunds=shown(refunds, self.unit))
            ]
        if np.isfinite(kept).sum() > 1:
            spread = _("mean {mean}, lowest {lowest}, highest {highest}")
            mean = shown(float(np.nanmean(kept)), self.unit)
            parts += [
                spread.format(
                    mean=mean, lowest=at(np.nanargmin(kept)), highest=at(np.nanargmax(kept))
                )
            ]
        line = f"{name}: {', '.join(parts)}".removeprefix(": ")
        return f"{line[0].upper()}{line[1:]}."

    def trend(self) -> str:
        change = self.amounts[-1] - self.amounts[0]
        # Translators: how a reading such as a weight has changed.
        trend = _("up {amount}") if change > 0 else _("down {amount}") if change else _("no change")
        return trend.format(amount=shown(abs(change), self.unit))


@dataclass(frozen=True)
class Selection:
    """The records that some words mean, within a period."""

    words: str
    period: Period
    table: Table
    places: Integers
    """In the table, so oldest first."""

    @property
    def count(self) -> int:
        return len(self.places)

    @property
    def title(self) -> str:
        return named(self.words) or _("everything")

    @property
    def dates(self) -> str:
        start, end = self.period.start, self.period.end
        if start == end:
            return _("on {day}").format(day=start)
        if start > date.min:
            dates = _("from {first} to {last}") if end < date.max else _("from {first}")
        else:
            # Translators: "in all" is a total over every day that has records.
            dates = _("to {last}") if end < date.max else _("in all")
        return dates.format(first=start, last=end)

    def rows(self, latest: int = 0) -> list[Row]:
        """Oldest first: all of them, or only the `latest` few."""
        places, things = self.places[-latest:], self.table.things
        pairs = zip(self.table.rows[places], self.table.codes[places].tolist(), strict=True)
        return [r if r.thing == things[n] else r._replace(thing=things[n]) for r, n in pairs]

    @cached_property
    def series(self) -> list[Series]:
        """The one with most records first. Each is in the unit that was used last."""
        places = self.places[~np.isnan(self.table.amounts[self.places])]
        codes, amounts = self.table.codes[places], self.table.amounts[places]
        things, last = self.table.things, np.full(len(self.table.things), -1)
        last[codes] = np.arange(len(codes))
        present = [code for code in np.argsort(-last).tolist() if last[code] >= 0]
        readings = {things[code].what for code in present if things[code].is_reading}
        groups: dict[tuple[str, str], dict[str, list[int]]] = {}
        for code in sorted(present, key=lambda code: not things[code].unit):
            what, unit = things[code][:2]
            is_reading = what in readings and not is_money(unit)
            name = what if is_reading or not (unit or self.words) else ""
            # "weight 80" is in the unit of the other weighings.
            units = (other for known, other in groups if known == name)
            to = next((u for u in units if are_convertible(unit, u) or (name and not unit)), unit)
            groups.setdefault((name, to), {}).setdefault(unit or to, []).append(code)
        found = []
        for (name, to), by_unit in groups.items():
            chosen = np.zeros(len(codes), bool)
            for unit, members in by_unit.items():
                chosen |= (these := np.isin(codes, members, kind="table"))
                if unit != to:
                    amounts[these] = converted(amounts[these], unit, to)
            days = self.table.days[places[chosen]]
            found.append(Series(to, name, name in readings, days, amounts[chosen]))
        return sorted(found, key=lambda series: -len(series.days))

    def occurrences(self) -> Series:
        return Series("", "", False, self.table.days[self.places], np.ones(self.count))

    def summary(self) -> list[str]:
        heading = ngettext(
            "{title}, {dates}: {n} record.", "{title}, {dates}: {n} records.", self.count
        )
        lines = [
            heading.format(
                title=self.title.capitalize(), dates=self.dates, n=spoken_number(self.count)
            )
        ]
        if not self.count:
            return lines + self.table.unread
        counts = np.bincount(self.table.codes[self.places])
        names = dict.fromkeys(self.table.things[n].what for n in np.argsort(-counts) if counts[n])
        if len(names) > 1:
            line = _("They are {names}, …") if len(names) > _NAMED else _("They are {names}.")
            lines.append(line.format(names=", ".join(map(named, list(names)[:_NAMED]))))
        lines += (series.line() for series in self.series)
        (last,), days = self.rows(1), self.table.days[self.places]
        lines.append(
            _("The last was on {day}: {record}.").format(day=last.day, record=described(last))
        )
        if days[-1] - days[0] >= self.count > 2:
            gap = spoken_number((days[-1] - days[0]) / (self.count - 1), 1)
            lines.append(_("That is one every {decimal} days.").format(decimal=gap))
        return lines + self.table.unread

    def as_json(self) -> dict[str, object]:
        return {
            "count": self.count,
            "totals": [{"unit": s.unit, "total": s.total} for s in self.series if not s.is_reading],
            "trends": [
                {"what": s.name, "unit": s.unit, "first": s.amounts[0], "last": s.amounts[-1]}
                for s in self.series
                if s.is_reading
            ],
            "last": self.rows(1)[0].day if self.count else None,
            "entries": [dict(zip(_COLUMNS, _cells(row), strict=True)) for row in self.rows()],
        }

    def intervals(self, by: Interval) -> Iterator[tuple[date, str, float, str]]:
        for series in self.series or [self.occurrences()] if self.count else ():
            for day, value in series.by(by).items():
                yield day, series.name or self.title, value, series.unit

    def as_csv(self, by: Interval | None = None) -> str:
        text = io.StringIO()
        rows = self.intervals(by) if by else map(_cells, self.rows())
        csv.writer(text).writerows([_COLUMNS[: 4 if by else 5], *(map(_inert, r) for r in rows)])
        return text.getvalue()


_COLUMNS = ("day", "what", "amount", "unit", "source")


def described(row: Row) -> str:
    what, unit = row.thing[:2]
    if row.amount is None:
        return named(what)
    return shown(row.amount, unit) if what == unit else f"{named(what)} {shown(row.amount, unit)}"


def _cells(row: Row) -> tuple[object, ...]:
    return row.day, row.thing.what, row.amount, row.thing.unit, row.source or None


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_risky = isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{cell}" if is_risky else cell
